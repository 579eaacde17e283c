"""From frames to events: intrusions, stretches of normal work, and what the alarm rule did."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from cellwarden.evaluation.alarm import LONGEST_STEP_S, AlarmRule
from cellwarden.evaluation.splits import grouped
from cellwarden.items import KO, OK, Item

# A step this many times a label's usual one is a break: what follows is another event.
_BREAK = 5


@dataclass(frozen=True)
class Stretch:
    """Consecutive frames of one recording with one label."""

    frames: list[Item]
    seconds: float | None
    """None where the frames have no times."""

    @property
    def label(self) -> str | None:
        return self.frames[0].label

    def __add__(self, later: "Stretch") -> "Stretch":
        seconds = None if self.seconds is None else self.seconds + (later.seconds or 0)
        return Stretch(self.frames + later.frames, seconds)


def stretches(items: Sequence[Item]) -> Iterator[Stretch]:
    for frames in grouped(items, lambda item: (item.recording, item.time_s is None)).values():
        # Where label folders each count from 1, their numbers are no shared clock.
        shared_clock = len({frame.position for frame in frames}) == len(frames)
        frames.sort(key=lambda f: ("" if shared_clock else f.label or "", f.position))
        # Each label has its own usual step, since a folder may hold every tenth frame, or all.
        usual = {k: _usual_step(own) for k, own in grouped(frames, lambda f: f.label).items()}
        found: list[Stretch] = []
        lying: dict[str | None, int] = {}
        for label, run in groupby(frames, lambda frame: frame.label):
            if label == OK:
                lying.clear()
            for at, stretch in enumerate(_unbroken(list(run), usual[label])):
                if label in lying and not at:
                    # An object that lay there while someone walked past is still the one object.
                    found[lying[label]] += stretch
                else:
                    found.append(stretch)
                    if label not in (OK, KO):
                        lying[label] = len(found) - 1
        yield from found


def _steps(frames: Sequence[Item]) -> NDArray[np.float64]:
    return np.diff([float(f.position) if f.time_s is None else f.time_s for f in frames])


def _usual_step(frames: Sequence[Item]) -> float:
    steps = _steps(frames)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def _unbroken(frames: list[Item], usual: float) -> Iterator[Stretch]:
    timed, steps = frames[0].time_s is not None, _steps(frames)
    breaks = np.flatnonzero(steps > max(_BREAK * usual, LONGEST_STEP_S if timed else 0)) + 1
    for start, end in pairwise([0, *breaks.tolist(), len(frames)]):
        # Sparse frames say nothing of the time between them.
        watched = np.minimum([*steps[start : end - 1], usual], LONGEST_STEP_S).sum()
        yield Stretch(frames[start:end], float(watched) if timed else None)


@dataclass(frozen=True)
class Outcome:
    """What the alarm rule did over one stretch, starting afresh at its first frame."""

    stretch: Stretch
    stops: list[Item]
    """The frames at which a stop began."""
    time_to_alarm_s: float | None
    """From the first frame to the first stop, with the rule's delay and the time to judge."""


def play(
    stretch: Stretch, rule: AlarmRule, scores: Mapping[int, float], ms: Mapping[int, float]
) -> Outcome:
    frames = stretch.frames
    unsafe = np.array([scores[frame.id] > rule.threshold for frame in frames])
    times = _clock(frames, rule)
    stopped = rule.stops(unsafe, times)
    if stretch.seconds is None and unsafe.all():
        # Loose stills may be too few for k of n, and nothing says that the event was that short.
        stopped[-1] = True
    begins = np.flatnonzero(np.diff(stopped.astype(int), prepend=0) > 0)
    delay = None
    if len(begins) and stretch.seconds is not None:
        first = begins[0]
        delay = float(times[first] - times[0]) + 1 / rule.fps + ms[frames[first].id] / 1000
    return Outcome(stretch, [frames[at] for at in begins], delay)


def _clock(frames: Sequence[Item], rule: AlarmRule) -> NDArray[np.float64]:
    return np.array([f.position / rule.fps if f.time_s is None else f.time_s for f in frames])
