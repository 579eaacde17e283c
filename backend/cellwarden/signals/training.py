"""Training on a dataset's normal rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.curves import Curve
from cellwarden.evaluation.headline import Figure
from cellwarden.items import LEARNING_SPLITS
from cellwarden.parts import Lesson
from cellwarden.prose import counted, duration
from cellwarden.signals.clock import pace
from cellwarden.signals.detector import FEWEST_ROWS, Fitted, Lessons, Work
from cellwarden.signals.faults import Checker, Fault, Limits
from cellwarden.signals.judging import RowJudge
from cellwarden.signals.recording import Recording, listed, runs
from cellwarden.signals.setup import Setup, check_rate
from cellwarden.signals.stretches import choices_of, held_for_validation, list_stretches
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Trained

TRAINING_SCORES = "training_scores.npy"
_MOST_KEPT_SCORES = 100_000


@dataclass(frozen=True)
class Material:
    setup: Setup
    work: list[Work]
    faulty_rows: int
    validation: list[Recording]
    """The val split, where it has unusual rows. Nothing is learned from it then."""


def gather(workspace: Workspace, dataset: Dataset) -> Material:
    """The sound, normal rows outside the test split."""
    choices = choices_of(workspace, dataset)
    stretches = list_stretches(workspace, dataset, LEARNING_SPLITS)
    held = held_for_validation(stretches)
    taught = [s.load(workspace, choices.sensors or ()) for s in stretches if s not in held]
    normal = [r.part(a, b) for r in taught for ok in [r.normal()] for a, b in runs(ok) if ok[a]]
    if (count := sum(map(len, normal))) < FEWEST_ROWS:
        raise InputError(
            f"'{dataset.name}' has {counted(count, 'normal row')} outside its test split, and "
            f"training needs {FEWEST_ROWS}. Import normal work with --label ok."
        )
    present = np.any([np.isfinite(part.values).any(axis=0) for part in normal], axis=0)
    if not present.all():
        name = normal[0].sensors[present.argmin()]
        raise InputError(f"'{dataset.name}': the sensor {name} has no value in normal work.")
    rate, gap_s = pace(part.times for part in normal)
    for stretch in stretches:
        check_rate(stretch.name, stretch.about.rate if stretch.rows > FEWEST_ROWS else None, rate)
    limits = Limits.learn([part.values for part in normal], rate, gap_s)

    work = []
    for part in normal:
        values, faults, _ = Checker(limits).see(part.values, part.times)
        # A value that is missing here and there must not cut the work into scraps.
        sound = np.isin(faults, (Fault.NONE, Fault.MISSING))
        for start, end in runs(missing := faults == Fault.MISSING):
            sound[start:end] &= not missing[start] or end - start < limits.frozen_rows // 2
        participant, activity, repetition = part.group
        named = f"{participant}/{activity}", repetition, part.name
        work += [Work(values[start:end], *named) for start, end in runs(sound) if sound[start]]
    validation = [stretch.load(workspace, choices.sensors or ()) for stretch in held]
    setup = Setup(choices=choices, rate=rate, limits=limits)
    return Material(setup, work, count - sum(len(each.values) for each in work), validation)


def train(lesson: Lesson) -> Trained:
    lesson.progress.step("Reading the recordings")
    material = gather(lesson.workspace, lesson.dataset)
    setup, rate = material.setup, material.setup.rate
    lessons = Lessons(material.work, rate, lesson.alarm.false_alarm_rate)
    fitted: Fitted = lesson.fit(lessons)
    fitted.model.save(lesson.folder / "model")
    setup.save(lesson.folder)
    kept = fitted.scores[:: 1 + len(fitted.scores) // _MOST_KEPT_SCORES]
    np.save(lesson.folder / TRAINING_SCORES, kept.astype(np.float32))

    k = max(1, math.floor(lesson.alarm.longest_delay_s * (rate or 0) + 0.01))
    rule = AlarmRule(
        threshold=fitted.threshold,
        k=k,
        n=k + k // 2,
        fps=rate or 1.0,
        delay_s=k / rate if rate else 0.0,
        false_alarm_rate=float((fitted.scores > fitted.threshold).mean()),
    )
    rows = sum(len(work.values) for work in material.work)
    said = f"A row is unusual above {fitted.threshold:.3g}, {fitted.basis}."
    if k > 1:
        said += f" {k} of {rule.n} rows raise an alert, which takes {duration(rule.delay_s)}."
    spans = zip(setup.sensors, setup.limits.low, setup.limits.high, strict=True)
    if still := [name for name, low, high in spans if low == high]:
        said += f" Never changed in training, so cannot be told from stuck: {listed(still)}."
    if material.faulty_rows:
        said += f" Left out {counted(material.faulty_rows, 'row')} with a gap or a sensor fault."
    facts: dict[str, str | int | float] = {"Normal rows": rows, "Sensors": len(setup.sensors)}
    facts["Rows a second"] = f"{rate:.4g}" if rate else "unknown"
    return Trained(
        rule=rule,
        typical_score=float(np.median(fitted.scores)),
        said=said,
        validation=_validation(fitted, setup, material.validation),
        facts=facts | fitted.facts,
    )


def _validation(fitted: Fitted, setup: Setup, recordings: Sequence[Recording]) -> Figure | None:
    if not recordings:
        return None
    judged = (RowJudge(fitted.model, setup, fitted.threshold).judge(r) for r in recordings)
    scores = np.concatenate([rows.scores for rows in judged])
    normal = np.concatenate([recording.normal() for recording in recordings])
    if not normal.any():
        return None
    value = Curve.of(scores[normal], scores[~normal]).roc_auc
    return Figure(title="ROC-AUC", value=value)
