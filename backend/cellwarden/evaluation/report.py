"""The figures of one run on one test split, and what they do and do not show."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel

from cellwarden.evaluation import intervals
from cellwarden.evaluation.alarm import HOUR_S, AlarmRule
from cellwarden.evaluation.curves import Curve
from cellwarden.evaluation.events import Outcome, play, stretches
from cellwarden.evaluation.headline import BaseReport
from cellwarden.evaluation.intervals import Estimate
from cellwarden.items import OK, Item
from cellwarden.prose import counted, duration, percent

MISS_RATE_LIMIT = 0.01


class Detection(BaseModel, frozen=True):
    """On the unsafe frames of one category, or of all, against the Ok frames."""

    frames: int
    frames_caught: int
    recall: float | None
    pr_auc: float | None
    roc_auc: float | None
    intrusions: int
    intrusions_caught: int
    miss_rate: Estimate | None
    """Misses per intrusion."""
    time_to_alarm_s: Estimate | None
    """The median over the intrusions that were caught."""
    slowest_alarm_s: float | None


class NormalWork(BaseModel, frozen=True):
    frames: int
    false_alarms: int
    false_alarm_rate: float | None
    false_stops: int
    seconds: float
    """Of the frames that have times."""
    false_stops_per_hour: Estimate | None


class Pasted(BaseModel, frozen=True):
    """An estimate from generated figures pasted into Ok frames. It is no evidence of safety."""

    kind: str
    size: float
    """As a share of the frame's height."""
    frames: int
    frames_caught: int
    recall: Estimate | None


class Claim(BaseModel, frozen=True):
    claim: str
    status: Literal["shown", "not met", "not enough evidence"]
    needs: str = ""


class Report(BaseReport, frozen=True):
    rule: AlarmRule
    overall: Detection
    categories: dict[str, Detection]
    normal: NormalWork
    pasted: list[Pasted]
    claims: list[Claim]

    def rows(self) -> list[dict[str, str]]:
        from cellwarden.evaluation.tables import by_category

        return by_category(self)

    def findings(self) -> list[str]:
        from cellwarden.evaluation.tables import findings

        return findings(self)


def summarise(found: Detection, normal: NormalWork) -> str:
    caught = (
        f"Caught {found.intrusions_caught:,} of {counted(found.intrusions, 'intrusion')}"
        if found.intrusions
        else "The miss rate is unknown, as the test holds no intrusion"
    )
    stops = counted(normal.false_stops, "false stop")
    if not normal.frames:
        return f"{caught}; false stops are unknown, as the test holds no Ok frame."
    if normal.false_stops_per_hour:
        return f"{caught}; {stops} in {duration(normal.seconds)}."
    return f"{caught}; {stops} in {counted(normal.frames, 'Ok frame')}."


def outcomes(
    frames: Sequence[Item], rule: AlarmRule, scores: Mapping[int, float], ms: Mapping[int, float]
) -> list[Outcome]:
    return [play(stretch, rule, scores, ms) for stretch in stretches(frames)]


def measure(
    played: Sequence[Outcome], rule: AlarmRule, scores: Mapping[int, float]
) -> tuple[Detection, dict[str, Detection], NormalWork]:
    """Overall, by category, and on normal work."""

    def scores_of(part: Sequence[Outcome]) -> list[float]:
        return [scores[frame.id] for outcome in part for frame in outcome.stretch.frames]

    calm = [outcome for outcome in played if outcome.stretch.label == OK]
    normal = scores_of(calm)

    def detection(intrusions: Sequence[Outcome]) -> Detection:
        unsafe = scores_of(intrusions)
        flagged = int(np.sum(np.array(unsafe) > rule.threshold))
        curve = Curve.of(normal, unsafe) if normal and unsafe else None
        caught = sum(bool(outcome.stops) for outcome in intrusions)
        delays = [o.time_to_alarm_s for o in intrusions if o.time_to_alarm_s is not None]
        return Detection(
            frames=len(unsafe),
            frames_caught=flagged,
            recall=flagged / len(unsafe) if unsafe else None,
            pr_auc=curve.pr_auc if curve else None,
            roc_auc=curve.roc_auc if curve else None,
            intrusions=len(intrusions),
            intrusions_caught=caught,
            miss_rate=intervals.proportion(len(intrusions) - caught, len(intrusions)),
            time_to_alarm_s=intervals.median(delays),
            slowest_alarm_s=max(delays, default=None),
        )

    events = [outcome for outcome in played if outcome.stretch.label != OK]
    labels = sorted({outcome.stretch.label or "" for outcome in events})
    false_alarms = int(np.sum(np.array(normal) > rule.threshold))
    false_stops = sum(len(outcome.stops) for outcome in calm)
    seconds = sum(outcome.stretch.seconds or 0.0 for outcome in calm)
    return (
        detection(events),
        {name: detection([o for o in events if o.stretch.label == name]) for name in labels},
        NormalWork(
            frames=len(normal),
            false_alarms=false_alarms,
            false_alarm_rate=false_alarms / len(normal) if normal else None,
            false_stops=false_stops,
            seconds=seconds,
            # Stops among stills with no times still count, so a mixed test errs on the high side.
            false_stops_per_hour=intervals.rate(false_stops, seconds / HOUR_S),
        ),
    )


def weigh(overall: Detection, normal: NormalWork, stops_per_hour: float) -> list[Claim]:
    """Whether the test shows the two rates that matter and, if not, what more would."""
    misses = overall.intrusions - overall.intrusions_caught
    more = intervals.trials_needed(misses, MISS_RATE_LIMIT) - overall.intrusions
    more_s = intervals.exposure_needed(normal.false_stops, stops_per_hour) * HOUR_S - normal.seconds
    untimed = ", as video or as stills with a known rate" if not normal.seconds else ""
    return [
        _claim(
            f"Misses under {percent(MISS_RATE_LIMIT)} of intrusions",
            overall.miss_rate,
            MISS_RATE_LIMIT,
            f"{counted(more, 'more independent intrusion')} with no miss" if more > 0 else "",
        ),
        _claim(
            f"False stops under {stops_per_hour:g} an hour",
            normal.false_stops_per_hour,
            stops_per_hour,
            f"{duration(more_s)} more of normal work with no stop{untimed}" if more_s > 0 else "",
        ),
    ]


def _claim(claim: str, measured: Estimate | None, limit: float, needs: str) -> Claim:
    if measured and (measured.low or 0) > limit:
        return Claim(claim=claim, status="not met")
    return Claim(claim=claim, status="not enough evidence" if needs else "shown", needs=needs)
