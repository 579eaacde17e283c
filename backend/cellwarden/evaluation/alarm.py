"""From scores to stops: a threshold and a k-of-n rule, calibrated together."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from cellwarden.errors import InputError
from cellwarden.evaluation.thresholds import TAIL_SHARE, Tail
from cellwarden.items import Item
from cellwarden.models import HeldOut

HOUR_S = 3600.0
# A longer pause between two frames is a break in the footage, not time that was watched.
LONGEST_STEP_S = 2.0


class AlarmSettings(BaseModel):
    """What the line can bear."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    false_alarm_rate: float = Field(
        default=0.01,
        gt=0,
        le=0.2,
        title="False alarms per frame",
        description="The largest share of Ok frames that may be called unsafe.",
    )
    false_stops_per_hour: float = Field(
        default=1.0,
        gt=0,
        title="False stops per hour",
        description="How often normal work may stop the line. Fewer needs a higher threshold.",
    )
    longest_delay_s: float = Field(
        default=0.3,
        gt=0,
        le=60,
        title="Longest delay (s)",
        description="How long the rule may wait for more unsafe frames before it stops the line.",
    )
    fps: float = Field(
        default=30.0,
        gt=0,
        le=1000,
        title="Camera rate (frames a second)",
        description="The rate at which k of n is counted, also assumed for stills with no times.",
    )


class AlarmRule(BaseModel):
    """A frame is unsafe above `threshold`; k unsafe frames among the last n stop the line."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    threshold: float
    k: int = Field(default=1, ge=1)
    n: int = Field(default=1, ge=1)
    fps: float = Field(default=1.0, gt=0)
    """The rate at which k of n is counted."""
    delay_s: float = 0.0
    """From the start of an intrusion that every frame shows, to the stop."""
    false_alarm_rate: float = 0.0
    """Per frame, estimated from the tail of the held-out scores."""
    false_stops_per_hour: float = 0.0
    """Estimated from that tail and from how long high scores last: not a count. With little
    footage it can be above the rate that was asked for."""
    held_out_frames: int = 0
    held_out_s: float = 0.0
    """The length of the footage behind the estimates."""
    held_out_stops: int = 0
    """The stops that this rule makes on that footage."""
    supported_stops_per_hour: float | None = None
    """What that count alone shows: a one-sided 95% upper bound."""
    needed_s: float | None = None
    """The footage without a stop that would show the rate asked for, at 95%."""

    def stops(
        self, unsafe: NDArray[np.bool_], times: NDArray[np.float64] | None = None
    ) -> NDArray[np.bool_]:
        """(frames,) Whether the rule holds at each of one recording's frames, from earlier ones.

        With `times` (rising, in seconds), a frame counts for the time since the one before it, so
        the delay is the same at any rate, and a lone unsafe frame after a long silence is a stop.
        """
        ticks = np.arange(len(unsafe)) if times is None else np.asarray(times) * self.fps
        weights = np.diff(ticks, prepend=ticks[:1] - 1) * np.asarray(unsafe, dtype=bool)
        total = np.concatenate([[0.0], np.cumsum(weights)])
        # Half a frame of slack either way absorbs the jitter of real time stamps.
        oldest = np.searchsorted(ticks, ticks - self.n + 0.5)
        return total[1:] - total[oldest] >= self.k - 0.5


def calibrate(held_out: HeldOut, settings: AlarmSettings, ceiling: float = math.inf) -> AlarmRule:
    """The lowest threshold, and for it the shortest delay, that keep the rates asked for.

    The threshold never passes `ceiling`. The rule then states the rates that this costs.
    """
    scores = np.asarray(held_out.scores, dtype=np.float64)
    groups = [group for group in (scores, np.asarray(held_out.disturbed)) if len(group)]
    if len(scores) < 2 or not all(np.isfinite(group).all() for group in groups):
        raise InputError("The threshold needs finite scores of at least 2 held-out Ok frames.")
    recordings = list(_recordings(held_out.frames, scores, settings.fps))
    persistence = _persistence(recordings, float(np.quantile(scores, 1 - TAIL_SHARE)), settings.fps)

    def stops_per_hour(rate: float, k: int) -> float:
        """False frames come in bursts of geometric length; one of k frames or more is a stop."""
        return HOUR_S * settings.fps * rate * (1 - persistence) * persistence ** (k - 1)

    longest = max(1, math.floor(settings.longest_delay_s * settings.fps + 1e-9))
    allowed, asked = settings.false_stops_per_hour, settings.false_alarm_rate
    needed = allowed / max(stops_per_hour(1.0, longest), 1e-12)
    # A higher threshold costs detections, so it rises only as far as the footage can show a gain:
    # to one false frame among those held out. Beyond that, the rule states the rate it expects.
    rate = min(asked, max(needed, 1 / len(scores)))
    tail = Tail.fit(scores)
    threshold = max(tail.threshold(rate), *(Tail.fit(group).threshold(asked) for group in groups))
    if threshold > ceiling:
        threshold, rate = ceiling, max(rate, float((scores > ceiling).mean()))
    k = next((k for k in range(1, longest) if stops_per_hour(rate, k) <= allowed), longest)
    rule = AlarmRule(
        threshold=threshold,
        k=k,
        # An intruder who is missed in a third of the frames still stops the line.
        n=k + k // 2,
        fps=settings.fps,
        delay_s=k / settings.fps,
        false_alarm_rate=rate,
        false_stops_per_hour=stops_per_hour(rate, k),
    )
    return _with_evidence(rule, recordings, allowed)


Recording = tuple[NDArray[np.float64], NDArray[np.float64]]
"""Times in seconds, and scores."""


def _recordings(
    frames: Sequence[Item], scores: NDArray[np.float64], fps: float
) -> Iterator[Recording]:
    for _, group in groupby(zip(frames, scores, strict=True), lambda pair: pair[0].recording):
        rows = [(f.position / fps if f.time_s is None else f.time_s, score) for f, score in group]
        times, values = np.array(sorted(rows)).T
        yield times, values


def _persistence(recordings: Sequence[Recording], level: float, fps: float) -> float:
    """The chance that a high score is still high one camera frame later."""
    watched, ended = 0.0, 0
    for times, scores in recordings:
        steps, high = np.diff(times), scores > level
        counts = high[:-1] & (steps <= LONGEST_STEP_S)
        watched += float(steps[counts].sum()) * fps
        ended += int((counts & ~high[1:]).sum())
    # Laplace's rule keeps the estimate off 0 and 1 when there is little to count.
    return 1 - (ended + 1) / (max(watched, ended) + 2)


def _with_evidence(rule: AlarmRule, recordings: Sequence[Recording], allowed: float) -> AlarmRule:
    # scipy takes a while to import, and scoring needs only the rule.
    from cellwarden.evaluation.intervals import exposure_needed

    seconds, count = 0.0, 0
    for times, scores in recordings:
        steps = np.diff(times)
        seconds += float(steps[steps <= LONGEST_STEP_S].sum()) + 1 / rule.fps
        stopped = rule.stops(scores > rule.threshold, times)
        count += int((np.diff(stopped.astype(int), prepend=0) > 0).sum())
    evidence = {
        "held_out_frames": sum(len(times) for times, _ in recordings),
        "held_out_s": seconds,
        "held_out_stops": count,
        "supported_stops_per_hour": exposure_needed(count, seconds / HOUR_S),
        "needed_s": exposure_needed(0, allowed) * HOUR_S,
    }
    return rule.model_copy(update=evidence)
