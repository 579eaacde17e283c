"""Solids to pixels. Each pixel keeps its height, and from above the higher one hides the lower."""

import math
from dataclasses import dataclass
from functools import cache
from operator import attrgetter

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.demo.cell.camera import CANVAS, project
from cellwarden.demo.cell.solids import Kind, Shape, Solids, shaded

Canvas = NDArray[np.uint8]
"""(rows, columns, 4) RGB and height in centimetres. Height 0 is the floor, or nothing drawn."""
Plane = NDArray[np.uint8]
"""(rows, columns)"""

# Shadows are soft, so they are drawn this many times smaller than the canvas.
SHADOW_STEP = 4
# OpenCV takes coordinates with this many binary places.
_SHIFT = 3
_UNIT = 1 << _SHIFT


@dataclass(frozen=True)
class Layer:
    """One group of solids, drawn on the part of the canvas that it covers."""

    window: tuple[slice, slice]
    pixels: Canvas

    def lay_on(self, canvas: Canvas) -> None:
        under = canvas[self.window]
        above = cv2.compare(heights(self.pixels), heights(under), cv2.CMP_GT)
        cv2.copyTo(self.pixels, above, under)


def heights(canvas: Canvas) -> Plane:
    return np.asarray(cv2.extractChannel(canvas, 3))


def mottle(rng: Generator, across: int, down: int | None = None) -> NDArray[np.float32]:
    """Smooth noise over the canvas, of about unit spread, in blots of so many pixels."""
    cells = CANVAS[1] // (down or across) + 2, CANVAS[0] // across + 2
    coarse = rng.standard_normal(cells, np.float32)
    return np.asarray(cv2.resize(coarse, CANVAS, interpolation=cv2.INTER_CUBIC))


def draw(solids: Solids) -> Layer | None:
    """None when all of it is out of view."""
    places, scales = project(solids.points)
    margin = max(shape.radius for shape in solids.shapes) * scales.max() * 1.3 + 2
    x0, y0 = np.maximum(places.min(axis=0) - margin, 0).astype(int).tolist()
    x1, y1 = np.minimum(places.max(axis=0) + margin, CANVAS).astype(int).tolist()
    if x1 - x0 < 8 or y1 - y0 < 8:
        return None
    pixels = np.zeros((y1 - y0, x1 - x0, 4), np.uint8)
    fixed = np.rint((places - (x0, y0)) * _UNIT).astype(np.int32)
    scale = scales.tolist()
    for shape in sorted(solids.shapes, key=attrgetter("height")):
        corners, level = fixed[shape.corners], 1 + shape.height * 100
        if shape.kind is Kind.TUBE:
            _draw_tube(pixels, corners, shape, shape.radius * scale[shape.corners.start], level)
        elif shape.kind is Kind.ROD:
            _draw_rod(pixels, corners, shape, shape.radius * scale[shape.corners.start], level)
        else:
            cv2.fillPoly(pixels, [corners], (*shape.colour, level), cv2.LINE_8, _SHIFT)
            if shape.kind is Kind.LID:
                worn_edge = (*(value * 1.1 + 20 for value in shape.colour), level)
                cv2.polylines(pixels, [corners], True, worn_edge, 1, cv2.LINE_8, _SHIFT)
    cv2.multiply(pixels, _grime()[: y1 - y0, : x1 - x0], pixels, 1 / 128)
    return Layer((slice(y0, y1), slice(x0, x1)), pixels)


def cast_shadow(solids: Solids, shadow: Plane, slant: tuple[float, float]) -> None:
    """Mark where the solids keep a lamp off the floor. `slant` is metres aside a metre down."""
    points = np.array(solids.points)
    places, scales = project(points + points[:, 2:] * (*slant, -1))
    fixed = np.rint(places * _UNIT / SHADOW_STEP).astype(np.int32)
    scale = 2 * float(scales.mean()) / SHADOW_STEP
    for shape in solids.shapes:
        if shape.kind in (Kind.LID, Kind.WALL):
            cv2.fillPoly(shadow, [fixed[shape.corners]], 255, cv2.LINE_8, _SHIFT)
        elif (width := round(shape.radius * scale)) > 0:
            cv2.polylines(shadow, [fixed[shape.corners]], False, 255, width, cv2.LINE_8, _SHIFT)


def _draw_tube(
    pixels: Canvas, path: NDArray[np.int32], shape: Shape, radius: float, level: float
) -> None:
    """Ever thinner and lighter strokes, each nearer the lamp, make it look round."""
    steps = min(6, int(radius / 1.7) + 1 + (radius > 1.4))
    closed = len(path) == 1
    red, green, blue = shape.colour
    for step in range(steps):
        inward = step / steps
        gain = 0.85 if steps == 1 else 0.58 + 0.5 * math.sqrt(step / (steps - 1))
        shine = shape.gloss * 150 * inward**4
        colour = red * gain + shine, green * gain + shine, blue * gain + shine, level
        stroke = path - round(radius * inward * 0.28 * _UNIT)
        width = max(1, round(2 * radius * (1 - inward)))
        cv2.polylines(pixels, [stroke], closed, colour, width, cv2.LINE_8, _SHIFT)


def _draw_rod(
    pixels: Canvas, path: NDArray[np.int32], shape: Shape, radius: float, level: float
) -> None:
    """Strips along it, each lit by the way that it faces."""
    (x0, y0), (x1, y1) = path[0].tolist(), path[-1].tolist()
    heading = math.atan2(y1 - y0, x1 - x0)
    side_x, side_y = -math.sin(heading), math.cos(heading)
    sideways = np.array([(1, 1), (shape.taper, shape.taper)]) * (side_x, side_y) * radius * _UNIT
    strips = min(9, int(radius) + 1)
    edges = path[[0, -1]] + (np.arange(strips + 1) * 2 / strips - 1)[:, None, None] * sideways
    quads = np.concatenate([edges[:-1], edges[1:, ::-1]], axis=1).astype(np.int32)
    for strip in range(strips):
        across = (2 * strip + 1) / strips - 1
        facing = 0.93 * math.sqrt(1 - across**2) - 0.26 * across * (side_x + side_y)
        shine = 42 * max(facing, 0) ** 30
        colour = (*(value + shine for value in shaded(shape.colour, 0.25 + 0.8 * facing)), level)
        cv2.fillConvexPoly(pixels, quads[strip], colour, cv2.LINE_8, _SHIFT)


@cache
def _grime() -> Canvas:
    """A gain of about 128, which reads as dirt on paint and as folds in cloth."""
    rng = np.random.default_rng(0)
    gain = 1 + 0.04 * mottle(rng, 70) + 0.025 * mottle(rng, 14) + 0.035 * mottle(rng, 4)
    gain -= 0.12 * np.clip(mottle(rng, 7) + 0.7 * mottle(rng, 40) - 1.2, 0, 2)
    grey = (gain * 128).astype(np.uint8)
    return np.dstack([grey, grey, grey, np.full_like(grey, 128)])
