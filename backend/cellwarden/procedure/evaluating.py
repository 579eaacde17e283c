"""Evaluating a run on the cycles of its dataset's test split."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from statistics import median

import pyarrow as pa
from pydantic import BaseModel

from cellwarden.evaluation.headline import BaseReport, Figure
from cellwarden.evaluation.intervals import trials_needed
from cellwarden.items import OK, TEST
from cellwarden.parts import Assessed, about
from cellwarden.procedure.cycles import Cycle, list_cycles
from cellwarden.procedure.footage import read_cycles
from cellwarden.procedure.judgement import Judgement, judge_cycle
from cellwarden.procedure.tallying import Outcome, share
from cellwarden.procedure.training import learning_cycles
from cellwarden.progress import Progress
from cellwarden.prose import counted, label_name
from cellwarden.scoring import Monitor
from cellwarden.workspace.datasets import Dataset

MISS_RATE = 0.01


class Category(BaseModel, frozen=True):
    """The test cycles of one label."""

    cycles: int
    errors: int
    """Faulty cycles that passed, or correct ones that did not."""
    error_rate: Figure
    called: dict[str, int]
    """How often each verdict was given: `ok`, or the name of a fault."""


class Report(BaseReport, frozen=True):
    categories: dict[str, Category]
    """By label, `ok` first."""

    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Cycles labelled": label_name(label, "procedure"),
                "Count": str(found.cycles),
                "Errors": str(found.errors),
                "Error rate": str(found.error_rate),
                "Called": ", ".join(f"{n} {name}" for name, n in found.called.items()),
            }
            for label, found in self.categories.items()
        ]

    def findings(self) -> list[str]:
        known = [figure for figure in self.headline.figures if figure.value is not None]
        return [f"{figure.title}: {figure}." for figure in known] + self.cautions()

    def cautions(self) -> list[str]:
        faults = [found for label, found in self.categories.items() if label != OK]
        more = trials_needed(sum(found.errors for found in faults), MISS_RATE)
        more -= sum(found.cycles for found in faults)
        lacking = (
            f"Not enough evidence for a miss rate under {MISS_RATE:.0%}: "
            f"it takes {counted(more, 'more faulty cycle')} with no miss."
        )
        return [lacking] * (more > 0) + super().findings()


def assess(monitor: Monitor, dataset: Dataset, progress: Progress) -> Assessed:
    workspace, model = monitor.workspace, monitor.model
    with workspace.read():
        learned = learning_cycles(workspace, monitor.run.dataset)
        labelled = [cycle for cycle in list_cycles(workspace, dataset) if cycle.label]
    splits = {cycle.name: {frame.split for frame in cycle.frames} for cycle in labelled}
    in_test = [cycle for cycle in labelled if splits[cycle.name] == {TEST}]
    seen = {frame.id for cycle in learned for frame in cycle.frames}
    cycles = [cycle for cycle in in_test if not any(frame.id in seen for frame in cycle.frames)]
    outcomes: list[Outcome] = []
    for cycle, frames in zip(cycles, read_cycles(workspace.media, cycles, model.fps), strict=True):
        progress.step("Judging test cycles", len(outcomes), len(cycles))
        started = time.perf_counter()
        judged = judge_cycle(model, frames)
        outcomes.append(_outcome(cycle, judged, model.threshold, time.perf_counter() - started))

    leaks = [
        f"'{name}' was imported both into the test and outside it, and counts for neither."
        for name, own in splits.items()
        if own > {TEST}
    ]
    if moved := len(in_test) - len(cycles):
        leaks.append(f"Left out: {counted(moved, 'test cycle')} that this run learned from.")
    labels = sorted({cycle.label for cycle in outcomes}, key=lambda label: (label != OK, label))
    report = Report(
        **about(monitor.run, dataset),
        summary=_summary(outcomes),
        categories={name: _category([o for o in outcomes if o.label == name]) for name in labels},
        leaks=leaks,
        ms=median(outcome.ms for outcome in outcomes) if outcomes else None,
    )
    columns = {name: [getattr(row, name) for row in outcomes] for name in Outcome.model_fields}
    return Assessed(report, pa.table(columns))


def _outcome(cycle: Cycle, judged: Judgement, threshold: float, spent_s: float) -> Outcome:
    shown = min(bisect_left(cycle.times, judged.shown_s - 0.01), len(cycle.frames) - 1)
    alarms = (t for t, score in zip(judged.times, judged.scores, strict=True) if score >= threshold)
    return Outcome(
        item=cycle.frames[0].id,
        name=cycle.name,
        sha256=cycle.frames[shown].sha256,
        label=cycle.label or OK,
        fault_s=cycle.fault_s,
        seconds=cycle.seconds,
        score=judged.score,
        unsafe=judged.unsafe,
        fault=judged.fault,
        at_s=judged.at_s,
        alarm_s=next(alarms, judged.times[-1]) if judged.unsafe else None,
        ms=spent_s * 1000,
        judgement=judged.model_dump_json(),
    )


def _category(outcomes: Sequence[Outcome]) -> Category:
    wrong = [not outcome.right for outcome in outcomes]
    return Category(
        cycles=len(outcomes),
        errors=sum(wrong),
        error_rate=share("Error rate", wrong),
        called=dict(Counter(outcome.fault or OK for outcome in outcomes).most_common()),
    )


def _summary(outcomes: Sequence[Outcome]) -> str:
    if not outcomes:
        return "The test split has no labelled cycle, so nothing was measured."
    correct = [cycle.unsafe for cycle in outcomes if cycle.label == OK]
    faulty = [cycle.unsafe for cycle in outcomes if cycle.label != OK]
    caught = f"Caught {sum(faulty)} of {counted(len(faulty), 'faulty cycle')}"
    alarms = f"{counted(sum(correct), 'false stop')} in {counted(len(correct), 'correct cycle')}"
    return (
        f"{caught if faulty else 'The test has no faulty cycle'}; "
        f"{alarms if correct else 'it has no correct cycle to show false stops'}."
    )
