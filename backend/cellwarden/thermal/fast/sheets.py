"""Training pictures made of small tiles, each cut around an object or a likely mistake.

Most of a frame is empty ground. Tiles put the arithmetic where there is something to learn, and
side by side they keep the network from seeing a border everywhere.
"""

import math
from collections import deque
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.networks import Array
from cellwarden.media.raw import Grey
from cellwarden.thermal.boxes import Corners, areas, shared_areas, sides
from cellwarden.thermal.fast.pyramid import LONGEST, RATIO, SHORTEST, STRIDE, contrast
from cellwarden.thermal.fast.stock import Stock
from cellwarden.thermal.fast.weather import cluttered, weathered

WIDTH, LEAST_HEIGHT = 192, 288
# By a tile's side: the longest object that it takes, and how many tiles make a shelf.
_TILES = {48: (28, 8), 64: (46, 3), 96: (math.inf, 2)}
_MARGIN = 8
BACKGROUND, MISTAKES = 0.4, 0.7
"""The share of tiles cut with no object in mind, and of those, the share cut at a mistake."""
CLUTTERED = 0.5
# Harsh weather pays only in a long training, so it sets in over this many sheets.
_MILD_SHEETS = 1000
ZOOM = 0.35
_STRETCH = 0.12
_COARSE = 0.25
_MISTAKE, _MISTAKES_KEPT = 0.2, 800
_LEAST_IN_VIEW = 0.55


class Spot(NamedTuple):
    frame: int
    x: float
    y: float
    zoom: float
    """Tile pixels a frame pixel."""


class _Tile(NamedTuple):
    left: int
    top: int
    side: int
    spot: Spot
    zooms: NDArray[np.float64]
    """Across and down; negative for a mirror image."""


@dataclass(frozen=True)
class Sheet:
    pixels: Array
    objects: Array
    """Rows of class, x0, y0, x1, y1."""
    counted: NDArray[np.bool_]
    """By cell. What lies on an object that is mostly cut off is neither right nor wrong."""
    tiles: list[_Tile]


