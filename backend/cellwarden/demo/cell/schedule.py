"""Which recordings there are, and who or what turns up in each."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from cellwarden.demo.cell.exposure import pick_day
from cellwarden.demo.cell.objects import BUILDERS
from cellwarden.demo.cell.recording import Recording
from cellwarden.demo.cell.robot import BELT_HEIGHT, BELT_SPEED, INFEED_Y, OUTFEED_Y
from cellwarden.demo.cell.solids import Point
from cellwarden.demo.cell.visits import Placement, Visit, Walk
from cellwarden.demo.cell.workers import ROUTES, dress, pass_by, reach_in, walk_in
from cellwarden.items import SUPPLEMENTARY, TEST, TRAIN, VAL

FPS = 3.0
# Entries that are not a route's number.
_ARM, _LEG = -1, -2
_PLACED_FRAMES, _CLEAR_FRAMES = 6, 5

# Open floor with room for a chair, as the corners of rectangles.
_OPEN_FLOOR = (
    ((-2.92, -0.35), (-2.85, 0.3)),
    ((-1.7, 1.15), (-0.4, 1.25)),
    ((-0.3, 0.85), (0.65, 1.3)),
    ((1.7, -0.05), (2.6, 0.05)),
    ((1.3, 1.44), (2.7, 1.47)),
    ((-1.9, -0.4), (-1.2, -0.35)),
)
# Under the arm's sweep, and under the cable tray as the camera sees it.
_SCREENED_FLOOR = (((0.7, -0.75), (0.85, -0.2)), ((-2.67, -0.3), (-2.61, 0.4)))
_PORTABLE = ("box", "brush", "drill", "wire")


def recordings(seed: int = 0) -> list[Recording]:
    """About 1,700 frames. Another seed gives other days and events in the same cell."""
    rng = np.random.default_rng(seed)
    made: list[Recording] = []

    def record(split: str, kind: str, level: float, length: int, visits: Sequence[Visit]) -> None:
        name = f"day{len(made) + 1:02}-{kind}"
        day = pick_day(rng, level * rng.uniform(0.97, 1.03), length / FPS)
        everyone = (*_bystanders(length, rng), *visits)
        made.append(Recording(name, split, FPS, length, int(rng.integers(2**31)), day, everyone))

    routes = rng.permutation(len(ROUTES)).tolist()
    for level in (1.0, 0.76, 1.12, 0.9, 0.83):
        record(TRAIN, "production", level, 62, ())
    for level, entries in ((1.05, [*routes[:4], _ARM]), (0.82, [*routes[4:], _LEG])):
        record(TRAIN, "walk-ins", level, *_entries(entries, rng))
    record(VAL, "production", 0.86, 70, ())
    record(VAL, "walk-ins", 1.03, *_entries([routes[0], _ARM, routes[5]], rng))
    for level in (0.8, 1.07):
        record(SUPPLEMENTARY, "production", level, 50, ())
    record(TEST, "production", 0.95, 50, ())
    for level, entries in (
        (1.08, [0, _ARM, 1, 2]),
        (0.78, [3, 4, _LEG]),
        (0.92, [5, 6, _ARM, 7]),
    ):
        record(TEST, "walk-ins", level, *_entries(entries, rng))
    for round_, level in enumerate((1.0, 0.8, 1.1, 0.88, 0.95, 1.04)):
        record(TEST, "objects", level, *_placements(round_, rng))
    return made


def _bystanders(length: int, rng: Generator) -> list[Walk]:
    walks, start = [], int(rng.integers(-15, 30))
    while start < length:
        walks.append(Walk(start, dress(rng), tuple(pass_by(FPS, rng))))
        start = walks[-1].frames.stop + int(rng.integers(15, 60))
    return walks


def _entries(entries: list[int], rng: Generator) -> tuple[int, list[Walk]]:
    walks, start = [], _CLEAR_FRAMES
    for entry in entries:
        limb = entry in (_ARM, _LEG)
        poses = reach_in(entry == _LEG, FPS, rng) if limb else walk_in(entry, FPS, rng)
        walks.append(Walk(start, dress(rng), tuple(poses)))
        start = walks[-1].frames.stop + int(rng.integers(3, 7))
    return start, walks


def _placements(round_: int, rng: Generator) -> tuple[int, list[Placement]]:
    """Every type once. In five rounds each is once faint, once screened and, if small, carried."""
    placements, start = [], _CLEAR_FRAMES
    for index in rng.permutation(len(BUILDERS)).tolist():
        label = list(BUILDERS)[index]
        faint, screened, carried = ((round_ + index) % 5 == case for case in range(3))
        areas = _SCREENED_FLOOR if screened else _OPEN_FLOOR
        x, y = rng.uniform(*areas[(round_ + 2 * index) % len(areas)]).tolist()
        place: Point = (x, y, 0)
        heading, drift = rng.uniform(0, math.tau), 0.0
        if carried and label in _PORTABLE:
            x, y = (-1.9, INFEED_Y) if rng.random() < 0.5 else (1.6, OUTFEED_Y)
            place = (x + rng.uniform(0, 0.3), y, BELT_HEIGHT + 0.02)
            heading, drift = rng.normal(0, 0.35), BELT_SPEED / FPS
        frames = range(start, start + _PLACED_FRAMES)
        seed = int(rng.integers(2**31))
        placements.append(Placement(frames, label, place, heading, faint, seed, drift))
        start = frames.stop + _CLEAR_FRAMES
    return start, placements
