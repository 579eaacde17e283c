"""All that speaks for and against one run."""

from collections.abc import Sequence
from dataclasses import dataclass

from cellwarden.evaluation.headline import BaseReport
from cellwarden.evidence.concerns import Concern, concerns
from cellwarden.evidence.criteria import CRITERIA, Criteria, Judgement, Status, judge
from cellwarden.evidence.distance import MACHINES, Distance, Machine, minimum_distance
from cellwarden.evidence.findings import Finding, list_findings
from cellwarden.evidence.samples import Drawn, list_samples
from cellwarden.evidence.signoffs import Standing, covered, standing
from cellwarden.evidence.sweep import SWEEPS, Sweep
from cellwarden.monitor.record import LiveRecord, live_record
from cellwarden.workspace.datasets import Dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.looks import Look, list_looks
from cellwarden.workspace.records import Kept
from cellwarden.workspace.runs import Run, StoredEvaluation, latest_evaluations

_Versions = Sequence[Kept[Criteria | None]]


@dataclass(frozen=True)
class Assurance:
    run: Run
    dataset: Dataset
    """As it stands."""
    evaluation: StoredEvaluation | None
    report: BaseReport | None
    criteria: Criteria
    criteria_origin: str
    judgements: list[Judgement]
    concerns: list[Concern]
    machine: Machine | None
    sweep: Sweep | None
    samples: list[Drawn]
    live: LiveRecord
    findings: list[Kept[Finding]]
    sign_off: Standing
    covers: dict[str, str]
    """What a sign-off would cover."""

    @property
    def status(self) -> Status:
        found = {judgement.status for judgement in self.judgements}
        if "not met" in found:
            return "not met"
        current = self.report and self.report.dataset_version == self.dataset.version
        return "met" if found == {"met"} and current else "not enough evidence"

    @property
    def summary(self) -> str:
        if not self.report:
            return f"'{self.run.name}' has not been evaluated."
        if not self.judgements:
            return f"'{self.run.name}' guards nothing, so it has no acceptance criteria."
        counts = [judgement.status for judgement in self.judgements]
        verbs = {"met": "meets", "not met": "fails", "not enough evidence": "lacks evidence for"}
        parts = [f"{verb} {counts.count(s)}" for s, verb in verbs.items() if s in counts]
        return f"Of its {len(counts)} criteria, '{self.run.name}' {' and '.join(parts)}."

    @property
    def distance(self) -> Distance | None:
        """Both delays hold the k-of-n rule's, so their sum errs on the safe side."""
        tally = self.report and self.report.headline.tally
        if not self.machine or not tally or tally.slowest_alarm_s is None:
            return None
        return minimum_distance(
            self.machine, tally.slowest_alarm_s + (self.live.worst_response_s or 0)
        )

    @property
    def distance_said(self) -> str:
        if not self.distance:
            lacking = "a timed alarm in the test" if self.machine else "the machine's stopping time"
            return f"Unknown: it takes {lacking}."
        live = (
            "plus the live monitor's" if self.live.worst_response_s else "without a live monitor's"
        )
        return (
            f"{self.distance} The response is the test's slowest, {live} worst delay. "
            "This informs; it never justifies moving a guard."
        )


def judgements_of(workspace: Workspace, run: Run) -> list[Judgement]:
    """How the run's latest test stands against the criteria: the quick part of `assure`."""
    with workspace.read():
        dataset = get_dataset(workspace, run.dataset.name)
        stored = latest_evaluations(workspace).get(run.id)
        looks, versions = list_looks(workspace, dataset), CRITERIA.history(workspace, dataset.name)
    report = BaseReport.model_validate_json(stored.report) if stored else None
    return _judged(run, report, looks, versions)


def _judged(
    run: Run, report: BaseReport | None, looks: Sequence[Look], versions: _Versions
) -> list[Judgement]:
    first_test = next((look.entry for look in looks if look.run == run.id), None)
    earlier = [kept for kept in versions if first_test is None or kept.entry < first_test]
    tally = report and report.headline.tally
    return judge(tally, _latest(versions), _latest(earlier)) if tally else []


def _latest(versions: _Versions) -> Criteria:
    return (versions[-1].value if versions else None) or Criteria()


def assure(workspace: Workspace, run: Run) -> Assurance:
    """From what is stored; no model is run."""
    with workspace.read():
        dataset = get_dataset(workspace, run.dataset.name)
        stored = latest_evaluations(workspace).get(run.id)
        report = BaseReport.model_validate_json(stored.report) if stored else None
        looks, versions = list_looks(workspace, dataset), CRITERIA.history(workspace, dataset.name)
        origin = "These are the default limits: nobody has set others."
        if versions:
            last = versions[-1]
            before = sum(look.entry < last.entry for look in looks)
            when = f"after {before} of the test's {len(looks)} evaluations"
            origin = f"Set by {last.author} on {last.time[:10]}, "
            origin += f"{when if before else 'before the test was first looked at'}."
        covers = covered(workspace, run)
        return Assurance(
            run=run,
            dataset=dataset,
            evaluation=stored,
            report=report,
            criteria=_latest(versions),
            criteria_origin=origin,
            judgements=_judged(run, report, looks, versions),
            concerns=concerns(workspace, run, dataset, report, looks) if report else [],
            machine=MACHINES.values(workspace).get(dataset.name),
            sweep=SWEEPS.values(workspace).get(run.name),
            samples=list_samples(workspace, dataset.name),
            live=live_record(workspace, run=run.name),
            findings=list_findings(workspace, run.name),
            sign_off=standing(workspace, run, covers),
            covers=covers,
        )
