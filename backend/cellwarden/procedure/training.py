"""Training a run on correct cycles."""

from functools import partial
from statistics import median

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.curves import Curve
from cellwarden.evaluation.headline import Figure
from cellwarden.items import LEARNING_SPLITS, OK
from cellwarden.masking import get_mask
from cellwarden.parts import Lesson
from cellwarden.procedure.cycles import Cycle, list_cycles
from cellwarden.procedure.footage import Lessons, read_cycles
from cellwarden.procedure.judgement import Fitted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Trained

VALIDATION = "ROC-AUC of held-out cycles against edited copies"
# Halfway from chance to perfect.
LEAST_AUC = 0.75


def learning_cycles(workspace: Workspace, dataset: Dataset) -> list[Cycle]:
    """The labelled cycles with no frame in the test."""
    return [
        cycle
        for cycle in list_cycles(workspace, dataset)
        if cycle.label and all(frame.split in LEARNING_SPLITS for frame in cycle.frames)
    ]


def lessons_of(workspace: Workspace, dataset: Dataset) -> Lessons:
    with workspace.read():
        cycles, mask = learning_cycles(workspace, dataset), get_mask(workspace, dataset)
    return Lessons(
        [cycle for cycle in cycles if cycle.label == OK],
        [cycle for cycle in cycles if cycle.label != OK],
        partial(read_cycles, workspace.media),
        mask,
    )


def train(lesson: Lesson) -> Trained:
    lessons = lessons_of(lesson.workspace, lesson.dataset)
    fitted: Fitted = lesson.fit(lessons)
    lesson.progress.step("Saving")
    fitted.model.save(lesson.folder / "model")
    said = fitted.said
    if fitted.suspects:
        names = ", ".join(f"'{cycle.name}'" for cycle in fitted.suspects[:5])
        more = " and more" if len(fitted.suspects) > 5 else ""
        said += f" Left out, since too few cycles are like them: {names}{more}."
    auc = Curve.of(fitted.held_out, fitted.edited).roc_auc
    if auc < LEAST_AUC:
        said += (
            " Do not rely on it: it hardly tells held-out cycles from copies with faults cut in "
            f"(ROC-AUC {auc:.2f})."
        )
    return Trained(
        rule=AlarmRule(threshold=fitted.model.threshold, fps=fitted.model.fps),
        typical_score=min(median(fitted.held_out), fitted.model.threshold) / 2,
        said=said,
        validation=Figure(title=VALIDATION, value=auc),
        suspects=[cycle.frames[0].id for cycle in fitted.suspects],
        facts=fitted.facts,
    )
