"""From metres in the hall to degrees in pixels. x runs right, y away from the camera, z up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellwarden.items import Box

Point = tuple[float, float, float]
Degrees = NDArray[np.float32]

# The paper's FLIR T440 at 10 m, with its 320×240 pixels, raised to look over the tables.
WIDTH, HEIGHT = 320, 240
_POSITION, _AIM, _FOCAL = np.array([0.0, -8.0, 4.6]), np.array([0.0, 2.0, 0.7]), 560.0
FINE = 2
"""Things are drawn this many times larger, and averaged down."""
# What shows less of itself than this gets no box, as a person labelling would give it none.
_LEAST_IN_VIEW = 0.3
_SENSOR_NOISE_K = 0.05


class Limb(NamedTuple):
    start: Point
    end: Point
    radius: float
    celsius: float


@dataclass(frozen=True)
class Thing:
    label: str | None
    limbs: Sequence[Limb]


def project(points: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For (n, 3) points: their (n, 2) pixels, and (n,) pixels a metre at each."""
    ahead = (_AIM - _POSITION) / np.linalg.norm(_AIM - _POSITION)
    seen = (np.asarray(points) - _POSITION) @ np.column_stack(
        [(1, 0, 0), (0, ahead[2], -ahead[1]), ahead]
    )
    scales = _FOCAL / seen[:, 2]
    return seen[:, :2] * scales[:, None] + (WIDTH / 2, HEIGHT / 2), scales


def face(canvas: Degrees, corners: Sequence[Point], celsius: float) -> None:
    cv2.fillPoly(canvas, [np.rint(project(corners)[0] * FINE).astype(np.int32)], (celsius,))


def photograph(
    hall: Degrees, things: Sequence[Thing], rng: np.random.Generator
) -> tuple[Degrees, list[Box]]:
    """The frame in °C, and a box around the whole of each labelled thing that shows."""
    canvas, owner = hall.copy(), np.zeros(hall.shape, np.uint8)
    strokes, outlines = [], []
    for number, thing in enumerate(things, 1):
        places, scales = project([point for limb in thing.limbs for point in limb[:2]])
        radii = np.repeat([limb.radius for limb in thing.limbs], 2) * scales
        low, high = (places - radii[:, None]).min(0), (places + radii[:, None]).max(0)
        alone = np.zeros(((high - low) * FINE + 2).astype(int)[::-1], np.uint8)
        for limb, ends, radius in zip(
            thing.limbs, places.reshape(-1, 2, 2), radii[::2], strict=True
        ):
            path, width = np.rint(ends * FINE).astype(np.int32), max(1, round(2 * radius * FINE))
            cv2.polylines(alone, [path - (low * FINE).astype(np.int32)], False, (1,), width)
            strokes.append((-(limb.start[1] + limb.end[1]), number, path, width, limb.celsius))
        outlines.append((low, high, np.count_nonzero(alone)))
    for _, number, path, width, celsius in sorted(strokes, key=lambda stroke: stroke[0]):
        cv2.polylines(owner, [path], False, (number,), width)
        # A round surface gives off less towards its rim.
        cv2.polylines(canvas, [path], False, (celsius - 0.8,), width)
        cv2.polylines(canvas, [path], False, (celsius,), max(1, round(0.6 * width)))
    shown = cv2.calcHist([owner], [0], None, [256], [0, 256]).ravel()[1:]
    boxes = [
        Box(thing.label, *np.maximum(low, 0).tolist(), *np.minimum(high, (WIDTH, HEIGHT)).tolist())
        for thing, (low, high, whole), seen in zip(things, outlines, shown, strict=False)
        if thing.label and seen >= _LEAST_IN_VIEW * whole
    ]
    sharp = cv2.resize(canvas, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    frame = np.asarray(cv2.GaussianBlur(sharp, (0, 0), 0.7), np.float32)
    frame += _SENSOR_NOISE_K * (
        rng.standard_normal(frame.shape, np.float32) + rng.normal(size=WIDTH)
    )
    return np.where(_watermark(), np.float32(36), frame), boxes


@cache
def _watermark() -> NDArray[np.bool_]:
    """Where the paper's camera puts its maker's name."""
    mark = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.putText(mark, "SYNTHETIC", (4, HEIGHT - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (255,))
    return mark > 127
