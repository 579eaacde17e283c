"""The paper's seven kinds of thing left behind in a cell, each built around its own origin."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from cellwarden.demo.cell.solids import (
    BLACK,
    IRON,
    RED,
    STEEL,
    WOOD,
    YELLOW,
    Colour,
    Solids,
    ring,
    shaded,
)

_SEAT = [(-0.2, -0.17), (0.14, -0.22), (0.22, -0.14), (0.22, 0.14), (0.14, 0.22), (-0.2, 0.17)]


def _black_chair(solids: Solids, rng: Generator, faint: bool) -> None:
    cloth = shaded(BLACK, 2.2 if faint else rng.uniform(1, 1.4))
    for x, y in ring(0, 0, 0.32, 5):
        solids.tube([(0, 0, 0.12), (x, y, 0.07)], 0.02, BLACK, gloss=0.5)
        solids.tube([(x, y, 0.03)], 0.032, BLACK)
    solids.prism(_SEAT, 0.4, 0.47, cloth)
    solids.tube([(0.03, -0.05, 0.35), (0.03, 0.05, 0.35)], 0.15, shaded(cloth, 1.25))
    for side in (-0.25, 0.25):
        solids.tube([(-0.14, side, 0.66), (0.1, side, 0.66)], 0.026, BLACK, gloss=0.6)
    _backrest(solids, cloth, 0.045)


def _white_chair(solids: Solids, rng: Generator, faint: bool) -> None:
    plastic = shaded((230, 229, 222), 0.75 if faint else rng.uniform(0.92, 1))
    for x, y in ((-1.0, -1.0), (-1, 1), (1, -1), (1, 1)):
        solids.tube([(0.17 * x, 0.16 * y, 0.42), (0.25 * x, 0.23 * y, 0)], 0.015, STEEL, gloss=0.5)
    solids.prism(_SEAT, 0.42, 0.45, plastic)
    for y in (-0.09, -0.03, 0.03, 0.09):
        solids.tube([(-0.1, y, 0.455), (0.13, y, 0.455)], 0.004, shaded(plastic, 0.7))
    _backrest(solids, plastic, 0.028)


def _backrest(solids: Solids, colour: Colour, radius: float) -> None:
    for z in np.arange(0.6, 0.9, 0.05):
        bow = [(-0.15 - 0.14 * z + 1.6 * y * y, y, z) for y in np.linspace(-0.19, 0.19, 7)]
        solids.tube(bow, radius, colour, gloss=0.15)


def _box(solids: Solids, rng: Generator, faint: bool) -> None:
    x, y, top = rng.uniform((0.17, 0.13, 0.15), (0.28, 0.19, 0.36))
    card = shaded((150, 142, 128) if faint else (180, 140, 94), rng.uniform(0.92, 1.08))
    solids.block((-x, -y), (x, y), 0, top, card)
    solids.patch((-x, -0.025), (x, 0.025), top + 0.002, shaded(card, 1.18))
    solids.tube([(-x, 0, top), (x, 0, top)], 0.003, shaded(card, 0.7))
    solids.patch((x * 0.2, y * 0.35), (x * 0.8, y * 0.85), top + 0.002, (222, 220, 212))


def _brush(solids: Solids, rng: Generator, faint: bool) -> None:
    handle = WOOD if faint else (RED, (44, 110, 170), (50, 130, 80))[rng.integers(3)]
    for x in np.arange(-0.02, 0.25, 0.012):
        tip = x + rng.normal(0.01, 0.008), rng.uniform(0.1, 0.125), 0.01
        solids.tube([(x, 0, 0.02), tip], 0.007, shaded(IRON if faint else BLACK, rng.uniform(1, 2)))
    solids.tube([(-0.24, 0.02, 0.03), (-0.04, 0, 0.03)], 0.019, handle, gloss=0.4)
    solids.tube([(-0.03, 0, 0.03), (0.22, 0, 0.03)], 0.031, handle, gloss=0.4)


def _drill(solids: Solids, rng: Generator, faint: bool) -> None:
    case = (104, 112, 112) if faint else (YELLOW, RED, (24, 122, 128))[rng.integers(3)]
    solids.tube([(-0.12, -0.06, 0.03), (-0.15, 0.11, 0.03)], 0.032, BLACK, gloss=0.4)
    solids.tube([(-0.1, -0.06, 0.045), (-0.13, 0.1, 0.045)], 0.018, case)
    solids.block((-0.21, 0.11), (-0.05, 0.19), 0, 0.08, BLACK)
    solids.patch((-0.2, 0.11), (-0.06, 0.135), 0.085, case)
    solids.tube([(-0.18, -0.09, 0.05), (-0.01, -0.09, 0.05)], 0.05, case, gloss=0.5)
    solids.rod((0.02, -0.09, 0.05), (0.12, -0.09, 0.05), 0.035, BLACK, taper=0.7)
    solids.tube([(0.12, -0.09, 0.05), (0.25, -0.09, 0.05)], 0.008, shaded(STEEL, 1.4))


def _stairs(solids: Solids, rng: Generator, faint: bool) -> None:
    metal = shaded(STEEL, 0.95 if faint else 1.25)
    for side in (-1, 1):
        for foot in (0.42, -0.36):
            leg = [(foot, side * 0.25, 0), (0, side * 0.18, 0.8)]
            solids.tube(leg, 0.019, metal, gloss=0.6)
            solids.tube(leg[:1], 0.028, BLACK)
    solids.tube([(-0.27, -0.22, 0.2), (-0.27, 0.22, 0.2)], 0.013, metal)
    for x, z in ((0.33, 0.2), (0.21, 0.42), (0.09, 0.63)):
        solids.block((x - 0.04, -0.2), (x + 0.04, 0.2), z, z + 0.03, metal)
        solids.tube([(x, -0.19, z + 0.03), (x, 0.19, z + 0.03)], 0.004, IRON)
    cap = metal if faint else (RED, BLACK, (44, 90, 160))[rng.integers(3)]
    solids.block((-0.11, -0.19), (0.04, 0.19), 0.8, 0.84, cap)


def _wire(solids: Solids, rng: Generator, faint: bool) -> None:
    sheath = (100, 102, 104) if faint else (BLACK, (232, 110, 36), YELLOW)[rng.integers(3)]
    drift, wobble = rng.uniform(0.04, 0.09), rng.uniform(0.55, 0.8)
    path = []
    for turn in np.linspace(0, 3.3 * math.tau, 70):
        radius = 0.14 + 0.035 * math.sin(turn * wobble)
        x = radius * math.cos(turn) + drift * (turn / 10 - 1)
        path.append((x, 0.85 * radius * math.sin(turn), 0.015))
    path.append((path[-1][0] - 0.2, path[-1][1] + 0.02, 0.015))
    solids.tube(path, 0.011, sheath, gloss=0.3)
    solids.tube(path[-1:], 0.027, BLACK)


BUILDERS: dict[str, Callable[[Solids, Generator, bool], None]] = {
    "black-chair": _black_chair,
    "box": _box,
    "brush": _brush,
    "drill": _drill,
    "stairs": _stairs,
    "white-chair": _white_chair,
    "wire": _wire,
}
"""By label. The last argument asks for a colour near the floor's."""
