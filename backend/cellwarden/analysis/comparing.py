"""Comparing a dataset's runs: ranked on the test, and one recommended without it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellwarden.analysis.lineup import runs_of
from cellwarden.analysis.validating import Validation
from cellwarden.cell.evaluating import Evaluation, latest_evaluation
from cellwarden.cell.trials import Trial
from cellwarden.evaluating import evaluate
from cellwarden.evaluation.ranking import Ranking, can_rank, rank
from cellwarden.evaluation.recommendation import Candidate, Recommendation, recommend
from cellwarden.items import LEARNING_SPLITS, TEST, TRAIN, Item
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.registry import require
from cellwarden.workspace.datasets import Dataset, get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run

_TestSet = frozenset[tuple[int, str | None]]


@dataclass(frozen=True)
class Comparison:
    dataset: Dataset
    runs: list[Run]
    rankings: list[Ranking]
    """One for each test set that holds both Ok and unsafe frames, the most recent first."""
    validation: Validation
    trials: list[Trial]
    """Those of `validation` that count."""
    candidates: list[Candidate]
    """Most caught first."""
    to_evaluate: list[str]
    """The runs that have not been evaluated on the test as it stands."""
    to_validate: list[str]
    recommendation: Recommendation | None
    """None until all runs have been through the trials."""

    @property
    def summary(self) -> str:
        if self.recommendation:
            return self.recommendation.sentence
        if self.to_validate:
            waiting = f"{len(self.to_validate)} of {counted(len(self.runs), 'run')}"
            return f"No recommendation yet: validation is missing for {waiting}."
        return "No run is recommended: this dataset has nothing outside its test to validate on."


def prepare_comparison(
    workspace: Workspace, dataset: str, runs: Sequence[str] = (), *, progress: Progress = SILENT
) -> Comparison:
    """Evaluate and validate whichever of `runs` (or of all the dataset's) need it, and compare."""
    waiting = compare(workspace, dataset, runs)
    for run in waiting.runs:
        if run.name in waiting.to_evaluate:
            evaluate(workspace, run.name, progress=progress)
        if run.name in waiting.to_validate:
            waiting.validation.put_through(workspace, run, progress)
    return compare(workspace, dataset, runs)


def compare(workspace: Workspace, dataset: str, runs: Sequence[str] = ()) -> Comparison:
    """From what is stored; no model is run."""
    with workspace.read():
        found = get_dataset(workspace, dataset)
        require(("cell",), found.channel, found.name, "This comparison")
        chosen = runs_of(workspace, found, runs)
        frames = list_items(workspace, found)
        evaluations = {run.name: latest_evaluation(workspace, run) for run in chosen}
        seen = {d: list_items(workspace, d) for d in {run.dataset for run in chosen} - {found}}
        validation = Validation.of(workspace, found, frames)
    seen[found] = frames

    stored = [own for run in chosen if (own := validation.stored(workspace, run))]
    # Splits can change, and a real intrusion that any run was trained on is no trial for it.
    trained_on = {f.id for version in seen.values() for f in version if f.split == TRAIN}
    fair = np.array([bool(t.size) or t.frame.id not in trained_on for t in validation.trials], bool)
    candidates = [Candidate(own.run, own.caught[fair], own.ms) for own in stored]
    candidates.sort(key=lambda candidate: (-candidate.count, candidate.ms))
    ms = {candidate.run: candidate.ms for candidate in candidates}
    to_validate = [run.name for run in chosen if validation.trials and run.name not in ms]

    due = {version: _due(frames, then) for version, then in seen.items()}
    to_evaluate = [
        run.name
        for run in chosen
        if not (done := evaluations[run.name]) or _test_set(done.frames) != due[run.dataset]
    ]
    return Comparison(
        found,
        chosen,
        _rankings([done for done in evaluations.values() if done], ms),
        validation,
        [trial for trial, counts in zip(validation.trials, fair, strict=True) if counts],
        candidates,
        to_evaluate,
        to_validate,
        recommend(candidates) if candidates and not to_validate else None,
    )


def _test_set(frames: Sequence[Item]) -> _TestSet:
    return frozenset((frame.id, frame.label) for frame in frames)


def _due(now: Sequence[Item], then: Sequence[Item]) -> _TestSet:
    """What `evaluate` would judge today, for a run that was trained on `then`."""
    learned = {frame.id for frame in then if frame.label and frame.split in LEARNING_SPLITS}
    return _test_set([f for f in now if f.split == TEST and f.label and f.id not in learned])


def _rankings(evaluations: list[Evaluation], ms: dict[str, float]) -> list[Ranking]:
    """A run's time is that of its validation where it has one, so that the page shows one time."""
    groups: dict[_TestSet, list[Evaluation]] = {}
    for done in sorted(evaluations, key=lambda e: (-e.report.dataset_version, -len(e.frames))):
        if can_rank(done.frames):
            groups.setdefault(_test_set(done.frames), []).append(done)
    return [
        rank(
            group[0].frames,
            [
                (
                    done.report,
                    {item: scored.score for item, scored in done.scored.items()},
                    ms.get(done.report.run, done.report.ms or 0.0),
                )
                for done in group
            ],
        )
        for group in groups.values()
    ]
