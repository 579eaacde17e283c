"""The evidence against one cycle, gathered frame by frame from the past alone."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from cellwarden.inference.networks import Array
from cellwarden.procedure.alignment.routine import Routine
from cellwarden.procedure.alignment.warping import Costs, advance

# Moving frames over which a departure is averaged, and for which a place must stay strange.
# A hand on a path of its own is gone again sooner.
DEPARTING, LASTING = 6, 8
# Disorder is summed over this share of a cycle, about one step.
STEP_SHARE = 0.2
# A leap is held against this many frames before it and after it, so it is known that much late.
AROUND = 2
# The strangeness of a place that looks as it should.
CALM = 0.5


class Evidence(NamedTuple):
    disorder: float = 0.0
    """What it costs to take the frames in the right order, beyond taking each where it fits."""
    departure: float = 0.0
    """How far the frames lie from the phase that is due."""
    leap: float = 0.0
    """How much further the work goes between two frames than between those around them."""
    lasting: float = 0.0
    """How strange the strangest place has been for a while."""
    undone: float = 0.0
    """At the end: the cost of the states that were never reached."""
    end: float = 0.0
    """At the end: the strangest place, against how correct cycles end."""

    @classmethod
    def peak(cls, many: Iterable["Evidence"]) -> Self:
        return cls(*map(max, zip(*many, strict=True)))


class Stride(NamedTuple):
    """A frame that moved."""

    frame: int
    costs: list[Costs]
    """For each sequence, (states,)."""
    sequence: int
    state: int
    regret: float
    """The disorder of all frames so far."""
    strangeness: Array
    """(places,)"""

    @property
    def cost(self) -> float:
        return float(self.costs[self.sequence][self.state])


class Trace:
    """A pause adds nothing to the evidence, however long it is."""

    def __init__(self, routine: Routine, period_s: float) -> None:
        self.routine = routine
        self.times: list[float] = []
        self.evidence: list[Evidence] = []
        self.strides: list[Stride] = []
        self.window = max(DEPARTING, round(STEP_SHARE * len(routine.courses[0].means)))
        self._period_s = period_s
        self._totals: list[Costs | None] = [None] * len(routine.courses)
        self._speeds = [(0.0, 0.0)] * AROUND
        steps = np.linalg.norm(np.diff(routine.courses[0].means, axis=0), axis=1)
        # Speeds that are no leap whatever lies around them: in phase, and in the picture.
        self._slight = np.array([steps.sum() / max(1, len(steps)), routine.motion.still / 3]) + 1e-6
        self._opening = np.zeros(len(routine.centre), np.float32)
        self._moved = self._last = self._point = np.empty(0, np.float32)

    def see(self, frame: Array, time_s: float) -> Evidence:
        """`frame` is (places, depth)."""
        point, motion = self.routine.point(frame), self.routine.motion
        if self.times:
            # Where the recording itself skips, the work has had the time to go further.
            periods = max(1.0, (time_s - self.times[-1]) / self._period_s)
            onward = float(np.linalg.norm(point - self._point))
            self._speeds.append((onward / periods, motion.distance(frame, self._last) / periods))
        if not self.times or motion.distance(frame, self._moved) > motion.still:
            self._moved = frame
            self._stride(frame, point)
        self._last, self._point = frame, point
        self.times.append(time_s)
        strides = self.strides
        before = strides[-1 - self.window].regret if len(strides) > self.window else 0.0
        found = Evidence(
            strides[-1].regret - before,
            sum(stride.cost for stride in strides[-DEPARTING:]) / DEPARTING,
            self._leap(),
            float(self.lasting().max()),
        )
        self.evidence.append(found)
        return found

    def lasting(self, end: int | None = None) -> Array:
        """(places,) The least strangeness of each place in the strides before `end`."""
        latest = [stride.strangeness for stride in self.strides[:end][-LASTING:]]
        return np.min(latest, 0) * (len(latest) == LASTING)

    def ending(self) -> tuple[int, float, Array]:
        """Were the cycle to end here: its sequence, what is undone, each place's strangeness."""
        ends = [np.inf if totals is None else totals[-1] for totals in self._totals]
        sequence = int(np.argmin(ends))
        last = len(self.routine.courses[sequence].means) - 1
        strangeness = self.routine.looks[sequence].strangeness(self._last, last)
        undone = float(ends[sequence]) - self.strides[-1].regret
        return sequence, undone, strangeness - self._opening

    def closed(self) -> list[Evidence]:
        """The evidence at each frame, with that of the end in the last."""
        _, undone, strangeness = self.ending()
        last = self.evidence[-1]._replace(undone=undone, end=float(strangeness.max()))
        return [*self.evidence[:-1], last]

    def _stride(self, frame: Array, point: Array) -> None:
        costs = [course.costs(point[None])[0] for course in self.routine.courses]
        best = min(own.min() for own in costs)
        totals = [advance(was, own - best) for was, own in zip(self._totals, costs, strict=True)]
        self._totals = list(totals)
        sequence = int(np.argmin([own.min() for own in totals]))
        state = int(totals[sequence].argmin())
        strangeness = self.routine.looks[sequence].strangeness(frame, state)
        # What is out of place before the work begins, such as a moved box, is no fault of the work.
        if not self.strides:
            self._opening = np.maximum(strangeness - CALM, 0)
        strangeness -= self._opening
        regret = float(totals[sequence][state])
        self.strides.append(Stride(len(self.times), costs, sequence, state, regret, strangeness))

    def _leap(self) -> float:
        near = self._speeds[-2 * AROUND - 1 :]
        if len(near) <= 2 * AROUND:
            return 0.0
        speed = near.pop(AROUND)
        # It takes both: a flicker moves only the picture, and the phase alone is unsteady.
        return float(np.sqrt(np.prod(speed / (np.max(near, 0) + self._slight))))
