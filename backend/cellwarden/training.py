"""Training a run: fit a model, set its alarm rule, and record all that went into it."""

import platform
import time
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from cellwarden.cell.estimate import Paster
from cellwarden.cell.nearest import OkFrames
from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import AlarmSettings, calibrate
from cellwarden.items import OK, SUPPLEMENTARY, TRAIN, VAL
from cellwarden.masking import get_mask
from cellwarden.media.images import Picture
from cellwarden.models import Footage, Settings
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import get_channel, get_model
from cellwarden.workspace.datasets import Dataset, get_dataset, list_items, teaches_the_same
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import (
    Run,
    RunRecord,
    add_run,
    changed_files,
    free_run_name,
    hash_files,
    list_runs,
    run_folder,
)

LEARNING_SPLITS = (TRAIN, VAL, SUPPLEMENTARY)
HELD_OUT_FILE = "held-out.npz"
# Enough to tell a monitor that sees people from one that has learned them as normal.
_SIGHT_TRIALS = 20
_PACKAGES = (
    "cellwarden",
    "numpy",
    "opencv-python-headless",
    "openvino",
    "pillow",
    "scikit-learn",
    "scipy",
    "timm",
    "torch",
)


def train(
    workspace: Workspace,
    dataset: str,
    name: str,
    *,
    model: str | None = None,
    encoders: Sequence[str] = (),
    minutes: float | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = SILENT,
) -> Run:
    """Train the run `name` on all of `dataset` but its test split.

    `settings` holds fields of the model's `Settings` and of `AlarmSettings`, by name.
    """
    started = time.monotonic()
    with workspace.read():
        seen = get_dataset(workspace, dataset)
        name = free_run_name(workspace, name)
        frames = [
            item for item in list_items(workspace, seen, splits=LEARNING_SPLITS) if item.label
        ]
        mask = get_mask(workspace, seen)
    model = model or get_channel(seen.channel).default_model
    model_class = get_model(seen.channel, model)
    given = dict(settings or {})
    if minutes is not None:
        given["minutes"] = minutes
    if encoders:
        many = "encoders" in model_class.Settings.model_fields
        if not many and len(encoders) > 1:
            raise InputError(f"{model} takes one encoder, not {len(encoders)}.")
        given |= {"encoders": list(encoders)} if many else {"encoder": encoders[0]}
    chosen, alarm = read_settings(model_class.Settings, given)
    if not any(frame.label == OK for frame in frames):
        raise InputError(
            f"'{seen.name}' has no frame labelled Ok outside its test split. "
            "Import footage of normal work with the label 'ok'."
        )

    recorder = _CurveRecorder(progress)
    footage = Footage(
        frames,
        lambda frame: workspace.media.picture(frame.sha256),
        mask,
        partial(_earlier_runs, workspace, seen),
    )
    fitted = model_class.fit(footage, chosen, recorder)
    progress.step("Setting the threshold")
    held_out = fitted.held_out
    rule = calibrate(held_out, alarm)
    suspects = {frame.id for frame in fitted.suspects}
    trusted = [frame for frame in frames if frame.label == OK and frame.id not in suspects]

    def is_unsafe(picture: Picture) -> bool:
        return fitted.model.read(picture).score > rule.threshold

    sight = Paster(trusted, footage.read, is_unsafe, mask, progress).people(_SIGHT_TRIALS)

    with workspace.scratch() as scratch:
        progress.step("Saving")
        folder = scratch / "run"
        (folder / "model").mkdir(parents=True)
        fitted.model.save(folder / "model")
        OkFrames.of(trusted, workspace.media, mask).save(folder)
        np.savez(
            folder / HELD_OUT_FILE,
            ids=[frame.id for frame in held_out.frames],
            scores=held_out.scores,
            disturbed=held_out.disturbed,
        )
        record = RunRecord(
            model=model,
            settings=chosen.model_dump(mode="json"),
            alarm=alarm,
            rule=rule,
            typical_score=float(np.median(held_out.scores)),
            dataset_version=seen.version,
            suspects=sorted(suspects),
            pasted_people_flagged=sight.frames_caught / sight.frames,
            facts=fitted.facts,
            curves=recorder.curves,
            seconds=time.monotonic() - started,
            packages={"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
            files=hash_files(folder),
        )
        return add_run(workspace, name, seen, record, folder)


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


def read_settings(own: type[Settings], given: Mapping[str, Any]) -> tuple[Settings, AlarmSettings]:
    """One flat mapping, parted into a model's settings and the alarm rule's."""
    known = [*own.model_fields, *AlarmSettings.model_fields]
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"No setting is named '{unknown[0]}'. Settings: {', '.join(known)}.")
    alarm = {name: value for name, value in given.items() if name in AlarmSettings.model_fields}
    try:
        rest = {name: value for name, value in given.items() if name not in alarm}
        return own.model_validate(rest), AlarmSettings.model_validate(alarm)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "settings"
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{place} cannot be {first['input']!r}: {cause}.") from None


class _CurveRecorder(Progress):
    """Passes reports on, and keeps the curves for the run's record."""

    def __init__(self, outer: Progress) -> None:
        self._outer = outer
        self.curves: dict[str, list[tuple[float, float]]] = {}

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._outer.step(stage, done, total)

    def curve(self, name: str, x: float, y: float) -> None:
        if np.isfinite([x, y]).all():
            self.curves.setdefault(name, []).append((float(x), float(y)))
            self._outer.curve(name, float(x), float(y))
