"""The few shapes that everything in the cell is built from, in metres."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from cellwarden.demo.cell.camera import POSITION

Spot = tuple[float, float]
Point = tuple[float, float, float]
Colour = tuple[float, float, float]

BLACK: Colour = (30, 31, 34)
IRON: Colour = (72, 76, 80)
STEEL: Colour = (168, 173, 177)
YELLOW: Colour = (214, 176, 44)
RED: Colour = (168, 46, 40)
BLUE: Colour = (46, 82, 138)
WOOD: Colour = (172, 144, 104)

# A shape has one height for hiding others, so walls are cut into bands no taller than this.
_BAND = 0.16
# Only corners are projected, so a long edge needs more of them to bend with the lens.
_LONGEST_EDGE = 0.9


class Kind(Enum):
    PLATE = auto()
    WALL = auto()
    LID = auto()
    TUBE = auto()
    ROD = auto()


class Shape(NamedTuple):
    height: float
    kind: Kind
    corners: slice
    colour: Colour
    radius: float
    taper: float
    gloss: float


def shaded(colour: Colour, gain: float) -> Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


def between(start: Point, end: Point, share: float) -> Point:
    (x, y, z), (to_x, to_y, to_z) = start, end
    return x + (to_x - x) * share, y + (to_y - y) * share, z + (to_z - z) * share


def ring(x: float, y: float, radius: float, sides: int = 14) -> list[Spot]:
    turns = (math.tau * side / sides for side in range(sides))
    return [(x + radius * math.cos(turn), y + radius * math.sin(turn)) for turn in turns]


class Solids:
    """A group of shapes that are drawn together, each given from the origin last set."""

    def __init__(self) -> None:
        self.points: list[Point] = []
        self.shapes: list[Shape] = []
        self.move_to((0, 0, 0))

    def move_to(self, origin: Point, heading: float = 0) -> None:
        self._origin, self._cos, self._sin = origin, math.cos(heading), math.sin(heading)

    def locate(self, point: Point) -> Point:
        """Where in the cell a point given from the origin is."""
        return self._place([point])[0]

    def plate(self, corners: Sequence[Point], colour: Colour) -> None:
        self._add(Kind.PLATE, self._place([*corners, corners[0]]), colour)

    def patch(self, low: Spot, high: Spot, z: float, colour: Colour) -> None:
        """A level rectangle between two opposite corners."""
        self.plate([(*low, z), (high[0], low[1], z), (*high, z), (low[0], high[1], z)], colour)

    def tube(self, path: Sequence[Point], radius: float, colour: Colour, gloss: float = 0) -> None:
        """Round, with round ends; along a path of one point it is a ball."""
        self._add(Kind.TUBE, self._place(path), colour, radius, gloss=gloss)

    def rod(
        self, start: Point, end: Point, radius: float, colour: Colour, taper: float = 1
    ) -> None:
        """Round and polished, with flat ends. `taper` is the end's radius over the start's."""
        self._add(Kind.ROD, self._place([start, end]), colour, radius, taper)

    def prism(self, outline: Sequence[Spot], bottom: float, top: float, colour: Colour) -> None:
        """Upright walls under a lid. `outline` runs clockwise as the camera sees it."""
        lid = self._place([(x, y, top) for x, y in [*outline, outline[0]]])
        bands = math.ceil((top - bottom) / _BAND)
        for (x0, y0, z), (x1, y1, _) in pairwise(lid):
            out_x, out_y = y1 - y0, x0 - x1
            if out_x * (POSITION[0] - x0) + out_y * (POSITION[1] - y0) <= 0:
                continue
            light = 0.68 - 0.13 * out_x / math.hypot(out_x, out_y)
            for band in range(bands):
                high, low = (z - (top - bottom) * step / bands for step in (band, band + 1))
                wall = [(x0, y0, high), (x1, y1, high), (x1, y1, low), (x0, y0, low)]
                self._add(Kind.WALL, wall, shaded(colour, light - 0.016 * band))
        self._add(Kind.LID, lid, colour)

    def block(self, low: Spot, high: Spot, bottom: float, top: float, colour: Colour) -> None:
        self.prism([low, (high[0], low[1]), high, (low[0], high[1])], bottom, top, colour)

    def _place(self, path: Sequence[Point]) -> list[Point]:
        (x0, y0, z0), cos, sin = self._origin, self._cos, self._sin
        moved = [(x0 + x * cos - y * sin, y0 + x * sin + y * cos, z0 + z) for x, y, z in path]
        placed = moved[:1]
        for start, end in pairwise(moved):
            if pieces := int(math.dist(start, end) / _LONGEST_EDGE):
                placed += [between(start, end, (i + 1) / (pieces + 1)) for i in range(pieces)]
            placed.append(end)
        return placed

    def _add(
        self,
        kind: Kind,
        points: list[Point],
        colour: Colour,
        radius: float = 0,
        taper: float = 1,
        gloss: float = 0,
    ) -> None:
        height = sum([point[2] for point in points]) / len(points) + radius
        corners = slice(len(self.points), len(self.points) + len(points))
        self.points += points
        self.shapes.append(Shape(height, kind, corners, colour, radius, taper, gloss))
