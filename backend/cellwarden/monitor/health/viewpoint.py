"""Whether the camera still looks where it did.

Each tile of a training view is sought in the picture. A robot or a workpiece moves its own tiles;
only a knock moves them all by one shift, turn or zoom.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.monitor.health.looks import Plane

# As shares of the picture's longer side. A creep of 0.02 is ordinary change; this is a margin more.
_CREEP, _SEARCH = 0.025, 0.09
# A camera that was set up anew during training comes back to its place less exactly.
_LOOSE_CREEP = 0.045
_TILES = 5, 3
# The turns and zooms that are tried, as factors on the complex plane. The first three are creep.
_WARPS = (
    *(np.exp(1j * np.radians(degrees)) for degrees in (0, -1.5, 1.5, -4, 4, -6, 6, -9, 9)),
    *(0.88, 0.93, 1.07, 1.14),
)
_CREEPING = 3
# In mean correlation: how much better a knock must explain the picture than a creep does,
# and the least that tells a view from an unrelated picture.
_MARGIN, _KNOWN = 0.08, 0.3
# With more views than this in training, the camera itself moves, and has no viewpoint to keep.
_MOST_VIEWS = 6
_SECOND_OPINIONS = 3
# Of a training frame's correlation. Less is left when half of the view is hidden.
_OF_THE_USUAL = 0.52


class Fit(NamedTuple):
    """The tiles' mean correlation, under the best creep and under the best knock."""

    crept: float
    knocked: float
    least: float = _KNOWN
    """Below this the picture is taken for another scene."""

    @property
    def holds(self) -> bool:
        return self.crept >= max(self.least, self.knocked - _MARGIN)

    @property
    def is_sure(self) -> bool:
        return self.crept >= max(2 * _KNOWN, self.knocked)

    @property
    def is_known(self) -> bool:
        return max(self.crept, self.knocked) >= self.least


@dataclass(frozen=True)
class View:
    """One set-up of the camera."""

    edges: Plane
    weights: Plane
    """(tiles,) Their sum is 1. A tile in which things move counts for little."""

    @classmethod
    def of(cls, frames: Sequence[Plane]) -> Self:
        edges = np.median(frames, axis=0).astype(np.float32)
        matches = [_matches(edges, frame)[:, *_near(edges.shape)].max((1, 2)) for frame in frames]
        steady = np.quantile(matches, 0.25, axis=0).clip(1e-3) ** 4
        return cls(edges, (steady / steady.sum()).astype(np.float32))

    @classmethod
    def of_one(cls, edges: Plane) -> Self:
        tiles = math.prod(_TILES)
        return cls(edges, np.full(tiles, 1 / tiles, np.float32))

    def fit(self, edges: Plane, creep: float = _CREEP) -> Fit:
        matches = _matches(self.edges, edges) * self.weights[:, None, None]
        side = matches.shape[1]
        padded = np.pad(matches, ((0, 0), (side, side), (side, side)))
        scores = np.zeros((len(_WARPS), side, side), np.float32)
        for score, offsets in zip(scores, _offsets(edges.shape) + side, strict=True):
            for match, (y, x) in zip(padded, offsets.tolist(), strict=True):
                score += match[y : y + side, x : x + side]
        creeps = scores[:_CREEPING, *_near(edges.shape, creep)]
        crept = float(creeps.max())
        creeps[:] = 0
        return Fit(crept, float(scores.max()))


