"""What stands still: conveyor frames, the press, bins, cabinets, cable trays and clutter."""

import math

import numpy as np
from numpy.random import Generator

from cellwarden.demo.cell.robot import BASE, BELT_HEIGHT, INFEED_Y, OUTFEED_Y, add_part
from cellwarden.demo.cell.solids import (
    BLACK,
    BLUE,
    IRON,
    RED,
    STEEL,
    WOOD,
    YELLOW,
    Colour,
    Point,
    Solids,
    Spot,
    between,
    ring,
    shaded,
)

_ENAMEL: Colour = (196, 198, 190)
_MACHINE_GREEN: Colour = (84, 116, 112)


def build_machinery(solids: Solids, rng: Generator) -> None:
    _conveyor(solids, (0.1, INFEED_Y), math.pi, (44, 84, 68))
    _conveyor(solids, (1.15, OUTFEED_Y), 0, (40, 41, 43))
    for x in np.arange(0.06, 4, 0.085):
        solids.rod((x, -0.2, 0.66), (x, 0.2, 0.66), 0.026, shaded(STEEL, rng.uniform(0.7, 0.9)))
    _press(solids)
    _bin(solids, (-1.27, 0.4, 0), 0.04, BLUE, rng)
    _bin(solids, (-1.74, 0.42, 0), -0.07, (128, 132, 134), rng)
    _bin(solids, (1.2, -1.5, 0), 1.5, RED, rng)
    _cabinet(solids, (-2.9, 1.25, 0), 1.0)
    _cabinet(solids, (3.95, -0.9, 0), 1.3)
    _tray(solids, (-2.6, 1.58, 0.03), 0, 1.4, rng)
    _tray(solids, (-3.2, -1.72, 0.03), 0, 4.1, rng)
    _tray(solids, (0.3, -0.3, 0.03), -math.pi / 2, 1.35, rng)
    _tray(solids, (-1.55, -2.6, 2.25), math.pi / 2, 5.6, rng)
    _pallet(solids, (-4.35, 0.45, 0), 1.62, rng)

    solids.move_to((*BASE, 0))
    solids.block((-0.38, -0.38), (0.38, 0.38), 0, 0.04, IRON)
    for x, y in ring(0, 0, 0.33, 8):
        solids.tube([(x, y, 0.05)], 0.018, STEEL)
    solids.prism(ring(0, 0, 0.27, 20), 0.04, 0.5, BLACK)

    solids.move_to((0, 0, 0))
    for x, y, radius, top, colour in (
        (2.95, -0.45, 0.11, 0.9, (58, 100, 74)),
        (3.0, -0.7, 0.11, 0.9, IRON),
        (4.15, 1.45, 0.24, 0.75, BLUE),
        (-3.0, 1.91, 0.07, 0.5, RED),
    ):
        solids.prism(ring(x, y, radius, 20), 0, top, colour)
        solids.prism(ring(x, y, radius * 0.85, 20), top, top + 0.01, shaded(colour, 0.85))
        solids.tube([(x + radius * 0.3, y, top + 0.03)], 0.03, STEEL, gloss=0.5)
    _hose(solids, (-2.6, 1.0), (-0.25, -0.1), -0.75, BLACK)
    _hose(solids, (2.9, -0.4), (2.0, -0.6), 0.3, (50, 96, 160))
    _hose(solids, (0.45, 0.2), (1.4, 0.5), 0.18, BLACK)


def _conveyor(solids: Solids, end: Spot, heading: float, bed: Colour) -> None:
    solids.move_to((*end, 0), heading)
    solids.block((0, -0.22), (5, 0.22), 0.55, BELT_HEIGHT - 0.03, bed)
    for side in (-0.245, 0.245):
        solids.block((-0.03, side - 0.025), (5, side + 0.025), 0.55, BELT_HEIGHT + 0.02, STEEL)
        solids.tube([(0, side, 0.725), (5, side, 0.725)], 0.003, IRON)
        for x in np.arange(0.15, 5, 0.9):
            solids.block((x, side - 0.03), (x + 0.05, side + 0.03), 0, 0.55, STEEL)
            solids.block((x + 0.3, side - 0.04), (x + 0.37, side + 0.04), 0.7, 0.75, BLACK)
    solids.block((0.02, 0.27), (0.2, 0.42), 0.5, 0.68, IRON)
    solids.rod((0.2, 0.35, 0.6), (0.48, 0.35, 0.6), 0.075, (60, 96, 130))
    solids.block((0.55, -0.31), (0.61, -0.25), 0.7, 0.79, YELLOW)


