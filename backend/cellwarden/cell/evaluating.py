"""Evaluating a run of the cell on its dataset's test split."""

from dataclasses import dataclass, replace
from statistics import median

from cellwarden.analysis.latent_store import keep_latents
from cellwarden.cell.estimate import OBJECT_SIZE, Paster
from cellwarden.cell.tallying import results_of
from cellwarden.evaluation.events import Outcome
from cellwarden.evaluation.report import Report, measure, outcomes, summarise, weigh
from cellwarden.evaluation.splits import find_leaks
from cellwarden.items import KO, LEARNING_SPLITS, OK, TEST, Item
from cellwarden.masking import get_mask
from cellwarden.media.images import Picture
from cellwarden.parts import Assessed, about
from cellwarden.progress import Progress
from cellwarden.prose import counted
from cellwarden.scoring import Monitor
from cellwarden.workspace import runs
from cellwarden.workspace.datasets import Dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, Scored

__all__ = ["Evaluation", "Report", "assess", "latest_evaluation"]


def assess(monitor: Monitor, dataset: Dataset, progress: Progress) -> Assessed:
    workspace, trained = monitor.workspace, monitor.run
    with workspace.read():
        learned = [
            i for i in list_items(workspace, trained.dataset, splits=LEARNING_SPLITS) if i.label
        ]
        in_test = [i for i in list_items(workspace, dataset, splits=[TEST]) if i.label]
        mask = get_mask(workspace, trained.dataset)
    learned_ids = {item.id for item in learned}
    frames = [item for item in in_test if item.id not in learned_ids]
    leaks = [str(leak) for leak in find_leaks(learned + frames)]
    if moved := len(in_test) - len(frames):
        leaks.append(f"Left out: {counted(moved, 'test frame')} that this run learned from.")

    def read(frame: Item) -> Picture:
        return workspace.media.picture(frame.sha256)

    scored, latents = {}, {}
    for frame in progress.track("Judging test frames", frames):
        verdict = monitor.judge(read(frame))
        latents[frame.id] = verdict.latent
        scored[frame.id] = Scored(
            frame.id, verdict.score, verdict.ms, *verdict.peak or (None, None)
        )
    keep_latents(workspace, trained, latents)
    scores = {item: result.score for item, result in scored.items()}
    overall, categories, normal = measure(_play(trained, frames, scored), monitor.rule, scores)

    suspects = set(trained.record.suspects)
    backdrops = [f for f in frames if f.label == OK and scores[f.id] <= monitor.rule.threshold]
    paster = Paster(
        backdrops or [item for item in learned if item.label == OK and item.id not in suspects],
        read,
        lambda picture: monitor.judge(picture).score,
        monitor.rule.threshold,
        mask,
        progress,
    )
    pasted = [] if KO in categories else [paster.people()]
    if categories.keys() <= {KO}:
        pasted.append(paster.objects(trained.record.settings.get("smallest_object", OBJECT_SIZE)))
    report = Report(
        **about(trained, dataset),
        summary=summarise(overall, normal),
        rule=monitor.rule,
        overall=overall,
        categories=categories,
        normal=normal,
        pasted=pasted,
        claims=weigh(overall, normal, trained.record.alarm.false_stops_per_hour),
        leaks=leaks,
        ms=median(result.ms for result in scored.values()) if scored else None,
    )
    return Assessed(report, results_of(frames, scored, monitor.rule), list(scored.values()))


@dataclass(frozen=True)
class Evaluation:
    """A recorded evaluation, with the frames behind its figures as they were labelled then."""

    report: Report
    frames: list[Item]
    scored: dict[int, Scored]
    outcomes: list[Outcome]


def latest_evaluation(workspace: Workspace, run: Run) -> Evaluation | None:
    with workspace.read():
        stored = runs.latest_evaluations(workspace).get(run.id)
        if stored is None:
            return None
        scored = runs.list_scores(workspace, stored)
        in_test = list_items(workspace, replace(run.dataset, version=stored.version), splits=[TEST])
    frames = [item for item in in_test if item.id in scored]
    return Evaluation(
        Report.model_validate_json(stored.report), frames, scored, _play(run, frames, scored)
    )


def _play(run: Run, frames: list[Item], scored: dict[int, Scored]) -> list[Outcome]:
    scores = {item: result.score for item, result in scored.items()}
    return outcomes(frames, run.record.rule, scores, {i: r.ms for i, r in scored.items()})
