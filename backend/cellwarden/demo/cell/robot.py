"""The arm's work: pick a part off the infeed, have it welded, and set it on the outfeed."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from cellwarden.demo.cell.solids import (
    BLACK,
    IRON,
    STEEL,
    Colour,
    Point,
    Solids,
    between,
    ring,
    shaded,
)

BASE = (0.1, 0.05)
INFEED_Y, OUTFEED_Y, BELT_HEIGHT = -1.0, 0.8, 0.7
WELD: Point = (1.45, -0.9, 0.82)
_REJECT_BIN: Point = (-1.27, 0.4, 0.6)
BELT_SPEED = 0.3
_PAINT: Colour = (208, 110, 34)
_LINK, _SHOULDER_HEIGHT, _WRIST_LENGTH = 0.9, 0.85, 0.36


class _Stop(NamedTuple):
    time_s: float
    tool: Point
    turn: float
    holding: bool


class _Part(NamedTuple):
    """A part that is at `place` at `time_s`, and on its belt before or after that."""

    time_s: float
    place: Point
    turn: float


@dataclass(frozen=True)
class Production:
    """The cycles of one recording."""

    stops: tuple[_Stop, ...]
    arriving: tuple[_Part, ...]
    leaving: tuple[_Part, ...]
    welds_s: tuple[float, ...]

    def welding(self, time_s: float) -> bool:
        return any(0 <= time_s - start < 0.35 for start in self.welds_s)

    def parts(self, time_s: float) -> list[Solids]:
        """What rides on the infeed and on the outfeed."""
        infeed, outfeed = Solids(), Solids()
        for x in np.arange(-4.4, -0.5, 0.6) + time_s * BELT_SPEED % 0.6:
            cleat = [(x, INFEED_Y + side, BELT_HEIGHT - 0.02) for side in (-0.2, 0.2)]
            infeed.tube(cleat, 0.007, (70, 116, 96))
        for belt, parts, sign in ((infeed, self.arriving, -1), (outfeed, self.leaving, 1)):
            for at_s, (x, y, z), turn in parts:
                travel = (time_s - at_s) * BELT_SPEED
                if 0 <= sign * travel < 3.6:
                    add_part(belt, (x + travel, y, z), turn)
        return [belt for belt in (infeed, outfeed) if belt.shapes]

    def arm(self, time_s: float) -> Solids:
        index = bisect_right(self.stops, time_s, key=lambda stop: stop.time_s)
        last, goal = self.stops[index - 1], self.stops[index]
        share = (time_s - last.time_s) / (goal.time_s - last.time_s)
        share = share * share * (3 - 2 * share)
        # Moves are planned joint by joint, so the tool swings around the base.
        heading, reach, height = between(_polar(last.tool), _polar(goal.tool), share)
        height += 0.45 * math.sin(math.pi * share) * min(1, math.dist(last.tool, goal.tool))
        turn = last.turn + (goal.turn - last.turn) * share
        return _build_arm(heading, reach, height, turn, last.holding)


def plan_production(rng: Generator, seconds: float) -> Production:
    """Cycles that differ in pace, in where the part lies, and in whether it is rejected."""
    now = -rng.uniform(12, 20)
    stops, arriving, leaving, welds_s = [_Stop(now, WELD, 0, False)], [], [], []

    def go(tool: Point, turn: float, move_s: float, wait_s: float, holding: bool) -> None:
        nonlocal now
        now += move_s * rng.uniform(0.85, 1.25)
        stops.append(_Stop(now, tool, turn, stops[-1].holding))
        now += wait_s
        stops.append(_Stop(now, tool, turn, holding))

    while now < seconds + 12:
        pick = rng.uniform(-0.95, -0.2), INFEED_Y + rng.uniform(-0.08, 0.08), BELT_HEIGHT
        turn = rng.uniform(-0.8, 0.8)
        if rng.random() < 0.2:
            go((pick[0], -0.7, 1.1), turn, 1.5, rng.uniform(0.3, 1.5), False)
            go(pick, turn, 0.5, 0.1, True)
        else:
            go(pick, turn, 1.6, 0.1, True)
        arriving.append(_Part(now, pick, turn))
        if rng.random() < 0.2:
            go(_REJECT_BIN, rng.uniform(-1, 1), 1.2, 0.3, False)
            continue
        go(WELD, 0, 1.2, 0.7, True)
        welds_s.append(now - 0.5)
        place = rng.uniform(1.32, 1.5), OUTFEED_Y + rng.uniform(-0.06, 0.06), BELT_HEIGHT
        turn = rng.normal(0, 0.12)
        go(place, turn, 1.1, 0.15, False)
        leaving.append(_Part(now, place, turn))
    return Production(tuple(stops), tuple(arriving), tuple(leaving), tuple(welds_s))


def add_part(solids: Solids, place: Point, turn: float) -> None:
    """A pressed steel bracket. Its sheen depends on how it lies."""
    solids.move_to(place, turn)
    sheen = shaded(STEEL, 1.02 + 0.16 * math.sin(3 * turn))
    outline = [(-0.13, -0.08), (0.07, -0.08), (0.13, -0.02), (0.13, 0.08), (-0.13, 0.08)]
    solids.plate([(x, y, 0.02) for x, y in outline], sheen)
    solids.tube([(-0.12, 0.065, 0.03), (0.12, 0.065, 0.03)], 0.014, sheen, gloss=0.6)
    for x in (-0.07, 0.05):
        solids.tube([(x, -0.01, 0.01)], 0.02, IRON)


def _polar(tool: Point) -> Point:
    """Heading, reach and height. The heading is cut towards the door, where the arm never goes."""
    x, y = tool[0] - BASE[0], tool[1] - BASE[1]
    return math.atan2(x, -y) - math.pi / 2, math.hypot(x, y), tool[2]


def _build_arm(heading: float, reach: float, height: float, turn: float, holding: bool) -> Solids:
    shoulder: Point = (0.16, 0, _SHOULDER_HEIGHT)
    wrist: Point = (reach, 0, height + _WRIST_LENGTH)
    span = math.dist(shoulder, wrist)
    lift = math.atan2(wrist[2] - shoulder[2], reach - shoulder[0])
    lift += math.acos(min(1, span / (2 * _LINK)))
    x, z = shoulder[0] + _LINK * math.cos(lift), shoulder[2] + _LINK * math.sin(lift)
    elbow: Point = (x, 0, z)

    arm = Solids()
    arm.move_to((*BASE, 0), heading)
    arm.prism(ring(0.02, 0, 0.25, 12), 0.5, 0.66, shaded(_PAINT, 0.85))
    arm.block((-0.3, -0.08), (-0.08, 0.1), 0.66, 0.86, BLACK)
    arm.rod((-0.26, -0.19, 0.8), (0.14, -0.19, 0.86), 0.06, IRON)
    arm.rod((0.16, -0.14, 0.8), (0.16, 0.23, 0.8), 0.17, _PAINT)
    arm.rod((0.16, 0.23, 0.8), (0.16, 0.38, 0.8), 0.08, BLACK)
    arm.rod((0.12, 0.13, 0.9), (x, 0.13, z - 0.05), 0.115, _PAINT, taper=0.95)
    arm.rod((x, -0.1, z - 0.02), (x, 0.22, z - 0.02), 0.12, _PAINT)
    arm.rod((x, 0.22, z), (x, 0.25, z), 0.085, IRON)
    for side in (-0.06, 0.04):
        arm.rod((x - 0.3, side, z + 0.1), (x - 0.12, side, z + 0.05), 0.043, BLACK)
    stations = [between(elbow, wrist, share) for share in (-0.16, 0.25, 0.29, 0.86, 0.9)]
    arm.rod(stations[0], stations[1], 0.105, _PAINT, taper=0.8)
    arm.rod(stations[1], stations[2], 0.088, IRON)
    arm.rod(stations[2], stations[3], 0.075, _PAINT, taper=0.75)
    arm.rod(stations[3], stations[4], 0.062, BLACK)
    arm.tube([stations[4], wrist], 0.066, _PAINT, gloss=0.5)
    arm.rod((reach, -0.085, wrist[2]), (reach, 0.085, wrist[2]), 0.045, IRON)

    slack = 0.2 + 0.12 * (2 * _LINK - span)
    hangers = (-0.2, -0.05, 0.9), (x - 0.05, -0.1, z + 0.2), (reach, -0.06, wrist[2] + 0.05)
    for start, end in (hangers[:2], hangers[1:]):
        chord = [between(start, end, step / 9) for step in range(10)]
        bows = [slack * math.sin(math.pi * step / 9) for step in range(10)]
        dress = [(u, v - bow, w) for (u, v, w), bow in zip(chord, bows, strict=True)]
        arm.tube(dress, 0.024, BLACK, gloss=0.5)
        for clamp in dress[::3]:
            arm.tube([(clamp[0], clamp[1], max(clamp[2], chord[5][2]))], 0.028, IRON)

    tool = arm.locate((reach, 0, height))
    if holding:
        add_part(arm, tool, turn)
    arm.move_to(tool, turn)
    arm.tube([(0, 0, 0.3), (0, 0, 0.14)], 0.045, IRON)
    arm.block((-0.17, -0.03), (0.17, 0.03), 0.1, 0.14, STEEL)
    for end_x in (-0.15, 0.15):
        arm.tube([(end_x, -0.09, 0.12), (end_x, 0.09, 0.12)], 0.02, (50, 96, 160))
    return arm