def _press(solids: Solids) -> None:
    solids.move_to((1.95, -0.95, 0), -0.02)
    solids.block((-0.75, -0.28), (0, 0.38), 0, 0.78, IRON)
    for y in np.arange(-0.2, 0.35, 0.1):
        solids.tube([(-0.73, y, 0.785), (0, y, 0.785)], 0.006, BLACK)
    for x, y in ring(-0.5, 0.05, 0.21, 4):
        solids.block((x - 0.03, y - 0.03), (x + 0.03, y + 0.03), 0.78, 0.84, (176, 112, 72))
    solids.block((-0.1, -0.42), (0.62, 0.42), 0, 1.25, _MACHINE_GREEN)
    for stripe in range(10):
        y = -0.4 + stripe * 0.08
        solids.patch((-0.09, y), (-0.02, y + 0.08), 1.26, BLACK if stripe % 2 else YELLOW)
    solids.block((0.36, -0.36), (0.58, 0.05), 1.25, 1.36, _ENAMEL)
    for y in np.arange(-0.32, 0.04, 0.04):
        solids.tube([(0.39, y, 1.37), (0.55, y, 1.37)], 0.004, IRON)
    solids.prism(ring(0.16, 0, 0.15), 1.25, 1.33, IRON)
    solids.prism(ring(0.16, 0, 0.1), 1.33, 1.6, STEEL)
    solids.rod((0.28, 0.27, 1.33), (0.58, 0.27, 1.33), 0.08, BLUE)
    for y in (-0.03, 0.04):
        hose = [(0.16, y, 1.63), (0.24, y + 0.1, 1.66), (0.36, y + 0.17, 1.55), (0.42, 0.27, 1.42)]
        solids.tube(hose, 0.014, BLACK, gloss=0.4)
    for x in (0.04, 0.3, 0.57):
        for y in (-0.385, 0.385):
            solids.tube([(x, y, 1.26)], 0.015, STEEL)


def _bin(solids: Solids, place: Point, heading: float, colour: Colour, rng: Generator) -> None:
    solids.move_to(place, heading)
    solids.block((-0.19, -0.29), (0.19, 0.29), 0, 0.36, shaded(colour, 0.5))
    rim = [(-0.19, -0.29), (0.19, -0.29), (0.19, 0.29), (-0.19, 0.29), (-0.19, -0.29)]
    solids.tube([(x, y, 0.44) for x, y in rim], 0.02, colour, gloss=0.3)
    for _ in range(12):
        x, y = rng.uniform((-0.06, -0.16), (0.06, 0.16))
        solids.move_to(place, heading)
        add_part(solids, solids.locate((x, y, rng.uniform(0.36, 0.41))), rng.uniform(0, 6.3))


def _cabinet(solids: Solids, place: Point, top: float) -> None:
    solids.move_to(place)
    solids.block((-0.25, -0.35), (0.25, 0.35), 0, top, _ENAMEL)
    solids.prism(ring(0, -0.15, 0.11), top, top + 0.02, IRON)
    for y in np.arange(0.05, 0.3, 0.04):
        solids.tube([(-0.15, y, top + 0.01), (0.15, y, top + 0.01)], 0.004, IRON)
    for y, colour in ((-0.2, RED), (-0.08, YELLOW), (0.04, BLACK)):
        solids.tube([(0.26, y, top - 0.2)], 0.025, colour)


def _tray(solids: Solids, start: Point, heading: float, length: float, rng: Generator) -> None:
    solids.move_to(start, heading)
    for side in (-0.065, 0.065):
        solids.tube([(0, side, 0.03), (length, side, 0.03)], 0.009, STEEL, gloss=0.5)
    for x in np.arange(0, length, 0.14):
        solids.tube([(x, -0.06, 0), (x, 0.06, 0)], 0.007, STEEL)
    along = np.arange(0, length, 0.15)
    for colour in (BLACK, (190, 104, 44), IRON, BLACK):
        drift = 0.04 * np.sin(along * rng.uniform(0.6, 2) + rng.uniform(0, 6.3))
        solids.tube([(x, y, 0.02) for x, y in zip(along, drift, strict=True)], 0.009, colour)


def _pallet(solids: Solids, place: Point, heading: float, rng: Generator) -> None:
    solids.move_to(place, heading)
    for y in np.arange(-0.4, 0.4, 0.17):
        solids.block((-0.6, y), (0.6, y + 0.12), 0.05, 0.14, shaded(WOOD, rng.uniform(0.85, 1.1)))
    for x in (-0.55, -0.12):
        top = rng.uniform(0.4, 0.7)
        solids.block((x, -0.3), (x + 0.4, 0.25), 0.14, top, (166, 130, 88))
        solids.patch((x + 0.17, -0.3), (x + 0.23, 0.25), top + 0.005, (196, 168, 120))


def _hose(solids: Solids, start: Spot, end: Spot, bow: float, colour: Colour) -> None:
    path = []
    for share in np.linspace(0, 1, 30):
        x, y, z = between((*start, 0.01), (*end, 0.01), share)
        aside = bow * math.sin(math.pi * share) * (1 - 0.25 * math.sin(9 * share))
        path.append((x, y + aside, z))
    solids.tube(path, 0.013, colour, gloss=0.4)