@dataclass(frozen=True)
class Viewpoint:
    """All that the camera showed in training. Pictures are `Look.edges`."""

    views: list[View]
    frames: list[View]
    """Single frames, for a second opinion where much of the scene moves."""
    sketches: Plane
    """(frames, values) To find the frames most like a picture."""
    creep: float
    least: float

    @classmethod
    def learn(cls, frames: Sequence[Plane]) -> Self | None:
        """None if the camera has no fixed viewpoint, or nothing to tell it by."""
        views: list[View] = []
        left = list(frames)
        while left and len(views) < _MOST_VIEWS:
            first = View.of([left.pop(len(left) // 2)])
            view = View.of([first.edges, *(frame for frame in left if first.fit(frame).holds)])
            views.append(view)
            left = [frame for frame in left if not view.fit(frame).holds]
        if len(left) > len(frames) / 5 or not any(view.fit(view.edges).is_sure for view in views):
            return None
        loose = any(not views[0].fit(view.edges).holds for view in views[1:])
        usual = [max(view.fit(frame).crept for view in views) for frame in frames[::2]]
        return cls(
            views,
            [View.of_one(frame) for frame in frames],
            np.stack([_sketch(frame) for frame in frames]),
            _LOOSE_CREEP if loose else _CREEP,
            max(_KNOWN, _OF_THE_USUAL * float(np.quantile(usual, 0.1))),
        )

    @property
    def is_loose(self) -> bool:
        return self.creep > _CREEP

    def fit(self, edges: Plane) -> Fit:
        fits = []
        nearest = np.argsort(-self.sketches @ _sketch(edges))[:_SECOND_OPINIONS]
        for view in [*self.views, *(self.frames[at] for at in nearest)]:
            fits.append(view.fit(edges, self.creep))
            if fits[-1].is_sure:
                return fits[-1]
        return Fit(max(fit.crept for fit in fits), max(fit.knocked for fit in fits), self.least)


def _sketch(edges: Plane) -> Plane:
    coarse = cv2.resize(cv2.blur(edges, (7, 7)), (24, 16)).ravel()
    return np.asarray((coarse - coarse.mean()) / (coarse.std() + 1e-6), np.float32)


def _reach(shape: tuple[int, ...]) -> int:
    return round(_SEARCH * max(shape))


def _near(shape: tuple[int, ...], creep: float = _CREEP) -> tuple[slice, ...]:
    """The shifts that are no knock. The shorter side may creep as many pixels as the longer."""
    most = (max(math.floor(0.9 * creep * max(shape)), round(creep * side), 1) for side in shape)
    return tuple(slice(_reach(shape) - pixels, _reach(shape) + pixels + 1) for pixels in most)


@cache
def _boxes(shape: tuple[int, ...]) -> list[tuple[int, int, int, int]]:
    rim = round(_CREEP * max(shape))
    xs, ys = (
        np.linspace(rim, side - rim, count + 1, dtype=int).tolist()
        for side, count in zip(shape[::-1], _TILES, strict=True)
    )
    return [(*across, *down) for across, down in product(pairwise(xs), pairwise(ys))]


@cache
def _offsets(shape: tuple[int, ...]) -> NDArray[np.int_]:
    """(warps, tiles, 2) How far down and across each warp takes each tile."""
    rows, columns = shape
    centres = [complex(x0 + x1 - columns, y0 + y1 - rows) / 2 for x0, x1, y0, y1 in _boxes(shape)]
    moves = np.outer(np.array(_WARPS) - 1, centres)
    return np.stack([moves.imag, moves.real], axis=2).round().astype(int)


def _matches(view: Plane, edges: Plane) -> Plane:
    """(tiles, side, side) Each tile's correlation at each shift; the middle is no shift."""
    reach = _reach(view.shape)
    around = cv2.copyMakeBorder(edges, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    matches = np.zeros((len(_boxes(view.shape)), 2 * reach + 1, 2 * reach + 1), np.float32)
    for match, (x0, x1, y0, y1) in zip(matches, _boxes(view.shape), strict=True):
        if np.ptp(tile := view[y0:y1, x0:x1]) > 0.01:
            area = around[y0 : y1 + 2 * reach, x0 : x1 + 2 * reach]
            match[:] = cv2.matchTemplate(area, tile, cv2.TM_CCOEFF_NORMED)
    return matches.clip(0)
