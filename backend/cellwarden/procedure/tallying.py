"""The figures of an evaluation, from each test cycle's label and verdict."""

from collections.abc import Sequence
from typing import Self

import pyarrow as pa
from pydantic import BaseModel

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.curves import Curve
from cellwarden.evaluation.headline import Figure, Headline, Tally
from cellwarden.evaluation.intervals import proportion
from cellwarden.items import OK

# A fault is placed well if it is placed this near to its mark.
NEAR_S = 1.0


class Outcome(BaseModel, frozen=True):
    """One row of the results."""

    item: int
    """The cycle's first frame."""
    name: str
    sha256: str
    """The frame that shows the fault, or else the end."""
    label: str
    fault_s: float | None
    seconds: float
    score: float
    unsafe: bool
    fault: str | None
    at_s: float | None
    alarm_s: float | None
    """When a live monitor would have raised the alarm."""
    ms: float
    judgement: str
    """As JSON."""

    @classmethod
    def all_of(cls, results: pa.Table) -> list[Self]:
        return [cls.model_validate(row) for row in results.to_pylist()]

    @property
    def right(self) -> bool:
        return self.unsafe == (self.label != OK)

    @property
    def off_s(self) -> float | None:
        """How far the fault was placed from its mark."""
        return None if self.at_s is None or self.fault_s is None else abs(self.at_s - self.fault_s)


def share(title: str, hits: Sequence[bool]) -> Figure:
    return Figure(title=title, unit="share").within(proportion(sum(hits), len(hits)))


def headline(results: pa.Table, rule: AlarmRule) -> Headline:
    outcomes = Outcome.all_of(results)
    correct = [cycle for cycle in outcomes if cycle.label == OK]
    faulty = [cycle for cycle in outcomes if cycle.label != OK]
    delays = [
        max(0.0, cycle.alarm_s - cycle.fault_s)
        for cycle in faulty
        if cycle.alarm_s is not None and cycle.fault_s is not None
    ]
    tally = Tally(
        events=len(faulty),
        events_caught=sum(cycle.unsafe for cycle in faulty),
        false_stops=sum(cycle.unsafe for cycle in correct),
        normal_s=sum(cycle.seconds for cycle in correct),
        slowest_alarm_s=max(delays, default=None),
    )
    scores = [[cycle.score for cycle in own] for own in (correct, faulty)]
    placed = [cycle.off_s <= NEAR_S + 1e-6 for cycle in faulty if cycle.off_s is not None]
    return Headline(
        figures=[
            share("Accuracy", [cycle.right for cycle in outcomes]),
            share("Precision", [cycle.right for cycle in outcomes if cycle.unsafe]),
            Figure(title="ROC-AUC", value=Curve.of(*scores).roc_auc if all(scores) else None),
            *tally.figures("faulty cycle"),
            share(f"Placed within {NEAR_S:g} s", placed),
        ],
        tally=tally,
    )
