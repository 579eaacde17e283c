"""Evaluating a run on its dataset's test split."""

from dataclasses import dataclass, replace
from statistics import median

from cellwarden.analysis.latent_store import keep_latents
from cellwarden.cell.estimate import OBJECT_SIZE, Paster
from cellwarden.evaluation.events import Outcome
from cellwarden.evaluation.report import Report, measure, outcomes, weigh
from cellwarden.evaluation.splits import find_leaks
from cellwarden.items import KO, OK, TEST, Item
from cellwarden.masking import get_mask
from cellwarden.media.images import Picture
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.scoring import Monitor
from cellwarden.training import LEARNING_SPLITS
from cellwarden.workspace import runs
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, Scored


def evaluate(workspace: Workspace, run: str, *, progress: Progress = SILENT) -> Report:
    """Judge every labelled frame that is in the test split now, and record the result.

    Test frames imported after the training count; those that the run learned from do not.
    """
    progress.step("Loading the model")
    monitor = Monitor(workspace, run)
    trained = monitor.run
    with workspace.read():
        dataset = get_dataset(workspace, trained.dataset.name)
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
        lambda picture: monitor.judge(picture).unsafe,
        mask,
        progress,
    )
    pasted = [] if KO in categories else [paster.people()]
    if categories.keys() <= {KO}:
        pasted.append(paster.objects(trained.record.settings.get("smallest_object", OBJECT_SIZE)))
    report = Report(
        run=trained.name,
        model=trained.record.model,
        dataset=dataset.name,
        dataset_version=dataset.version,
        synthetic=dataset.synthetic,
        rule=monitor.rule,
        overall=overall,
        categories=categories,
        normal=normal,
        pasted=pasted,
        claims=weigh(overall, normal, trained.record.alarm.false_stops_per_hour),
        leaks=leaks,
        ms=median(result.ms for result in scored.values()) if scored else None,
    )
    runs.add_evaluation(
        workspace, trained, dataset.version, report.model_dump_json(), scored.values()
    )
    return report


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


def latest_reports(workspace: Workspace) -> dict[int, Report]:
    """By the id of the run."""
    stored = runs.latest_evaluations(workspace)
    return {run: Report.model_validate_json(found.report) for run, found in stored.items()}


def _play(run: Run, frames: list[Item], scored: dict[int, Scored]) -> list[Outcome]:
    scores = {item: result.score for item, result in scored.items()}
    return outcomes(frames, run.record.rule, scores, {i: r.ms for i, r in scored.items()})
