"""YOLO as a detector of this channel. Once trained, it runs on OpenVINO with no Ultralytics."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Self

import cv2
import numpy as np
from pydantic import Field

from cellwarden.errors import InputError
from cellwarden.inference.networks import Array, CpuNetwork
from cellwarden.inference.weights import WEIGHTS_FOLDER
from cellwarden.media.images import to_png
from cellwarden.media.raw import Grey
from cellwarden.progress import Progress
from cellwarden.thermal.boxes import FAINTEST, Boxes, sides, suppress
from cellwarden.thermal.detector import CARD, Detector, Examples, PaperSettings, read_card
from cellwarden.thermal.yolo.order import NETWORK, ORDER, PROGRESS, Card, Order

HOW_TO_GET_IT = (
    "yolo needs Ultralytics, which is under the AGPL and not installed. To get it: "
    "pip install 'cellwarden[yolo]', then pip install --no-deps ultralytics ultralytics-thop. "
    "Without --no-deps it would overwrite OpenCV's headless build."
)
# Ultralytics' own values.
_PADDING, _SAME_OBJECT, _STRIDE = 114, 0.7, 32
_MOST_CANDIDATES = 3000


class YoloSettings(PaperSettings):
    version: Literal["v5", "v8", "v9", "v10"] = Field("v8", title="Version")
    size: Literal["n", "s", "m"] = Field("n", title="Size", description="For v9, n is its t.")
    pretrained: bool = Field(
        False,
        title="Start from COCO weights",
        description=f"From the folder in {WEIGHTS_FOLDER}, such as yolov8n.pt. None is downloaded.",
    )

    @property
    def network(self) -> str:
        return f"yolo{self.version}{'t' if (self.version, self.size) == ('v9', 'n') else self.size}"


class Yolo(Detector):
    """The paper's YOLO v5, v8, v9 and v10. Training needs the optional Ultralytics."""

    Settings = YoloSettings

    def __init__(self, card: Card, network: CpuNetwork) -> None:
        self.classes: Sequence[str] = card.classes
        self._card, self._network = card, network
        self._height, self._width = list(network.graph.inputs[0].shape)[2:]
        self.facts = {}

    @classmethod
    def fit(cls, examples: Examples, settings: YoloSettings, progress: Progress, /) -> Self:
        examples.check()
        if not find_spec("ultralytics"):
            raise InputError(HOW_TO_GET_IT)
        weights = _weights(settings)
        shape = np.array(examples.train[0].grey.shape)
        fitted = shape * settings.side_for(examples) / shape.max()
        height, width = (np.ceil(fitted / _STRIDE) * _STRIDE).astype(int).tolist()
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            _write_dataset(folder, examples, progress)
            deadline = examples.sparing(0.05 * len(examples.validation))
            order = Order(
                name=settings.network,
                classes=list(examples.classes),
                weights=weights,
                width=width,
                height=height,
                epochs=settings.epochs,
                seconds=deadline and max(1, deadline - time.monotonic()),
                seed=settings.seed,
            )
            (folder / ORDER).write_text(order.model_dump_json(), encoding="utf-8")
            epochs = _train(folder, progress)
            detector = cls.load(folder)
        start = "pretrained on COCO" if weights else "random weights"
        detector.facts = {
            "Started from": f"{settings.network}, {start}",
            "Input size": f"{width}×{height}",
            "Epochs": round(epochs, 2),
            "Ultralytics": version("ultralytics"),
        }
        return detector

    def _scale(self, width: int, height: int) -> float:
        return float(min(self._width / width, self._height / height))

    def prepare(self, grey: Grey) -> Array:
        scale = self._scale(grey.shape[1], grey.shape[0])
        height, width = (max(1, round(side * scale)) for side in grey.shape)
        canvas = np.full((self._height, self._width), _PADDING, np.uint8)
        canvas[:height, :width] = cv2.resize(grey, (width, height))
        return np.repeat(canvas[None, None] / np.float32(255), 3, 1)

    def infer(self, inputs: Array) -> Array:
        return self._network(inputs)[0][0]

    def decode(self, outputs: Array, width: int, height: int) -> Boxes:
        if not np.isfinite(outputs).all():
            raise FloatingPointError
        if self._card.end_to_end:
            rows = outputs[outputs[:, 4] > FAINTEST].astype(float)
            corners, confidence, label = rows[:, :4], rows[:, 4], rows[:, 5].astype(np.intp)
        else:
            rows = outputs.T[outputs[4:].max(0) > FAINTEST].astype(float)
            rows = rows[np.argsort(-rows[:, 4:].max(1))[:_MOST_CANDIDATES]]
            corners = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2])
            confidence, label = rows[:, 4:].max(1), rows[:, 4:].argmax(1)
            kept = suppress(corners, label, confidence, _SAME_OBJECT)
            corners, confidence, label = corners[kept], confidence[kept], label[kept]
        names = np.asarray(self.classes)[label]
        return Boxes.of(corners / self._scale(width, height), names, confidence)

    def save(self, folder: Path) -> None:
        (folder / CARD).write_text(self._card.model_dump_json(), encoding="utf-8")
        self._network.save(folder / NETWORK)

    @classmethod
    def load(cls, folder: Path) -> Self:
        loaded = cls(read_card(folder, Card), CpuNetwork.load(folder / NETWORK, "f32"))
        loaded.infer(loaded.prepare(np.zeros((1, 1), np.uint8)))
        return loaded


