"""Training a run: fit a model, set its alarm rule, and record all that went into it."""

import platform
import time
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from pydantic import ValidationError

from cellwarden.errors import InputError, refusal
from cellwarden.evaluation.alarm import AlarmSettings
from cellwarden.models import Settings
from cellwarden.parts import Lesson
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import Channel, get_channel, get_model
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import (
    Run,
    RunRecord,
    add_run,
    free_run_name,
    hash_files,
)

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
    channel = get_channel(seen.channel)
    model = model or channel.default_model
    model_class = get_model(seen.channel, model)
    given = dict(settings or {})
    if minutes is not None:
        given["minutes"] = minutes
    if encoders:
        many = "encoders" in model_class.Settings.model_fields
        if not many and len(encoders) > 1:
            raise InputError(f"{model} takes one encoder, not {len(encoders)}.")
        given |= {"encoders": list(encoders)} if many else {"encoder": encoders[0]}
    chosen, alarm = read_settings(channel, model_class.Settings, given)

    recorder = _CurveRecorder(progress)
    with workspace.scratch() as scratch:
        folder = scratch / "run"
        (folder / "model").mkdir(parents=True)
        lesson = Lesson(workspace, seen, model_class, chosen, alarm, folder, recorder)
        record = RunRecord(
            **dict(channel.training.train(lesson)),
            model=model,
            settings=chosen.model_dump(mode="json"),
            alarm=alarm,
            dataset_version=seen.version,
            curves=recorder.curves,
            seconds=time.monotonic() - started,
            packages={"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
            files=hash_files(folder),
        )
        return add_run(workspace, name, seen, record, folder)


def read_settings(
    channel: Channel, own: type[Settings], given: Mapping[str, Any]
) -> tuple[Settings, AlarmSettings]:
    """One flat mapping, parted into a model's settings and the alarm rule's."""
    known = [*own.model_fields, *channel.alarm_settings]
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"No setting is named '{unknown[0]}'. Settings: {', '.join(known)}.")
    alarm = {name: value for name, value in given.items() if name in channel.alarm_settings}
    try:
        rest = {name: value for name, value in given.items() if name not in alarm}
        return own.model_validate(rest), AlarmSettings.model_validate(alarm)
    except ValidationError as error:
        raise refusal(error) from None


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
