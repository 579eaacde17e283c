"""Runs side by side on their headline figures and their cost, for any channel."""

from collections.abc import Sequence
from dataclasses import dataclass

from cellwarden.errors import InputError
from cellwarden.evaluating import evaluate, latest_reports
from cellwarden.evaluation.headline import BaseReport, Figure
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import duration
from cellwarden.workspace.datasets import Dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, get_run, list_runs


@dataclass(frozen=True)
class Lineup:
    dataset: Dataset
    runs: list[Run]
    """Best on validation data first."""
    reports: dict[str, BaseReport]
    """By run. Only those on the dataset as it stands, so that all had the same test."""

    @property
    def to_evaluate(self) -> list[str]:
        return [run.name for run in self.runs if run.name not in self.reports]

    @property
    def recommended(self) -> Run | None:
        return self.runs[0] if _merit(self.runs[0].record.validation) is not None else None

    @property
    def summary(self) -> str:
        best = self.runs[0].record.validation
        if not best or not self.recommended:
            return "No run is recommended: none has a figure from validation data."
        said = f"'{self.runs[0].name}', with {best.title} {best} on validation data."
        if len(self.runs) == 1:
            return f"The only run is {said}"
        close = [run.name for run in self.runs[1:] if _overlap(best, run.record.validation)]
        listed = ", ".join(f"'{name}'" for name in close)
        return f"Recommended: {said}" + (listed and f" The data cannot tell it from {listed}.")

    def rows(self) -> list[dict[str, str]]:
        rows = []
        for run in self.runs:
            report, validation = self.reports.get(run.name), run.record.validation
            rows.append(
                {"Run": run.name, "Model": run.record.model}
                | ({f"Validation: {validation.title}": str(validation)} if validation else {})
                | {f.title: str(f) for f in (report.headline.figures if report else [])}
                | {
                    "Time a verdict": f"{report.ms:.3g} ms" if report and report.ms else "",
                    "Trained in": duration(run.record.seconds),
                }
            )
        columns = dict.fromkeys(name for row in sorted(rows, key=len)[::-1] for name in row)
        return [{name: row.get(name, "") for name in columns} for row in rows]


def line_up(workspace: Workspace, dataset: str, runs: Sequence[str] = ()) -> Lineup:
    """From what is stored; no model is run."""
    with workspace.read():
        found = get_dataset(workspace, dataset)
        chosen = runs_of(workspace, found, runs)
        latest = latest_reports(workspace)
    current = {
        run.name: report
        for run in chosen
        if (report := latest.get(run.id)) and report.dataset_version == found.version
    }

    def rank(run: Run) -> tuple[bool, float]:
        merit = _merit(run.record.validation)
        return merit is None, -(merit or 0)

    return Lineup(found, sorted(chosen, key=rank), current)


def prepare_lineup(
    workspace: Workspace, dataset: str, runs: Sequence[str] = (), *, progress: Progress = SILENT
) -> Lineup:
    """Evaluate whichever of `runs` (or of all the dataset's) need it, and line them up."""
    for name in line_up(workspace, dataset, runs).to_evaluate:
        evaluate(workspace, name, progress=progress)
    return line_up(workspace, dataset, runs)


def runs_of(workspace: Workspace, dataset: Dataset, names: Sequence[str]) -> list[Run]:
    """The runs named, or all of the dataset's."""
    named = [get_run(workspace, name) for name in names]
    if other := next((run for run in named if run.dataset.id != dataset.id), None):
        raise InputError(
            f"'{other.name}' was trained on '{other.dataset.name}', not on '{dataset.name}'. "
            "Runs on different test sets are not ranked together."
        )
    own = named or [run for run in list_runs(workspace) if run.dataset.id == dataset.id]
    if not own:
        raise InputError(f"'{dataset.name}' has no run to compare. Train one first.")
    return list({run.id: run for run in own}.values())


def _merit(figure: Figure | None) -> float | None:
    if figure is None or figure.value is None:
        return None
    return -figure.value if figure.lower_is_better else figure.value


def _overlap(best: Figure, other: Figure | None) -> bool:
    if other is None or other.value is None or best.value is None:
        return False
    low, high = (best.value if bound is None else bound for bound in (best.low, best.high))
    return low <= other.value <= high
