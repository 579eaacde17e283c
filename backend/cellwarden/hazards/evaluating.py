"""How well a run rates hazards that it has not seen, beside always giving the commonest index."""

import statistics
import time
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa

from cellwarden.evaluation.headline import BaseReport
from cellwarden.hazards.estimate import DISAGREEMENT
from cellwarden.hazards.examples import ENOUGH, Example, examples_of
from cellwarden.hazards.metrics import Agreement, confusion, coverage_curve
from cellwarden.hazards.rater import Rater
from cellwarden.hazards.register import list_hazards
from cellwarden.hazards.validating import Trial, cross_validate, try_on
from cellwarden.items import TEST
from cellwarden.parts import Assessed, about
from cellwarden.progress import Progress
from cellwarden.prose import counted, percent
from cellwarden.scoring import Monitor
from cellwarden.workspace.datasets import Dataset

_TIMED = 9


class Report(BaseReport, frozen=True):
    protocol: Literal["five-fold cross-validation", "test split"]
    events: int
    overall: Agreement
    majority: Agreement
    """Of always giving the commonest index."""
    kept: Agreement | None
    """Of the estimates that were not sent to an assessor."""
    referred: Agreement | None
    by_machine: dict[str, Agreement]
    confusion: list[list[int]]
    """A row for each true index, and a column for each estimated one."""
    coverage: list[tuple[float, float]]
    """The share of estimates kept, the most trusted first, and their accuracy."""

    def rows(self) -> list[dict[str, str]]:
        columns = {
            "All estimates": self.overall,
            "Majority class": self.majority,
            "No assessor asked": self.kept,
            "Sent to an assessor": self.referred,
        }
        shown = {name: agreement.shown() for name, agreement in columns.items() if agreement}
        return [
            {"Figure": figure} | {name: column[figure] for name, column in shown.items()}
            for figure in self.overall.shown()
        ]

    def findings(self) -> list[str]:
        said = [f"{figure.title}: {figure}." for figure in self.headline.figures[:2]]
        return [*said, *self.cautions()]

    def cautions(self) -> list[str]:
        few = f"Not enough evidence: {self.events} different hazards. Rate about {ENOUGH} or more."
        return [few] * (self.events < ENOUGH) + super().findings()


def assess(monitor: Monitor, dataset: Dataset, progress: Progress) -> Assessed:
    """On the test split where the user brought one; else by cross-validation of the register."""
    model: Rater = monitor.model
    hazards = list_hazards(monitor.workspace, dataset)
    examples, learned = examples_of(hazards.values()), {e.key for e in model.precedents.examples}
    test = [e for e in examples if hazards[e.key].split == TEST and e.key not in learned]
    if test:
        progress.step("Estimating")
        trials = try_on(model, test)
    else:
        settings = model.Settings.model_validate(monitor.run.record.settings)
        trials = cross_validate(model, examples, settings, progress)
    seen = {example.event for example in examples if example.key in learned}
    leaks = [
        f"{e.key} is in the test, and the run learned a wording of it."
        for e in test
        if e.event in seen
    ]

    results = _results(trials)
    truth, estimates, commonest, referred, machines = (
        results[name].to_numpy()
        for name in ("true_index", "risk_index", "majority", "needs_assessor", "machine")
    )

    def among(which: np.ndarray) -> Agreement | None:
        return Agreement.of(truth[which], estimates[which]) if which.any() else None

    overall, baseline = Agreement.of(truth, estimates), Agreement.of(truth, commonest)
    # Whatever has a reason to go to an assessor comes last, so the curve passes through the rule.
    trust = [
        t.estimate.confidence - {"": 0, DISAGREEMENT: 1}.get(t.estimate.reason, 2) for t in trials
    ]
    report = Report(
        **about(monitor.run, dataset),
        summary=_summary(overall, baseline, bool(test)),
        leaks=leaks,
        ms=_time(model, [trial.example for trial in trials[:_TIMED]]),
        protocol="test split" if test else "five-fold cross-validation",
        events=len({trial.example.event for trial in trials}),
        overall=overall,
        majority=baseline,
        kept=among(~referred),
        referred=among(referred),
        by_machine={m: own for m in sorted(set(machines)) if m and (own := among(machines == m))},
        confusion=confusion(truth, estimates).tolist(),
        coverage=coverage_curve(truth == estimates, trust),
    )
    return Assessed(report, results)


def _summary(overall: Agreement, baseline: Agreement, on_test: bool) -> str:
    hazards = counted(overall.hazards, "test hazard" if on_test else "hazard")
    return (
        f"{'On' if on_test else 'Cross-validated on'} {hazards}: {percent(overall.accuracy)} right "
        f"(always guessing the commonest index gets {percent(baseline.accuracy)}), "
        f"{percent(overall.too_low_by_two)} too low by two or more."
    )


def _time(model: Rater, examples: Sequence[Example]) -> float:
    spans = []
    for example in examples:
        started = time.perf_counter()
        model.estimate([example.text])
        spans.append((time.perf_counter() - started) * 1000)
    return statistics.median(spans)


def _results(trials: Sequence[Trial]) -> pa.Table:
    own = {"risk_index", "needs_assessor", "reason", "probabilities", "confidence", "score"}
    return pa.Table.from_pylist(
        [
            {
                "key": trial.example.key,
                "name": trial.example.text,
                "machine": trial.example.machine,
                "event": trial.example.event,
                "fold": trial.fold,
                "true_index": trial.example.risk_index,
                "majority": trial.majority,
                **trial.estimate.model_dump(include=own),
            }
            for trial in trials
        ]
    )
