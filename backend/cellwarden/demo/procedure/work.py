"""What happens in one simulated cycle: where the hand and each part are, at any moment."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cellwarden.items import OK
from cellwarden.procedure.faults import EXCHANGED, MISSING, UNFINISHED, UNFIXED

Point = NDArray[np.float64]


@dataclass(frozen=True)
class Part:
    """Places and sizes are in pixels of a 320×240 picture."""

    name: str
    tray: tuple[int, int]
    place: tuple[int, int]
    size: tuple[int, int]
    colour: tuple[int, int, int]


PARTS = (
    Part("left holder", (62, 74), (143, 100), (22, 20), (214, 122, 40)),
    Part("right holder", (258, 74), (177, 100), (22, 20), (214, 122, 40)),
    Part("left seat", (62, 128), (143, 100), (15, 15), (48, 50, 58)),
    Part("right seat", (258, 128), (177, 100), (15, 15), (48, 50, 58)),
    Part("back seat", (160, 30), (160, 134), (44, 13), (60, 64, 92)),
)
# Both holders and then both seats, or each holder with its seat.
SEQUENCES = ((0, 1, 2, 3, 4), (0, 2, 1, 3, 4))
HOME = (168, 226)
# Seconds at the usual pace, to reach a part, take it, carry it and fit it: 15 s a cycle.
REACH_S, TAKE_S, CARRY_S, FIT_S, REST_S = 0.8, 0.35, 0.8, 0.7, 0.45


@dataclass(frozen=True)
class Move:
    """The hand goes from `start` to `end` on a bow, perhaps with a part."""

    seconds: float
    start: Point
    end: Point
    bow: Point
    holds: int | None = None

    def hand(self, share: float) -> Point:
        # The minimum-jerk profile of human reaching.
        along = share**3 * (10 - 15 * share + 6 * share**2)
        return self.start + (self.end - self.start) * along + self.bow * 4 * along * (1 - along)


@dataclass(frozen=True)
class Work:
    label: str
    moves: tuple[Move, ...]
    trays: NDArray[np.float64]
    """(parts, 3) x, y and angle in degrees of each part before it is taken."""
    places: NDArray[np.float64]
    """(parts, 3) The same, once it is let go."""
    steps: tuple[tuple[str, float], ...]
    """Each part's name, and when the hand sets out for it."""
    fault_s: float | None
    """When a wrong part is touched, a loose one is let go, or the video ends too soon."""

    @property
    def seconds(self) -> float:
        return sum(move.seconds for move in self.moves)

    def at(self, time_s: float) -> tuple[Point, list[tuple[Part, NDArray[np.float64]]]]:
        """The hand, and the parts with their poses from the lowest up."""
        poses = dict(enumerate(self.trays))
        for move in self.moves:
            hand = move.hand(min(1.0, time_s / move.seconds))
            time_s -= move.seconds
            if move.holds is not None:
                del poses[move.holds]
                poses[move.holds] = np.append(hand, 0) if time_s < 0 else self.places[move.holds]
            if time_s < 0:
                break
        return hand, [(PARTS[part], pose) for part, pose in poses.items()]


def plan(
    rng: np.random.Generator, label: str, sequence: int, pace: float = 1.0, pause_s: float = 0.0
) -> Work:
    """One cycle of `SEQUENCES[sequence]`, done right or with the fault `label`."""
    order = _order(rng, label, SEQUENCES[sequence])
    wrong = next(
        (n for n in range(len(order)) if not any(order[: n + 1] == s[: n + 1] for s in SEQUENCES)),
        None,
    )
    trays = np.array([(*part.tray, 0) for part in PARTS]) + rng.normal(0, (3, 3, 12), (5, 3))
    places = np.array([(*part.place, 0) for part in PARTS]) + rng.normal(0, (0.5, 0.5, 1.5), (5, 3))
    fitted = places[:, :2].copy()
    # A holder is hidden by its seat, so only a seat can be seen to come loose.
    loose = int(rng.integers(2, 5)) if label == UNFIXED else None
    if loose is not None:
        way = rng.uniform(0, 2 * np.pi)
        places[loose] += 10 * np.cos(way), 10 * np.sin(way), rng.choice([-1, 1]) * 35

    moves: list[Move] = []

    def go(end: Point, seconds: float, holds: int | None = None) -> float:
        start = moves[-1].end if moves else end
        bow = rng.normal(0, 1 + 0.09 * np.linalg.norm(end - start), 2)
        moves.append(Move(seconds * rng.lognormal(0, 0.15) / pace, start, end, bow, holds))
        return sum(move.seconds for move in moves)

    steps, fault_s, paused = [], None, rng.integers(len(order))
    now = go(HOME + rng.normal(0, (9, 3)), REST_S)
    for number, part in enumerate(order):
        steps.append((PARTS[part].name, now))
        touched = go(trays[part, :2], REACH_S)
        go(trays[part, :2], TAKE_S)
        go(fitted[part], CARRY_S, part)
        now = go(fitted[part], FIT_S, part)
        fault_s = touched if number == wrong else now if part == loose else fault_s
        if number == paused and pause_s:
            now = go(fitted[part], pause_s * pace)
    go(HOME + rng.normal(0, (9, 3)), REACH_S)
    end = go(moves[-1].end, REST_S)
    fault_s = end if label == UNFINISHED else fault_s
    return Work(label, tuple(moves), trays, places, tuple(steps), fault_s)


def _order(rng: np.random.Generator, label: str, right: tuple[int, ...]) -> tuple[int, ...]:
    if label in (OK, UNFIXED):
        return right
    at = int(rng.integers(len(right) - 1))
    if label == UNFINISHED:
        return right[: max(3, at + 1)]
    if label == MISSING:
        return right[:at] + right[at + 1 :]
    assert label == EXCHANGED
    order = (*right[:at], right[at + 1], right[at], *right[at + 2 :])
    return _order(rng, label, right) if order in SEQUENCES else order
