"""Small thermal frames with known boxes: warm upright people, and a cross for a robot."""

import cv2
import numpy as np
from PIL import Image

from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.detector import Example

WIDTH, HEIGHT = 160, 128
CLASSES = ["person", "robot"]
ROBOT = (116, 76, 146, 106)


def draw(people, robot=ROBOT, seed=0):
    grey = np.random.default_rng(seed).normal(70, 3, (HEIGHT, WIDTH)).astype(np.uint8)
    grey[:20] += 30
    if robot:
        x0, y0, x1, y1 = robot
        grey[y0:y1, x0 + 11 : x1 - 11] = grey[y0 + 11 : y1 - 11, x0:x1] = 150
    for x0, y0, x1, y1 in people:
        axes = (x1 - x0) // 2, (y1 - y0) // 2
        cv2.ellipse(grey, (x0 + axes[0], y0 + axes[1]), axes, 0, 0, 360, 210, -1)
    labels = ["person"] * len(people) + ["robot"] * bool(robot)
    return Example(grey, Boxes.of([*people, *[robot] * bool(robot)], labels))


def example(seed):
    """Every fourth has nobody. The others have one person, 12 to 120 px high."""
    rng = np.random.default_rng(seed)
    height = 2 * int(np.exp(rng.uniform(np.log(6), np.log(60))))
    width = 2 * max(3, height // 5)
    x, y = int(rng.integers(0, 110 - width)), int(rng.integers(0, HEIGHT - height))
    return draw([(x, y, x + width, y + height)] if seed % 4 else [], seed=seed)


def counts(grey):
    """As a camera that gives hundredths of a kelvin: 0 is 15 °C, and a level is 0.1 K."""
    return 28815 + 10 * grey.astype(np.uint16)


def write(folder, sizes=(("train", 48), ("val", 12), ("test", 24)), raw=False):
    """As YOLO lays it out, with three frames in a recording."""
    seed = 0
    for split, size in sizes:
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True)
        for _ in range(size):
            grey, boxes = example(seed)
            name = f"take{seed // 3}_{seed % 3}"
            Image.fromarray(counts(grey) if raw else grey).save(
                folder / "images" / split / f"{name}.png"
            )
            lines = [
                f"{CLASSES.index(label)} {(x0 + x1) / 2} {(y0 + y1) / 2} {x1 - x0} {y1 - y0}\n"
                for label, (x0, y0, x1, y1) in zip(
                    boxes.labels, boxes.corners / ([WIDTH, HEIGHT] * 2), strict=True
                )
            ]
            (folder / "labels" / split / f"{name}.txt").write_text("".join(lines))
            seed += 1
    (folder / "classes.txt").write_text("\n".join(CLASSES))
    return folder
