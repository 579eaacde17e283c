"""Every site and channel at a glance."""

from dataclasses import dataclass

from cellwarden.evaluating import latest_reports
from cellwarden.evaluation.headline import BaseReport, Figure
from cellwarden.evidence.findings import list_findings
from cellwarden.evidence.signoffs import standing
from cellwarden.hazards.register import list_hazards
from cellwarden.monitor.record import live_record, runs_in_use
from cellwarden.prose import counted, duration
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset, list_datasets
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_states import count_labelled
from cellwarden.workspace.runs import Run, list_runs


@dataclass(frozen=True)
class Line:
    """One dataset, with the run that is in use, or else the newest of its default model."""

    dataset: Dataset
    run: Run | None
    in_use: bool
    figure: Figure | None
    trend: list[float]
    """That figure over the dataset's runs of the same model, up to this one."""
    false_stops: str
    labelled: float
    open_findings: int
    sign_off: str

    def row(self) -> dict[str, object]:
        figure, run = self.figure, self.run
        return {
            "Site": self.dataset.site,
            "Channel": self.dataset.channel,
            "Dataset": self.dataset.name + " (synthetic)" * self.dataset.synthetic,
            "Run": f"{run.name}{'' if self.in_use else ' (not in use)'}" if run else "none yet",
            "On the test": f"{figure.title} {figure.show(figure.value)}" if figure else "",
            "Trend": self.trend,
            "False stops": self.false_stops,
            "Labelled": self.labelled,
            "Open findings": self.open_findings,
            "Sign-off": self.sign_off,
        }


@dataclass(frozen=True)
class Overview:
    lines: list[Line]

    @property
    def summary(self) -> str:
        used = [line for line in self.lines if line.in_use]
        sites = counted(len({line.dataset.site for line in self.lines}), "site")
        signed = sum(line.sign_off == "signed off" for line in used)
        findings = sum({line.dataset.id: line.open_findings for line in self.lines}.values())
        return (
            f"{counted(len(used), 'run')} in use at {sites}, {signed} signed off; "
            f"{counted(findings, 'open finding')}."
        )


def overview(workspace: Workspace) -> Overview:
    lines = []
    with workspace.read():
        runs, reports = list_runs(workspace), latest_reports(workspace)
        used = {run.name for site in runs_in_use(workspace).values() for run in site}
        waiting = [kept.value.run for kept in list_findings(workspace) if not kept.value.closed_by]
        for dataset in sorted(list_datasets(workspace), key=lambda dataset: dataset.site):
            own = [run for run in runs if run.dataset.id == dataset.id]
            usual = [r for r in own if r.record.model == get_channel(dataset.channel).default_model]
            shown: list[Run | None] = [run for run in own if run.name in used]
            for run in shown or [*(usual or own)[-1:]] or [None]:
                kin = [
                    r for r in own if run and r.record.model == run.record.model and r.id <= run.id
                ]
                firsts = [_first(reports.get(other.id)) for other in kin]
                report = reports.get(run.id) if run else None
                lines.append(
                    Line(
                        dataset=dataset,
                        run=run,
                        in_use=bool(shown),
                        figure=_first(report),
                        trend=[f.value for f in firsts if f and f.value is not None],
                        false_stops=_false_stops(workspace, run, report) if run else "",
                        labelled=_labelled(workspace, dataset),
                        open_findings=sum(waiting.count(other.name) for other in own),
                        sign_off=standing(workspace, run).state if run else "",
                    )
                )
    return Overview(lines)


def _first(report: BaseReport | None) -> Figure | None:
    return next(iter(report.headline.figures), None) if report else None


def _false_stops(workspace: Workspace, run: Run, report: BaseReport | None) -> str:
    live = live_record(workspace, run=run.name, rehearsals=False)
    if live.watched_s:
        return f"{live.false_stops:,} in {duration(live.watched_s)} on the line"
    if not report or not (tally := report.headline.tally):
        return ""
    watched = f"{duration(tally.normal_s)} of " * bool(tally.normal_s)
    return f"{tally.false_stops:,} in {watched}the test"


def _labelled(workspace: Workspace, dataset: Dataset) -> float:
    if dataset.channel == "hazards":
        rated = [
            hazard.risk_index is not None for hazard in list_hazards(workspace, dataset).values()
        ]
        return sum(rated) / (len(rated) or 1)
    if get_channel(dataset.channel).tables:
        return 1.0  # a row with no label is normal
    labelled, frames = count_labelled(workspace, dataset)
    return labelled / (frames or 1)
