"""From frames to events: intrusions, stretches of normal work, and what the alarm rule did."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cellwarden.evaluation.alarm import LONGEST_STEP_S, AlarmRule
from cellwarden.evaluation.splits import grouped
from cellwarden.items import Item

# A step this many times a recording's usual one is a break: what follows is another event.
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


def stretches(items: Sequence[Item]) -> Iterator[Stretch]:
    for (_, timed), frames in grouped(items, lambda i: (i.recording, i.time_s is not None)).items():
        # Where label folders each count from 1, their numbers are no shared clock.
        shared_clock = len({frame.position for frame in frames}) == len(frames)
        frames.sort(key=lambda f: ("" if shared_clock else f.label or "", f.position))
        steps = np.diff([frame.time_s if timed else frame.position for frame in frames])
        usual = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
        longest = max(_BREAK * usual, LONGEST_STEP_S if timed else 0)
        start = 0
        for end in range(1, len(frames) + 1):
            if (
                end == len(frames)
                or frames[end].label != frames[start].label
                or steps[end - 1] > longest
            ):
                # Sparse frames say nothing of the time between them.
                watched = np.minimum([*steps[start : end - 1], usual], LONGEST_STEP_S).sum()
                yield Stretch(frames[start:end], float(watched) if timed else None)
                start = end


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
