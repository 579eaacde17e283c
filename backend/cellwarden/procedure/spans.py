"""The paper's comparison of prediction spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from cellwarden.evaluating import evaluate, latest_reports
from cellwarden.evaluation.headline import BaseReport
from cellwarden.procedure.convlstm.settings import AHEAD, FPS, SPANS
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import duration
from cellwarden.registry import require
from cellwarden.training import train
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, list_runs

MODEL = "convlstm"


@dataclass(frozen=True)
class Spans:
    runs: list[Run]
    """A dataset's newest run of the model at each span, from the shortest on."""
    reports: dict[int, BaseReport]

    @property
    def summary(self) -> str:
        if not self.runs:
            return f"No {MODEL} run is trained on this dataset yet."
        errors = (f"{_error(run):.5f} over {span_of(run)} frames" for run in self.runs)
        return f"The prediction's MSE on held-out cycles is {', '.join(errors)}."

    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Run": run.name,
                "Span": f"{span_of(run)} frames ({span_of(run) / FPS:g} s)",
                "Held-out MSE": f"{_error(run):.5f}",
                "Steps": str(run.record.facts["Steps"]),
                "Trained in": duration(run.record.seconds),
                "Test accuracy": str(report.headline.figures[0]) if report else "not evaluated",
            }
            for run in self.runs
            for report in [self.reports.get(run.id)]
        ]


def span_of(run: Run) -> int:
    return int(run.record.settings["span"])


def _error(run: Run) -> float:
    ahead = run.record.curves.get(AHEAD, [(1, float("nan"))])
    return sum(error for _, error in ahead) / len(ahead)


def list_spans(workspace: Workspace, dataset: str) -> Spans:
    with workspace.read():
        found = get_dataset(workspace, dataset)
        require(("procedure",), found.channel, found.name, "A comparison of spans")
        runs, reports = list_runs(workspace), latest_reports(workspace)
    newest = {span_of(r): r for r in runs if (r.dataset.id, r.record.model) == (found.id, MODEL)}
    return Spans([newest[span] for span in sorted(newest)], reports)


def compare_spans(
    workspace: Workspace,
    dataset: str,
    spans: Sequence[int] = SPANS,
    minutes: float | None = None,
    *,
    progress: Progress = SILENT,
) -> Spans:
    """Train and evaluate the paper's model at each span, with `minutes` for each."""
    list_spans(workspace, dataset)
    for span in spans:
        taken = {run.name for run in list_runs(workspace)}
        names = (f"{dataset[:70]}-span-{span}" + f"-{n}" * (n > 1) for n in count(1))
        name = next(name for name in names if name not in taken)
        how = {"span": span, "minutes": minutes}
        train(workspace, dataset, name, model=MODEL, settings=how, progress=progress)
        evaluate(workspace, name, progress=progress)
    return list_spans(workspace, dataset)