class Sheets:
    def __init__(self, stock: Stock, rng: np.random.Generator) -> None:
        self._stock, self._rng = stock, rng
        self._waiting: dict[int, list[Spot]] = {side: [] for side in _TILES}
        self._made = count()
        self._mistakes: deque[tuple[Spot, int]] = deque(maxlen=_MISTAKES_KEPT)

    def next(self) -> Sheet:
        places: list[tuple[int, int, int, Spot]] = []
        height, harshness = 0, min(1, next(self._made) / _MILD_SHEETS)
        while height < LEAST_HEIGHT:
            spot, side = self._background() if self._rng.random() < BACKGROUND else self._object()
            waiting, across = self._waiting[side], WIDTH // side
            waiting.append(spot)
            if len(waiting) == _TILES[side][1]:
                for at, own in enumerate(waiting):
                    places.append((at % across * side, height + at // across * side, side, own))
                height += len(waiting) // across * side
                waiting.clear()
        pixels = np.empty((height, WIDTH), np.float32)
        counted = np.ones((height // STRIDE, WIDTH // STRIDE), bool)
        objects, tiles = [], []
        for left, top, side, spot in places:
            patch, spot, zooms = self._cut(spot, side)
            whole = (self._stock.corners[spot.frame] - [spot.x, spot.y] * 2) * np.tile(zooms, 2)
            whole = np.sort(whole.reshape(-1, 2, 2), 1).reshape(-1, 4) + side / 2
            shown, length = whole.clip(0, side), sides(whole).max(1)
            # What is far too long is another level's to find, and background on this one.
            there = (areas(shown) > 0) & (length < 1.5 * LONGEST)
            taught = there & (areas(shown) > _LEAST_IN_VIEW * areas(whole))
            taught &= (length < 1.1 * LONGEST) & (areas(shown) > 12)
            patch = weathered(patch, shown[there] + _MARGIN, harshness, self._rng)
            shaded = self._rng.random() < harshness * CLUTTERED
            if shaded and (ground := self._empty_ground(side)) is not None:
                patch = cluttered(patch, ground, self._rng)
            inner = slice(_MARGIN, -_MARGIN)
            pixels[top : top + side, left : left + side] = contrast(patch)[inner, inner]
            placed: Corners = shown + [left, top] * 2
            objects.append(np.column_stack([self._stock.classes[spot.frame], placed])[taught])
            for x0, y0, x1, y1 in placed[there & ~taught] / STRIDE:
                counted[int(y0) : math.ceil(y1), int(x0) : math.ceil(x1)] = False
            tiles.append(_Tile(left, top, side, spot, zooms))
        return Sheet(pixels, np.vstack(objects).astype(np.float32), counted, tiles)

    def note_mistakes(self, sheet: Sheet, stray: Array, lengths: Array) -> None:
        """By cell: the confidence of those that hold no object, and the length of their boxes."""
        for left, top, side, spot, zooms in sheet.tiles:
            cells = stray[top // STRIDE :, left // STRIDE :][: side // STRIDE, : side // STRIDE]
            row, column = divmod(int(cells.argmax()), side // STRIDE)
            if cells[row, column] > _MISTAKE:
                x, y = ((np.array([column, row]) + 0.5) * STRIDE - side / 2) / zooms
                fitting = _side_for(lengths[top // STRIDE + row, left // STRIDE + column])
                self._mistakes.append((spot._replace(x=spot.x + x, y=spot.y + y), fitting))

    def _object(self) -> tuple[Spot, int]:
        stock, rng = self._stock, self._rng
        frame, box = stock.objects[int(np.searchsorted(stock.odds, rng.uniform(0, stock.odds[-1])))]
        length = max(box[2:] - box[:2])
        zoom = stock.scale(frame) * math.exp(rng.uniform(-ZOOM, ZOOM))
        # Where two levels' ranges meet, either may have to find it.
        while length * zoom > rng.uniform(RATIO * SHORTEST + 10, LONGEST):
            zoom /= RATIO
        side = _side_for(length * zoom)
        x, y = (box[:2] + box[2:]) / 2 + rng.uniform(-0.4, 0.4, 2) * (side / zoom - length)
        return Spot(frame, x, y, zoom), side

    def _background(self) -> tuple[Spot, int]:
        stock, rng = self._stock, self._rng
        if self._mistakes and rng.random() < MISTAKES:
            (frame, x, y, zoom), side = self._mistakes[rng.integers(len(self._mistakes))]
            across, down = rng.uniform(-8, 8, 2) / zoom
            zoom *= math.exp(rng.uniform(-0.1, 0.1))
            return Spot(frame, x + across, y + down, zoom), side
        frame = int(rng.integers(len(stock.levels)))
        level = min(rng.geometric(1 - _COARSE), len(stock.levels[frame])) - 1
        zoom = stock.scale(frame, level) * math.exp(rng.uniform(-ZOOM, ZOOM))
        x, y = rng.uniform(0, stock.sizes[frame])
        # If only objects got large tiles, a wide view with no seam would pass for one.
        return Spot(frame, x, y, zoom), max(_TILES)

    def _empty_ground(self, side: int) -> Grey | None:
        patch, spot, zooms = self._cut(self._background()[0], side)
        centre, half = np.array([spot.x, spot.y]), side / 2 / np.abs(zooms)
        window = np.hstack([centre - half, centre + half])[None]
        return None if shared_areas(window, self._stock.corners[spot.frame]).any() else patch

    def _cut(self, spot: Spot, side: int) -> tuple[Grey, Spot, NDArray[np.float64]]:
        """The patch with its margin, and where it really lies once it is kept inside the frame."""
        stretch = math.exp(self._rng.uniform(-_STRETCH, _STRETCH))
        zooms = spot.zoom * np.array(
            [stretch if self._rng.random() < 0.5 else -stretch, 1 / stretch]
        )
        if self._stock.from_above and self._rng.random() < 0.5:
            zooms[1] *= -1
        size, levels = self._stock.sizes[spot.frame], self._stock.levels[spot.frame]
        half = np.minimum(side / 2 / np.abs(zooms), size / 2)
        centre = np.clip([spot.x, spot.y], half, size - half)
        steps = math.log(self._stock.scale(spot.frame) / spot.zoom, RATIO)
        level = levels[min(max(0, round(steps)), len(levels) - 1)]
        factors = zooms * size / level.shape[::-1]
        outer = side + 2 * _MARGIN
        # OpenCV counts from the centre of the first pixel, and boxes from its corner.
        shift = outer / 2 - zooms * centre + (factors - 1) / 2
        patch = cv2.warpAffine(
            level,
            np.column_stack([np.diag(factors), shift]),
            (outer, outer),
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.asarray(patch), spot._replace(x=centre[0], y=centre[1]), zooms


def _side_for(length: float) -> int:
    return next((side for side, (longest, _) in _TILES.items() if length < longest), max(_TILES))