def _weights(settings: YoloSettings) -> str | None:
    """Such a file is a pickle, so it comes only from the folder that the machine's owner names."""
    if not settings.pretrained:
        return None
    name = f"{settings.network}{'u' * (settings.version == 'v5')}.pt"
    if (folder := os.environ.get(WEIGHTS_FOLDER)) and Path(folder, name).is_file():
        return str(Path(folder, name).resolve())
    raise InputError(f"pretrained: put Ultralytics' {name} in a folder named in {WEIGHTS_FOLDER}.")


def _write_dataset(folder: Path, examples: Examples, progress: Progress) -> None:
    parts = {"train": examples.train, "val": examples.validation or examples.train[:8]}
    for split, own in parts.items():
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True)
        for number, (grey, boxes) in enumerate(progress.track("Writing frames", own)):
            boxes = boxes[np.isin(boxes.labels, examples.classes)]
            shares = boxes.corners / (grey.shape[::-1] * 2)
            rows = np.hstack([shares[:, :2] + sides(shares) / 2, sides(shares)]).tolist()
            lines = (
                f"{examples.classes.index(label)} {' '.join(map(str, row))}\n"
                for label, row in zip(boxes.labels, rows, strict=True)
            )
            (folder / "images" / split / f"{number}.png").write_bytes(to_png(grey))
            (folder / "labels" / split / f"{number}.txt").write_text("".join(lines))
    described = {split: f"images/{split}" for split in parts}
    (folder / "data.yaml").write_text(
        json.dumps(described | {"path": str(folder), "nc": len(examples.classes)})
    )


def _train(folder: Path, progress: Progress) -> float:
    """Returns the epochs that it made."""
    command = [sys.executable, "-P", "-m", "cellwarden.thermal.yolo.trainer", str(folder)]
    progress.step("Starting Ultralytics")
    last, epochs, drawn = deque([""], 1), 0.0, 0
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=folder, errors="replace"
    ) as process:
        try:
            for line in process.stdout or ():
                if line.startswith(PROGRESS):
                    share, epochs, loss = map(float, line.split()[1:])
                    progress.step("Learning", done := min(100, int(100 * share)), 100)
                    if done > drawn:
                        progress.curve("Loss", epochs, loss)
                        drawn = done
                elif line.strip():
                    last.append(line.strip())
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise InputError(f"Ultralytics could not train: {last[0]}")
    return epochs
