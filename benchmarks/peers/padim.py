"""anomalib's PaDiM on OpenVINO. It runs in an environment of its own: see `environment.py`.

    python padim.py TRAIN_FOLDER TEST_FOLDER

Prints `ready`, then answers each line on standard input with one pass over the test frames: a JSON
list of milliseconds, from pixels in memory to score and heatmap.
"""

import json
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

# OpenVINO sends telemetry on import unless this package fails to import.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import cv2  # noqa: E402
import numpy as np  # noqa: E402
import openvino as ov  # noqa: E402
import torch  # noqa: E402
from anomalib.models.image.padim.torch_model import PadimModel  # noqa: E402
from numpy.typing import NDArray  # noqa: E402

# anomalib's defaults for PaDiM.
SIDE, LAYERS = 256, ["layer1", "layer2", "layer3"]
MEAN = np.array([123.7, 116.3, 103.5], np.float32)[:, None, None]
SPREAD = np.array([58.4, 57.1, 57.4], np.float32)[:, None, None]


def pictures(folder: str) -> list[NDArray[np.uint8]]:
    paths = sorted(Path(folder).glob("*.jpg"))
    return [np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)) for path in paths]


def tensor(picture: NDArray[np.uint8]) -> NDArray[np.float32]:
    planes = np.ascontiguousarray(cv2.resize(picture, (SIDE, SIDE)).transpose(2, 0, 1), np.float32)
    return ((planes - MEAN) / SPREAD)[None]


def compile_padim(folder: str) -> ov.CompiledModel:
    """With OpenVINO's own defaults, so bf16 where the CPU has it, as anomalib's inferencer does."""
    model = PadimModel(backbone="resnet18", layers=LAYERS, pre_trained=True).train()
    with torch.no_grad():
        for picture in pictures(folder):
            model(torch.from_numpy(tensor(picture)))
        model.fit()
    with tempfile.TemporaryDirectory() as scratch:
        path = f"{scratch}/padim.onnx"
        torch.onnx.export(model.eval(), (torch.zeros(1, 3, SIDE, SIDE),), path, dynamo=False)
        return ov.Core().compile_model(path, "CPU")


def main(train: str, test: str) -> None:
    with redirect_stdout(sys.stderr):
        padim = compile_padim(train)
    frames = pictures(test)
    print("ready", flush=True)
    for _ in sys.stdin:
        times = []
        for frame in frames:
            started = time.perf_counter()
            padim(tensor(frame))
            times.append((time.perf_counter() - started) * 1000)
        print(json.dumps(times), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
