"""Evaluating a run on its dataset's test split."""

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cellwarden.evaluation.headline import BaseReport
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import get_channel
from cellwarden.scoring import Monitor
from cellwarden.workspace import runs
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run
from cellwarden.workspace.store import Intake


def evaluate(workspace: Workspace, run: str, *, progress: Progress = SILENT) -> Any:
    """Judge all that is labelled and in the test split now. Records the channel's `Report`.

    What was imported after the training counts; what the run learned from does not.
    """
    progress.step("Loading the model")
    monitor = Monitor(workspace, run)
    dataset = get_dataset(workspace, monitor.run.dataset.name)
    assessed = monitor.channel.evaluating.assess(monitor, dataset, progress)
    headline = monitor.channel.tallying.headline(assessed.results, monitor.rule)
    with workspace.scratch() as scratch:
        pq.write_table(assessed.results, scratch / "results", compression="zstd")
        intake = Intake(workspace.media, scratch)
        results = intake.add_file(scratch / "results")
        report = assessed.report.model_copy(update={"headline": headline, "results": results})
        with workspace.write("evaluate") as write:
            stored = report.model_dump_json()
            runs.add_evaluation(write, monitor.run, dataset.version, stored, assessed.scored)
            intake.commit()
    return report


def latest_reports(workspace: Workspace) -> dict[int, BaseReport]:
    """What all channels' reports share, by the id of the run."""
    stored = runs.latest_evaluations(workspace)
    return {run: BaseReport.model_validate_json(found.report) for run, found in stored.items()}


def latest_report(workspace: Workspace, run: Run) -> Any:
    """The channel's whole `Report`, or None."""
    stored = runs.latest_evaluations(workspace).get(run.id)
    report = get_channel(run.dataset.channel).evaluating.Report
    return report.model_validate_json(stored.report) if stored else None


def read_results(workspace: Workspace, report: BaseReport) -> pa.Table:
    """A row for each verdict behind the report."""
    return pq.read_table(workspace.media.path(report.results)) if report.results else pa.table({})
