"""The demo's band: the paper's seven activities, and a run of each model."""

import json
from pathlib import Path

import numpy as np

from cellwarden.demo.signals.band import NORMAL, RATE, SENSORS, UNSAFE, Wearer
from cellwarden.demo.steps import Part, ensure_run
from cellwarden.importing.files import import_files
from cellwarden.items import TEST, TRAIN, VAL
from cellwarden.progress import Progress
from cellwarden.registry import SIGNALS
from cellwarden.signals.contamination import latest_study, study_sensors
from cellwarden.signals.exchange import write_table
from cellwarden.signals.importing import SYNTHETIC
from cellwarden.signals.recording import Group, Interval, Recording
from cellwarden.workspace.datasets import find_dataset, get_dataset
from cellwarden.workspace.folder import Workspace

DATASET = "demo-signals"
_SPLITS = (TRAIN, TRAIN, TRAIN, VAL, TEST)


def write_session(folder: Path, seconds: float = 70.0, seed: int = 0) -> None:
    """Five repetitions of each activity, as tables in their splits' folders."""
    wearer, seeds = Wearer(seed), iter(range(1000 * seed + 1, 1000 * seed + 1000))

    def write(split: str, activity: str, repetition: int, lead: str | None = None) -> None:
        doing = (
            [(lead, seconds / 4), (activity, seconds * 3 / 4)] if lead else [(activity, seconds)]
        )
        values = wearer.record(doing, next(seeds))
        start = round(doing[0][1] * RATE)
        recording = Recording(
            activity,
            SENSORS,
            values,
            np.arange(len(values)) / RATE,
            (Interval(start, len(values), activity.lower()),) if lead else (),
            Group("p01", activity, str(repetition)),
        )
        (folder / split).mkdir(parents=True, exist_ok=True)
        write_table(recording, folder / split / f"{activity}_rep{repetition}.csv")

    for activity in NORMAL:
        for repetition, split in enumerate(_SPLITS, 1):
            write(split, activity, repetition)
    # Unsafe work starts out of normal work, so that there is a time to alert.
    for repetition, lead in enumerate(NORMAL, 1):
        write(TEST if repetition <= len(_SPLITS) else VAL, UNSAFE, repetition, lead)
    (folder / SYNTHETIC).write_text(json.dumps({"synthetic": True}))


def build(workspace: Workspace, progress: Progress) -> None:
    part = Part(progress, DATASET)
    if not find_dataset(workspace, DATASET):
        with workspace.scratch() as scratch:
            write_session(scratch / DATASET)
            import_files(workspace, SIGNALS.name, scratch / DATASET, DATASET, progress=part)
    for model in SIGNALS.models:
        ensure_run(workspace, DATASET, f"band-{model}", progress, model=model)
    if not latest_study(workspace, get_dataset(workspace, DATASET)):
        study_sensors(workspace, DATASET, recording=f"{TEST}/{UNSAFE}_rep3.csv", progress=part)
