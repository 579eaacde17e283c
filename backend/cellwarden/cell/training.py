"""Fitting a model of the cell, setting its alarm rule, and trying it on pasted people."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from cellwarden.cell.estimate import Paster
from cellwarden.cell.nearest import OkFrames
from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import calibrate
from cellwarden.items import LEARNING_SPLITS, OK
from cellwarden.masking import get_mask
from cellwarden.media.images import Picture
from cellwarden.models import Fitted, Footage
from cellwarden.parts import Lesson
from cellwarden.workspace.datasets import Dataset, list_items, teaches_the_same
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import (
    FEWEST_PEOPLE_FLAGGED,
    Trained,
    changed_files,
    list_runs,
    run_folder,
)

HELD_OUT_FILE = "held-out.npz"
# Enough to tell a monitor that sees people from one that has learned them as normal.
_SIGHT_TRIALS = 20
_PEOPLE_TO_FLAG = 0.95


def train(lesson: Lesson) -> Trained:
    workspace, dataset, progress = lesson.workspace, lesson.dataset, lesson.progress
    with workspace.read():
        frames = [i for i in list_items(workspace, dataset, splits=LEARNING_SPLITS) if i.label]
        mask = get_mask(workspace, dataset)
    if not any(frame.label == OK for frame in frames):
        raise InputError(
            f"'{dataset.name}' has no frame labelled Ok outside its test split. "
            "Import footage of normal work with the label 'ok'."
        )
    media = workspace.media
    earlier = _earlier_runs(workspace, dataset, getattr(lesson.model, "builds_on", ()))
    footage = Footage(frames, lambda frame: media.picture(frame.sha256), mask, earlier)
    fitted: Fitted = lesson.fit(footage)
    progress.step("Setting the threshold")
    held_out = fitted.held_out
    rule = calibrate(held_out, lesson.alarm)
    suspects = {frame.id for frame in fitted.suspects}
    trusted = [frame for frame in frames if frame.label == OK and frame.id not in suspects]

    def score(picture: Picture) -> float:
        return fitted.model.read(picture).score

    paster = Paster(trusted, footage.read, score, rule.threshold, mask, progress)
    flagged = paster.people(_SIGHT_TRIALS).frames_caught / _SIGHT_TRIALS
    low, typical = map(float, np.quantile(held_out.scores, [0, 0.5]))
    if lowered := flagged < FEWEST_PEOPLE_FLAGGED:
        # People in the Ok footage, or too short a training, lift the threshold over real people.
        # A false stop shows itself and a miss does not, so the false-alarm rate gives way.
        rule = calibrate(held_out, lesson.alarm, paster.threshold_for_people(_PEOPLE_TO_FLAG))
        typical = min(typical, rule.threshold - (typical - low))

    progress.step("Saving")
    fitted.model.save(lesson.folder / "model")
    OkFrames.of(trusted, workspace.media, mask).save(lesson.folder)
    np.savez(
        lesson.folder / HELD_OUT_FILE,
        ids=[frame.id for frame in held_out.frames],
        scores=held_out.scores,
        disturbed=held_out.disturbed,
    )
    return Trained(
        rule=rule,
        typical_score=typical,
        said=f"A frame is unsafe above {rule.threshold:.4g}; {rule.k} of {rule.n} at "
        f"{rule.fps:g} fps stop the line.",
        suspects=sorted(suspects),
        pasted_people_flagged=flagged,
        threshold_lowered=lowered,
        facts=fitted.facts,
    )


def _earlier_runs(
    workspace: Workspace, dataset: Dataset, models: Collection[str]
) -> list[tuple[str, Path]]:
    with workspace.read():
        alike = [
            run
            for run in list_runs(workspace)
            if run.record.model in models
            and run.dataset.id == dataset.id
            and teaches_the_same(workspace, run.dataset, dataset)
        ]
    intact = [run for run in alike if not changed_files(workspace, run)]
    return [(run.name, run_folder(workspace, run) / "model") for run in intact]
