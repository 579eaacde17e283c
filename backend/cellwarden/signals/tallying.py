"""The figures of an evaluation, from each test row's label and verdict."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from cellwarden.evaluation import intervals
from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.curves import Curve
from cellwarden.evaluation.headline import Figure, Headline, Tally
from cellwarden.items import OK
from cellwarden.signals.alerts import alerts, raised
from cellwarden.signals.clock import pace
from cellwarden.signals.recording import runs


class Outcome(BaseModel, frozen=True):
    """What a run made of one recording. The first four count rows."""

    item: int
    caught: int
    missed: int
    false_alarms: int
    passed: int
    faults: int
    events: int
    events_caught: int
    delays_s: list[float]
    """From the start of each caught event to its alert, where there is a clock."""
    false_alerts: int
    normal_s: float


def _is_normal(results: pa.Table) -> Any:
    return np.asarray(results["label"].to_numpy() == OK)


def outcomes(results: pa.Table, rule: AlarmRule) -> Iterator[Outcome]:
    items = results["item"].to_numpy()
    for first, last in runs(items):
        rows = results[first:last]
        labels, normal = rows["label"].to_numpy(), _is_normal(rows)
        unsafe, faulty = rows["unsafe"].to_numpy(), rows["fault"].to_numpy()
        times, held = rows["time_s"].to_numpy(), raised(unsafe, faulty, rule)
        rate, _ = pace([times])
        events = [(start, end) for start, end in runs(labels) if not normal[start]]
        # An alert that was on before the event began did not tell of it, unless the event fed it.
        told = held & unsafe
        waits = [int(told[start:end].argmax()) for start, end in events if told[start:end].any()]
        judging_s = rows["ms"][0].as_py() / 1000
        yield Outcome(
            item=int(items[first]),
            caught=int((unsafe & ~normal).sum()),
            missed=int((~unsafe & ~normal).sum()),
            false_alarms=int((unsafe & normal).sum()),
            passed=int((~unsafe & normal).sum()),
            faults=int(faulty.sum()),
            events=len(events),
            events_caught=len(waits),
            delays_s=[(wait + 1) / rate + judging_s for wait in waits] if rate else [],
            false_alerts=sum(bool(normal[at] and not faulty[at]) for at, _ in alerts(held, rule)),
            normal_s=normal.sum() / rate if rate else 0.0,
        )


def tally(found: Sequence[Outcome]) -> Tally:
    return Tally(
        events=sum(each.events for each in found),
        events_caught=sum(each.events_caught for each in found),
        false_stops=sum(each.false_alerts for each in found),
        normal_s=sum(each.normal_s for each in found),
        slowest_alarm_s=max((delay for each in found for delay in each.delays_s), default=None),
    )


def headline(results: pa.Table, rule: AlarmRule) -> Headline:
    found = list(outcomes(results, rule))
    scores, normal = results["score"].to_numpy(), _is_normal(results)
    both = normal.any() and not normal.all()
    caught, false_alarms = sum(o.caught for o in found), sum(o.false_alarms for o in found)
    unusual = int((~normal).sum())
    counts = tally(found)
    delay = intervals.median([delay for each in found for delay in each.delays_s])
    # Neighbouring rows are near copies, so shares of rows get no interval.
    return Headline(
        figures=[
            Figure(
                title="ROC-AUC",
                value=Curve.of(scores[normal], scores[~normal]).roc_auc if both else None,
            ),
            Figure(
                title="Unusual rows detected",
                value=caught / unusual if unusual else None,
                unit="share",
            ),
            Figure(
                title="Normal rows flagged",
                value=false_alarms / int(normal.sum()) if normal.any() else None,
                unit="share",
                lower_is_better=True,
            ),
            *counts.figures("event"),
            Figure(title="Time to alert", unit="seconds", lower_is_better=True).within(delay),
            Figure(
                title="F1", value=2 * caught / (caught + false_alarms + unusual) if both else None
            ),
        ],
        tally=counts,
    )
