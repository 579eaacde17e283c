"""Judging the test split, row by row."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cellwarden.errors import InputError
from cellwarden.evaluation.headline import BaseReport, Tally
from cellwarden.evaluation.intervals import trials_needed
from cellwarden.items import LEARNING_SPLITS, OK, TEST
from cellwarden.parts import Assessed, about
from cellwarden.progress import Progress
from cellwarden.prose import counted, duration, percent
from cellwarden.scoring import Monitor
from cellwarden.signals.detector import FEWEST_ROWS
from cellwarden.signals.judging import Verdicts
from cellwarden.signals.recording import Group, Recording
from cellwarden.signals.scoring import setup_of, watch
from cellwarden.signals.setup import check_rate
from cellwarden.signals.stretches import Stretch, list_stretches
from cellwarden.signals.tallying import Outcome, outcomes, tally
from cellwarden.workspace.datasets import Dataset


class Repetition(Outcome, frozen=True):
    name: str
    group: Group

    def row(self) -> dict[str, str | int]:
        unusual, normal = self.caught + self.missed, self.false_alarms + self.passed
        return {
            "Recording": self.name,
            "Caught (TP)": self.caught,
            "Missed (FN)": self.missed,
            "False (FP)": self.false_alarms,
            "Passed (TN)": self.passed,
            "Detected": percent(self.caught / unusual) if unusual else "",
            "Normal flagged": percent(self.false_alarms / normal) if normal else "",
            "False stops": self.false_alerts,
            "Time to alert": duration(max(self.delays_s)) if self.delays_s else "",
        }


class Report(BaseReport, frozen=True):
    repetitions: list[Repetition]
    doubts: list[str]
    """What the test cannot show."""

    def findings(self) -> list[str]:
        missed = [
            f"Missed in {each.name}: {counted(each.events - each.events_caught, 'event')}."
            for each in self.repetitions
            if each.events > each.events_caught
        ]
        return [*self.doubts, *missed, *super().findings()]


def assess(monitor: Monitor, dataset: Dataset, progress: Progress) -> Assessed:
    workspace, setup = monitor.workspace, setup_of(monitor)
    taught = list_stretches(workspace, monitor.run.dataset, LEARNING_SPLITS)
    learned = {stretch.item.id for stretch in taught}
    tested = [s for s in list_stretches(workspace, dataset, [TEST]) if s.item.id not in learned]
    if not tested:
        raise InputError(
            f"'{dataset.name}' has no test recording that '{monitor.run.name}' did not learn "
            "from. Import some with --split test."
        )
    parts = []
    for stretch in progress.track("Judging the test recordings", tested):
        if stretch.rows > FEWEST_ROWS:
            check_rate(stretch.name, stretch.about.rate, setup.rate)
        recording = stretch.load(workspace, setup.sensors)
        parts.append(_results(stretch, recording, watch(monitor).judge(recording)))
    results = pa.concat_tables(parts)
    found = [
        Repetition(**dict(outcome), name=stretch.name, group=stretch.about.group)
        for outcome, stretch in zip(outcomes(results, monitor.rule), tested, strict=True)
    ]
    report = Report(
        **about(monitor.run, dataset),
        summary=_summary(found, tally(found)),
        leaks=_leaks(taught, tested),
        ms=float(np.median(results["ms"])),
        repetitions=found,
        doubts=_doubts(found, tally(found)),
    )
    return Assessed(report, results)


def _results(stretch: Stretch, recording: Recording, verdicts: Verdicts) -> pa.Table:
    count = len(recording)
    labels = np.full(count, OK, object)
    for start, end, label in recording.intervals:
        labels[start:end] = label
    return pa.table(
        {
            "item": np.full(count, stretch.item.id),
            "name": pa.repeat(stretch.name, count),
            "row": recording.first_row + np.arange(count),
            "time_s": np.full(count, np.nan) if recording.times is None else recording.times,
            "label": pa.array(labels, pa.string()),
            "score": verdicts.scores,
            "unsafe": verdicts.unsafe,
            "fault": verdicts.faults > 0,
            "sensor": pa.array(recording.sensors).take(verdicts.causes),
            "ms": np.full(count, verdicts.ms),
        }
    )


def _summary(found: Sequence[Repetition], counts: Tally) -> str:
    caught = f"Caught {counts.events_caught} of {counted(counts.events, 'unusual movement')}"
    if delays := [delay for each in found for delay in each.delays_s]:
        caught += f", typically in {duration(float(np.median(delays)))}"
    normal = sum(each.false_alarms + each.passed for each in found)
    watched = duration(counts.normal_s) if counts.normal_s else counted(normal, "row")
    stops = f"{counted(counts.false_stops, 'false stop')} in {watched} of normal work"
    return (
        f"{caught if counts.events else 'Nothing unusual was tested'}; "
        f"{stops if normal else 'no normal work was tested'}."
    )


def _doubts(found: Sequence[Repetition], counts: Tally) -> list[str]:
    doubts = []
    if not any(each.false_alarms + each.passed for each in found):
        doubts.append("With no normal rows, a monitor that always alerts would do as well.")
    elif not counts.normal_s:
        doubts.append("The tables have no clock. Import them with a rate, for figures in time.")
    needed = trials_needed(counts.events - counts.events_caught, 0.01)
    if counts.events < needed:
        doubts.append(
            f"Not enough evidence for a miss rate under 1%: that takes {needed - counts.events:,} "
            "more events with no miss."
        )
    if faults := sum(each.faults for each in found):
        doubts.append(f"{counted(faults, 'row')} had a gap or a sensor fault, and count as unsafe.")
    return doubts


def _leaks(taught: Sequence[Stretch], tested: Sequence[Stretch]) -> list[str]:
    ends = {(s.about.content, s.item.position + s.rows) for s in taught}
    joined = [s.name for s in tested if (s.about.content, s.item.position) in ends]
    if not joined:
        return []
    count = counted(len(joined), "test recording")
    return [f"Training rows run straight on into {count}, such as {joined[0]}."]
