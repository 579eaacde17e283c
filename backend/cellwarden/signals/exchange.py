"""Sensor tables in and out of a dataset."""

import json
import shutil
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cellwarden.errors import InputError
from cellwarden.formats.contents import safe_name, unique_names
from cellwarden.items import GAP, OK
from cellwarden.media.spreadsheets import to_cell
from cellwarden.signals.importing import SYNTHETIC
from cellwarden.signals.importing import import_tables as import_tables
from cellwarden.signals.recording import Recording
from cellwarden.signals.stretches import list_stretches, sensors_of
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace

FORMATS = {
    "csv": "A table for each recording, in its split's folder, with today's labels and groups.",
    "folders": "The files as they were brought, without the labels made since.",
}


def export_tables(workspace: Workspace, dataset: Dataset, format: str, out: Path) -> int:
    """Returns how many rows were written."""
    if format not in FORMATS:
        raise InputError(f"Sensor tables export as {' or '.join(FORMATS)}, not as '{format}'.")
    if dataset.synthetic:
        (out / SYNTHETIC).write_text(json.dumps({"dataset": dataset.name, "synthetic": True}))
    stretches = list_stretches(workspace, dataset)
    if format == "folders":
        files = {s.about.sha256: PurePosixPath(s.item.name) for s in stretches}
        for sha256, name in files.items():
            path = out.joinpath(*map(safe_name, name.with_suffix("").parts))
            path = path.with_name(path.name + name.suffix)
            if path.exists():
                path = path.with_stem(f"{path.stem} {sha256[:8]}")
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(workspace.media.path(sha256), path)
        return sum(stretch.rows for stretch in stretches)

    sensors = sensors_of(workspace, dataset)
    stretches = [stretch for stretch in stretches if stretch.item.split != GAP]
    stems = unique_names(PurePosixPath(stretch.item.name).stem for stretch in stretches)
    for stretch, stem in zip(stretches, stems, strict=True):
        path = out / str(stretch.item.split) / f"{stem}.csv"
        path.parent.mkdir(exist_ok=True)
        write_table(stretch.load(workspace, sensors), path)
    return sum(stretch.rows for stretch in stretches)


def write_table(recording: Recording, path: Path) -> None:
    columns = {} if recording.times is None else {"time_s": pa.array(recording.times.round(6))}
    for name, values in zip(recording.sensors, recording.values.T, strict=True):
        columns[to_cell(name)] = pa.array(values, from_pandas=True)
    labels = np.full(len(recording), OK, object)
    for start, end, label in recording.intervals:
        labels[start:end] = to_cell(label)
    columns["label"] = pa.array(labels)
    for role, name in recording.group._asdict().items():
        if name:
            columns[role] = pa.repeat(to_cell(name), len(recording))
    pyarrow.csv.write_csv(pa.table(columns), path)
