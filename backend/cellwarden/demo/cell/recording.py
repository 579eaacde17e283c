"""Rendering a recording frame by frame, and labelling each frame from what shows in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import cv2
import numpy as np

from cellwarden.demo.cell.camera import CANVAS, OVERSAMPLING
from cellwarden.demo.cell.exposure import Day, expose
from cellwarden.demo.cell.fence import build_fence, region_mask
from cellwarden.demo.cell.floor import paint_floor
from cellwarden.demo.cell.machinery import build_machinery
from cellwarden.demo.cell.raster import SHADOW_STEP, Canvas, Layer, cast_shadow, draw, heights
from cellwarden.demo.cell.robot import plan_production
from cellwarden.demo.cell.solids import Solids
from cellwarden.demo.cell.visits import PERSON, Visit
from cellwarden.items import BYSTANDER, KO, OK, Box
from cellwarden.media.images import Mask, Picture

# An intruder counts once this many of its pixels, about a forearm's worth, stand out inside the
# mask; a small thing, once half of it does.
_ENOUGH_PIXELS = 200
# Grey levels: several times the sensor's noise.
_ENOUGH_CONTRAST = 14
_SHADOW_SHAPE = CANVAS[1] // SHADOW_STEP, CANVAS[0] // SHADOW_STEP


@dataclass(frozen=True)
class Shot:
    position: int
    """The frame's number in its recording."""
    picture: Picture
    label: str
    boxes: tuple[Box, ...]
    """What is visible of each `person`, object and `bystander`."""


@dataclass(frozen=True)
class Recording:
    name: str
    split: str
    fps: float
    length: int
    """In frames, counting those that `shots` leaves out."""
    seed: int = field(repr=False)
    day: Day = field(repr=False)
    visits: tuple[Visit, ...] = field(repr=False)

    def shots(self) -> Iterator[Shot]:
        """Render each frame, but for those with too little of an intruder to label either way."""
        rng = np.random.default_rng(self.seed)
        production = plan_production(rng, self.length / self.fps)
        canvas = _empty_cell().copy()
        for position in range(self.length):
            time_s = position / self.fps
            np.copyto(canvas, _empty_cell())
            shadow = np.zeros(_SHADOW_SHAPE, np.uint8)
            arm = production.arm(time_s)
            cast_shadow(arm, shadow, self.day.slant)
            for solids in (*production.parts(time_s), arm):
                if layer := draw(solids):
                    layer.lay_on(canvas)

            shown = []
            for visit in self.visits:
                if position in visit.frames:
                    solids = visit.solids(position)
                    cast_shadow(solids, shadow, self.day.slant)
                    if layer := draw(solids):
                        shown.append((visit, layer, canvas[layer.window].copy()))
                        layer.lay_on(canvas)

            boxes, doubtful = [], False
            for visit, layer, behind in shown:
                box, inside, plain = _measure(layer, behind, canvas)
                if box and plain:
                    boxes.append(Box(visit.label, *box))
                elif inside or visit.in_cell(position):
                    doubtful = True
                elif box:
                    boxes.append(Box(BYSTANDER, *box))
            if not doubtful:
                welding = production.welding(time_s)
                picture = expose(canvas, shadow, self.day, time_s, welding, rng)
                yield Shot(position, picture, _label(boxes), tuple(boxes))


def _label(boxes: list[Box]) -> str:
    intruders = [box.label for box in boxes if box.label != BYSTANDER]
    return KO if PERSON in intruders else next(iter(intruders), OK)


def _measure(
    layer: Layer, behind: Canvas, canvas: Canvas
) -> tuple[tuple[float, float, float, float] | None, bool, bool]:
    """The box of what shows, whether any is inside the mask, and whether enough is to be seen."""
    height = heights(layer.pixels)
    visible = (height > heights(behind)) & (height == heights(canvas[layer.window]))
    x, y, across, down = cv2.boundingRect(visible.astype(np.uint8))
    if not across:
        return None, False, False
    x, y = x + layer.window[1].start, y + layer.window[0].start
    x0, y0, x1, y1 = (edge / OVERSAMPLING for edge in (x, y, x + across, y + down))
    inside = visible & _canvas_mask()[layer.window]
    contrast = cv2.cvtColor(cv2.absdiff(layer.pixels, behind), cv2.COLOR_RGBA2GRAY)
    distinct = np.count_nonzero(inside & (contrast >= _ENOUGH_CONTRAST))
    enough = min(_ENOUGH_PIXELS * OVERSAMPLING**2, int(np.count_nonzero(height)) / 2)
    return (x0, y0, x1, y1), bool(inside.any()), bool(distinct >= enough)


@cache
def _canvas_mask() -> Mask:
    return region_mask().repeat(OVERSAMPLING, axis=0).repeat(OVERSAMPLING, axis=1)


@cache
def _empty_cell() -> Canvas:
    """All that never moves. Its seed is fixed: every recording is of the same cell."""
    rng = np.random.default_rng(3)
    canvas, solids = paint_floor(rng), Solids()
    build_fence(solids)
    build_machinery(solids, rng)
    for slant, softness, depth in (((0.22, 0.15), 1.4, 0.27), ((-0.2, 0.1), 4, 0.2)):
        shadow = np.zeros(_SHADOW_SHAPE, np.uint8)
        cast_shadow(solids, shadow, slant)
        soft = cv2.resize(cv2.GaussianBlur(shadow, (0, 0), softness), CANVAS).astype(np.float32)
        canvas = (canvas * (1 - soft * (depth / 255))[..., None]).astype(np.uint8)
    if layer := draw(solids):
        layer.lay_on(canvas)
    return canvas
