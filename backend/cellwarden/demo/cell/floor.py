"""Coated concrete after years of use: joints, markings, tyre tracks, oil and swarf."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.demo.cell.camera import CANVAS, project
from cellwarden.demo.cell.fence import BACK, DOOR_X, FRONT, LEFT, RIGHT
from cellwarden.demo.cell.raster import Canvas, draw, mottle
from cellwarden.demo.cell.robot import BASE
from cellwarden.demo.cell.solids import BLACK, YELLOW, Solids, ring

_Gain = NDArray[np.float32]


def paint_floor(rng: Generator) -> Canvas:
    blots = mottle(rng, 110) + 0.6 * mottle(rng, 36) + 0.4 * mottle(rng, 11) + 0.3 * mottle(rng, 4)
    colour = np.full((CANVAS[1], CANVAS[0], 3), (146, 146, 140), np.float32)
    colour += mottle(rng, 200)[..., None] * np.array((2.5, 0.5, -2), np.float32)
    if paint := draw(_markings()):
        wear = mottle(rng, 3) * 0.6 + mottle(rng, 9) * 0.5 + mottle(rng, 80) * 0.7
        left = np.clip(1.5 - wear * 0.8, 0.15, 0.88)[paint.window] * (paint.pixels[..., 3] > 0)
        colour[paint.window] += (paint.pixels[..., :3] - colour[paint.window]) * left[..., None]
    gain = (1 + 0.042 * blots + 0.03 * mottle(rng, 2)) * _marks(rng)
    oil = np.clip((_spills(rng) + 0.16 * blots - 0.55) * 2.2, 0, 1)
    colour *= gain[..., None] * (1 - oil[..., None] * np.array((0.24, 0.27, 0.32), np.float32))
    return np.dstack([colour.clip(0, 255), np.zeros_like(gain)]).astype(np.uint8)


def _markings() -> Solids:
    paint = Solids()
    paint.patch((-6, FRONT + 0.26), (6, 3.2), 0.01, (84, 122, 104))
    paint.patch((-6, FRONT + 0.18), (6, FRONT + 0.26), 0.02, YELLOW)
    for x in (LEFT - 0.3, RIGHT + 0.22):
        paint.patch((x, BACK - 1), (x + 0.08, FRONT + 0.18), 0.02, YELLOW)
    paint.move_to((DOOR_X - 0.5, FRONT - 0.2, 0.02))
    for stripe in range(10):
        x = stripe * 0.095
        corners = [(x + 0.1, 0, 0), (x + 0.195, 0, 0), (x + 0.045, 0.2, 0), (x - 0.05, 0.2, 0)]
        paint.plate(corners, BLACK if stripe % 2 else YELLOW)
    paint.move_to((0, 0, 0))
    inner, outer = ([(x, y, 0.01) for x, y in ring(*BASE, reach, 72)] for reach in (1.18, 1.22))
    for dash in range(0, 72, 3):
        paint.plate(inner[dash : dash + 3] + outer[dash : dash + 3][::-1], (176, 98, 76))
    for x, y in ((-2.1, -0.05), (-1.0, 0.8)):
        paint.patch((x, -0.05), (x + 0.045, 0.845), 0.01, (205, 205, 198))
        paint.patch((-2.1, y), (-0.955, y + 0.045), 0.01, (205, 205, 198))
    return paint


def _marks(rng: Generator) -> _Gain:
    """Thin lines and specks, as a gain about 1."""
    marks = np.full(CANVAS[::-1], 128, np.uint8)

    def line(path: NDArray[np.float64], level: float, width: int) -> None:
        places = project(np.column_stack([path, np.zeros(len(path))]))[0]
        cv2.polylines(marks, [(places * 8).astype(np.int32)], False, level, width, cv2.LINE_AA, 3)

    for _ in range(26):
        bend = rng.uniform(0, 6.3) + np.linspace(0, rng.uniform(0.3, 0.9), 16)
        arc = np.column_stack([np.cos(bend), np.sin(bend)]) * rng.uniform(1, 3)
        line(arc - arc[8] + rng.uniform((-4, -2), (4, 3)), rng.uniform(106, 121), 7)
    marks[:] = cv2.blur(marks, (5, 5))
    for _ in range(420):
        scratch = np.cumsum(rng.normal(0, 0.02, (4, 2)) + rng.normal(0, 0.04, 2), axis=0)
        line(scratch + rng.uniform((-4.5, -2.5), (4.5, 3)), rng.uniform(108, 146), 1)
    for _ in range(5):
        crack = np.cumsum(rng.normal(0, 0.02, (30, 2)) + rng.normal(0, 0.02, 2), axis=0)
        line(crack + rng.uniform((-3, -2), (3, 2)), 92, 1)
    along = np.linspace(-6, 6, 24)
    for joint in (-2.45, 0.95, 3.9):
        line(np.column_stack([np.full(24, joint), along]), 88, 1)
    for joint in (-0.45, 1.2):
        line(np.column_stack([along, np.full(24, joint)]), 88, 1)
    for speck in rng.normal((1.2, -0.3), (1.2, 0.8), (260, 2)):
        line(speck + rng.normal(0, 0.006, (2, 2)), rng.uniform(60, 190), 1)
    return np.divide(marks, 128, dtype=np.float32)


def _spills(rng: Generator) -> _Gain:
    spills = np.zeros(CANVAS[::-1], np.float32)
    spots = np.column_stack([rng.normal((0.6, 0.1), (1.9, 1.0), (60, 2)), np.zeros(60)])
    for x, y in project(spots)[0].astype(int).tolist():
        cv2.circle(spills, (x, y), int(rng.uniform(6, 26)), rng.uniform(0.5, 1.1), -1)
    return np.asarray(cv2.GaussianBlur(spills, (0, 0), 8))
