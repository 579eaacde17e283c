"""How often real frames are called a fault: as they are, under ordinary change, and spoiled.

python benchmarks/camera_health.py DATA
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from cellwarden.cell.disturbances import disturb
from cellwarden.items import Item
from cellwarden.media.images import Picture, read_picture
from cellwarden.monitor.health.baseline import Baseline
from cellwarden.monitor.health.camera import CameraHealth

SCENES = {
    "station": ("cell/station/train/ok", "cell/station/test/ok"),
    "walkway": ("cell/walkway/train/ok", "cell/walkway/test/ok"),
    "robot": ("cell/robot/train/ok", "cell/robot/test/ok"),
    "harbour": ("thermal/harbour/images/train", "thermal/harbour/images/test"),
}
FRAMES = 20
RNG = np.random.default_rng(0)


def moved(picture: Picture, across: float = 0, degrees: float = 0) -> Picture:
    height, width = picture.shape[:2]
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    warp[0, 2] += across * width
    return cv2.warpAffine(picture, warp, (width, height), borderMode=cv2.BORDER_REFLECT)


def half_covered(picture: Picture) -> Picture:
    return np.where(np.arange(picture.shape[1])[:, None] < picture.shape[1] / 2, 15, picture)


CHANGES = {
    "Unchanged": lambda p: p,
    "Ordinary change": lambda p: disturb(p, RNG),
    "Dark to a tenth": lambda p: p // 10,
    "Half covered": half_covered,
    "Three times the light": lambda p: cv2.convertScaleAbs(p, alpha=3),
    "Blur of 0.4% of the width": lambda p: cv2.GaussianBlur(p, (0, 0), p.shape[1] / 240),
    "Blur of 0.8%": lambda p: cv2.GaussianBlur(p, (0, 0), p.shape[1] / 120),
    "Shift of 4%": lambda p: moved(p, 0.04),
    "Shift of 8%": lambda p: moved(p, -0.08),
    "Turn of 5°": lambda p: moved(p, degrees=5),
}


def faults(train: Path, test: Path) -> list[int]:
    files = sorted(train.iterdir())
    size = read_picture(files[0]).shape[1::-1]
    items = [Item(at, "", "", at, None, str(at), *size, "ok", "train") for at in range(len(files))]
    baseline = Baseline.learn(items, lambda item: read_picture(files[item.id]), None)
    tests = sorted(test.iterdir())
    pictures = [read_picture(tests[at * len(tests) // FRAMES]) for at in range(FRAMES)]

    def is_fault(before: Picture, after: Picture) -> bool:
        """The change comes between two frames, and lasts."""
        health = CameraHealth(baseline)
        for time_s, picture in ((0.0, before), (0.1, after), (0.4, after)):
            health.look(picture, time_s)
        return bool(health.fault(after, 0.4))

    return [sum(is_fault(p, change(p)) for p in pictures) for change in CHANGES.values()]


if __name__ == "__main__":
    found = [faults(*(Path(sys.argv[1]) / part for part in parts)) for parts in SCENES.values()]
    print(f"| Faults in {FRAMES} frames | `{'` | `'.join(SCENES)}` |\n|---|{'---|' * len(SCENES)}")
    for name, *counts in zip(CHANGES, *found, strict=True):
        print(f"| {name} | {' | '.join(map(str, counts))} |")
