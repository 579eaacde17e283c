"""Ultralytics' training, run as a process of its own: `python -m ... FOLDER`.

Importing Ultralytics replaces functions of OpenCV, Pillow and torch, and turns on analytics and
downloads, so the rest of the product never does. This is the only module that uses it.
"""

import os
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from cellwarden.inference.networks import CpuNetwork, trace
from cellwarden.thermal.detector import CARD
from cellwarden.thermal.yolo.order import NETWORK, ORDER, PROGRESS, Card, Order

# The last validation, and tracing the network.
_FINISHING_S = 8.0


def main(folder: Path) -> None:
    order = Order.model_validate_json((folder / ORDER).read_bytes())
    started, settings = time.monotonic(), folder / "Ultralytics"
    # It fetches a font for its plots unless one is there.
    settings.mkdir()
    for font in ("Arial.ttf", "Arial.Unicode.ttf"):
        (settings / font).touch()
    os.environ.update(
        YOLO_CONFIG_DIR=str(folder), YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_VERBOSE="0"
    )
    import torch

    threads = torch.get_num_threads()
    ultralytics = import_module("ultralytics")

    # `sync` is its analytics. The other switches are loggers that report to their own services.
    ultralytics.settings.update({k: False for k, v in ultralytics.settings.items() if v is True})
    model = ultralytics.YOLO(order.weights or f"{order.name}.yaml", task="detect")
    began, batches = 0.0, 0

    def begin(trainer: Any) -> None:
        nonlocal began
        began = time.monotonic()
        torch.set_num_threads(threads)  # it leaves one core unused, which is half of two
        if order.seconds:
            left = order.seconds - (began - started)
            trainer.args.time = max(left - _FINISHING_S, left / 2, 0.1) / 3600

    def report(trainer: Any) -> None:
        nonlocal batches
        batches += 1
        epochs = batches / len(trainer.train_loader)
        timed = (time.monotonic() - began) / (3600 * trainer.args.time) if order.seconds else 0
        loss = trainer.loss.item()
        print(PROGRESS, timed or epochs / order.epochs, epochs, loss, flush=True)

    model.add_callback("on_train_start", begin)
    model.add_callback("on_train_batch_end", report)
    model.train(
        data=str(folder / "data.yaml"),
        project=str(folder),
        epochs=order.epochs,
        time=order.seconds and order.seconds / 3600,
        imgsz=max(order.width, order.height),
        seed=order.seed,
        pretrained=bool(order.weights),
        val=not order.seconds,
        cache="ram",
        amp=False,  # its check of mixed precision downloads a model
        plots=False,
    )
    network: Any = model.model
    network.model[-1].end2end = order.name.startswith("yolov10")
    network = network.float().cpu().eval().fuse(verbose=False)
    network.model[-1].export, network.model[-1].format = True, "openvino"
    shape = [1, 3, order.height, order.width]
    network(torch.zeros(shape))  # it lays out its anchors at the first call
    CpuNetwork(trace(network, shape)).save(folder / NETWORK)
    card = Card(classes=order.classes, end_to_end=network.model[-1].end2end)
    (folder / CARD).write_text(card.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
