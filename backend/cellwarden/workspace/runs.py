"""Trained runs and their evaluations."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import AlarmRule, AlarmSettings
from cellwarden.evaluation.headline import Figure
from cellwarden.items import clean_name
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset, get_dataset, list_datasets, teaches_the_same
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.store import file_sha256

# A sound monitor misses a pasted person now and then, where the clothes match the floor.
FEWEST_PEOPLE_FLAGGED = 0.7


class Trained(BaseModel, frozen=True):
    """What a channel's training found out."""

    rule: AlarmRule
    typical_score: float = 0.0
    """The median over held-out normal data: where heatmaps are calm."""
    said: str = ""
    """How the run decides, in a sentence."""
    validation: Figure | None = None
    """On data held out from training, never the test: what a recommendation goes by."""
    suspects: list[int] = []
    """Items labelled Ok that were left out because they do not look it."""
    pasted_people_flagged: float | None = None
    """The share of generated people, pasted into Ok frames, that were called unsafe at the
    false-alarm rate asked for."""
    threshold_lowered: bool = False
    """Since that share was too low."""
    facts: dict[str, str | int | float] = {}
    """What the training chose, by names fit to show."""


class RunRecord(Trained, frozen=True):
    """All that went into a run. Its items and labels are the dataset's at `dataset_version`."""

    model: str
    settings: dict[str, Any]
    alarm: AlarmSettings
    dataset_version: int
    curves: dict[str, list[tuple[float, float]]]
    seconds: float
    packages: dict[str, str]
    files: dict[str, str]
    """The SHA-256 of each file in the run's folder."""


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    dataset: Dataset
    """At the version that the run saw."""
    author: str
    time: str
    record: RunRecord
    stored: str = field(repr=False)
    """The record as the workspace holds it."""

    @property
    def summary(self) -> str:
        trained = f"Trained '{self.name}' in {self.record.seconds:.0f} s."
        return " ".join(filter(None, [trained, self.record.said, self.warning]))

    @property
    def sha256(self) -> str:
        """Of its record, and so of its settings, its threshold and each of its files."""
        return hashlib.sha256(self.stored.encode()).hexdigest()

    @property
    def warning(self) -> str:
        flagged = self.record.pasted_people_flagged
        if flagged is None or flagged >= FEWEST_PEOPLE_FLAGGED:
            return ""
        saw = f"it flagged only {flagged:.0%} of the people pasted into its Ok frames"
        return (
            f"Expect false stops from '{self.name}': {saw}, so its threshold was lowered until it "
            f"saw them, and {self.record.rule.false_alarm_rate:.0%} of Ok frames now pass it."
            if self.record.threshold_lowered
            else f"Do not rely on '{self.name}': {saw}."
        ) + (
            " If passers-by show in the footage, mask them out and train again; else give it more "
            "footage or more time."
        )


class Scored(NamedTuple):
    item: int
    score: float
    ms: float
    peak_x: float | None
    peak_y: float | None


class StoredEvaluation(NamedTuple):
    id: int
    run: int
    version: int
    report: str


def run_folder(workspace: Workspace, run: Run) -> Path:
    return workspace.folder / "runs" / str(run.id)


def list_runs(workspace: Workspace, name: str | None = None) -> list[Run]:
    with workspace.read() as db:
        datasets = {dataset.id: dataset for dataset in list_datasets(workspace)}
        rows = db.execute(
            "SELECT id, name, dataset, author, time, record FROM runs JOIN audit ON seq = entry "
            "WHERE name = coalesce(?, name) ORDER BY id",
            [name],
        ).fetchall()
    runs = []
    for run_id, run_name, dataset, author, time, text in rows:
        record = RunRecord.model_validate_json(text)
        seen = replace(datasets[dataset], version=record.dataset_version)
        runs.append(Run(run_id, run_name, seen, author, time, record, text))
    return runs


def count_runs(workspace: Workspace) -> int:
    with workspace.read() as db:
        [(count,)] = db.execute("SELECT count(*) FROM runs").fetchall()
    return count


def get_run(workspace: Workspace, name: str) -> Run:
    if found := list_runs(workspace, clean_name(name, "run")):
        return found[0]
    known = ", ".join(run.name for run in list_runs(workspace)[-20:]) or "none yet"
    raise InputError(f"{workspace.folder}: no run is named '{name}'. Runs here: {known}.")


def free_run_name(workspace: Workspace, name: str) -> str:
    name = clean_name(name, "run")
    if list_runs(workspace, name):
        raise InputError(f"A run named '{name}' exists, and runs are kept. Choose another name.")
    return name


def hash_files(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_sha256(path) for path in files}


def add_run(
    workspace: Workspace, name: str, dataset: Dataset, record: RunRecord, files: Path
) -> Run:
    """Record a run, and move the folder `files` into the workspace as its own."""
    with workspace.write("train") as write:
        name = free_run_name(workspace, name)
        write.append("runs", [(dataset.id, name, record.model_dump_json())])
        write.detail = {"run": name, "dataset": dataset.name, "model": record.model}
        folder = workspace.folder / "runs" / str(write.next_id("runs") - 1)
        shutil.rmtree(folder, ignore_errors=True)  # left by a process killed just here
        folder.parent.mkdir(exist_ok=True)
        files.rename(folder)
    return get_run(workspace, name)


def changed_files(workspace: Workspace, run: Run) -> list[Path]:
    folder = run_folder(workspace, run)
    differing = hash_files(folder).items() ^ run.record.files.items()
    return [folder / name for name in sorted({name for name, _ in differing})]


def require_intact(workspace: Workspace, run: Run) -> None:
    if changed := changed_files(workspace, run):
        raise InputError(f"{changed[0]}: not as it was when '{run.name}' was trained.")


def is_out_of_date(workspace: Workspace, run: Run) -> bool:
    """Whether the frames, labels, splits or mask that it learned from have changed since."""
    with workspace.read():
        return not teaches_the_same(
            workspace, run.dataset, get_dataset(workspace, run.dataset.name)
        )


def add_evaluation(
    write: Write, run: Run, version: int, report: str, scores: Iterable[Scored]
) -> None:
    [evaluation] = write.append("evaluations", [(run.id, version, report)])
    write.append("scores", ((evaluation, *scored) for scored in scores))
    write.detail = {"run": run.name, "dataset": run.dataset.name}


def latest_evaluations(workspace: Workspace) -> dict[int, StoredEvaluation]:
    """By the id of the run."""
    with workspace.read() as db:
        rows = db.execute(
            "SELECT id, run, version, report FROM evaluations "
            "WHERE id IN (SELECT max(id) FROM evaluations GROUP BY run)"
        ).fetchall()
    return {row[1]: StoredEvaluation._make(row) for row in rows}


def list_scores(workspace: Workspace, evaluation: StoredEvaluation) -> dict[int, Scored]:
    """By the id of the item."""
    with workspace.read() as db:
        rows = db.execute(
            "SELECT item, score, ms, peak_x, peak_y FROM scores WHERE evaluation = ?",
            [evaluation.id],
        ).fetchall()
    return {row[0]: Scored._make(row) for row in rows}
