"""What the server tells the studio. Lists go as columns or rows: 100,000 objects would be slow."""

import threading
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellwarden.analysis.surveying import is_surveyed, suggesting_run, survey_file
from cellwarden.errors import InputError
from cellwarden.evaluation.style import Look
from cellwarden.items import KO
from cellwarden.jobs.records import Step, get_job, list_jobs, new_job
from cellwarden.jobs.running import start_job
from cellwarden.masking import mask_outlines
from cellwarden.prose import duration, label_name
from cellwarden.workspace.datasets import Dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_setups import get_setup
from cellwarden.workspace.label_states import frame_table, frames_stamp, list_states
from cellwarden.workspace.runs import Run
from cellwarden_annotations import history as histories
from cellwarden_annotations.classes import PERSON_BOX, by_boxes, list_classes
from cellwarden_annotations.queues import hand_back, hand_out
from cellwarden_annotations.recording import record
from cellwarden_annotations.strokes import Stroke
from cellwarden_annotations.suggestions import Hints, get_hints
from cellwarden_app import served
from cellwarden_app.studio.questions import AboutFrame, AboutRun, Frames, Leave, Sync

_starting = threading.Lock()


def frames(asked: Frames) -> dict[str, Any]:
    workspace = _as(asked.user)
    with workspace.read():
        dataset = get_dataset(workspace, asked.dataset)
        born, stamp = frames_stamp(workspace, dataset)
        table = None if asked.held == (born, stamp) else frame_table(workspace, dataset)
        classes, setup = list_classes(workspace, dataset), get_setup(workspace, dataset)
    among: list[str | None] = [n for n in (*classes.labels, *classes.boxes) if n != PERSON_BOX]
    return {
        "user": workspace.user,
        "born": born,
        "stamp": stamp,
        "byBoxes": by_boxes(dataset),
        "suggestOnTest": setup.suggest_on_test,
        "watched": mask_outlines(served.mask(dataset)),
        "labels": classes.labels,
        "boxClasses": classes.boxes,
        "looks": [
            [name, label_name(name), Look(KO if name == PERSON_BOX else name, among).colour]
            for name in {*classes.labels, *classes.boxes}
        ],
        "table": table and _listed(table),
    }


def _listed(table: dict[str, NDArray[Any]]) -> dict[str, list[Any]]:
    recordings = table.pop("recording")
    firsts = np.flatnonzero(np.append(True, recordings[1:] != recordings[:-1])[: len(recordings)])
    starts = [[recordings[first], first] for first in firsts.tolist()]
    return {"recordings": starts} | {name: column.tolist() for name, column in table.items()}


def sync(asked: Sync) -> dict[str, Any]:
    workspace = _as(asked.user)
    if _born(asked.dataset) != asked.born:
        raise InputError("This server shows another workspace now. Reload the page.")
    strokes, refused = [], {}
    for fields in asked.strokes:
        try:
            strokes.append(Stroke.read(fields))
        except InputError as error:
            refused[str(fields.get("key"))] = str(error)
    if strokes:
        record(workspace, asked.dataset, *strokes, refused=refused)

    # One connection for all: opening the database is most of the cost of a save.
    with workspace.read():
        dataset = get_dataset(workspace, asked.dataset)
        _, stamp = frames_stamp(workspace, dataset)
        blind = asked.order != "review"
        states = list_states(
            workspace, dataset, by_boxes=by_boxes(dataset), since=asked.since, blind=blind
        )
    runs, handout = served.runs(), None
    run = runs.get(asked.run or "")
    if asked.hand_out:
        known = _hints(dataset, asked.run) if asked.order in ("stretches", "doubtful") else None
        handout = hand_out(
            workspace, dataset.name, asked.order, start=asked.start, run=asked.run, hints=known
        )
    return {
        "version": dataset.version,
        "stamp": stamp,
        "refused": refused,
        "states": states,
        "handout": handout and asdict(handout),
        "runs": [run.name for run in runs.values() if run.dataset.channel == dataset.channel],
        "surveyed": _surveyed(dataset, run),
        "job": _job(asked.job),
    }


def hints(asked: AboutRun) -> dict[str, Any]:
    dataset = _dataset(asked.dataset)
    surveyed = _surveyed(dataset, served.runs().get(asked.run or ""))
    known = _hints(dataset, asked.run)
    marked = np.flatnonzero(~np.isnan(known.peak[:, 0]))
    return {
        "surveyed": surveyed,
        "compared": known.compared,
        "novelty": (known.novelty * 255).astype(int).tolist(),
        "stretch": known.stretch.tolist(),
        "suggestion": (known.suggested.astype(int) + known.unsafe).tolist(),
        "doubt": (known.doubt * 255).astype(int).tolist(),
        "boxes": {at: list(map(asdict, own)) for at, own in (known.boxes or {}).items()},
        "peaks": dict(zip(marked.tolist(), known.peak[marked].round(1).tolist(), strict=True)),
    }


def survey(asked: AboutRun) -> dict[str, Any]:
    """Starts a job for what is not surveyed yet, unless one is under way."""
    workspace, dataset = _as(asked.user), _dataset(asked.dataset)
    run = suggesting_run(workspace, dataset, asked.run) if asked.run else None
    if is_surveyed(workspace, dataset, run):
        return {"job": None}
    step = Step(
        kind="survey", arguments={"dataset": dataset.name, "run": asked.run, "yielding": True}
    )
    with _starting:
        job = next(
            (job for job in list_jobs(workspace) if job.state == "running" and job.steps == [step]),
            None,
        ) or start_job(workspace, new_job(workspace, f"Look through {dataset.name}", [step]))
    return {"job": job.id}


def history(asked: AboutFrame) -> list[dict[str, Any]]:
    return list(map(asdict, histories.history(served.workspace(), asked.dataset, asked.item)))


def leave(asked: Leave) -> None:
    hand_back(_as(asked.user), asked.dataset, asked.order)


def _as(user: str) -> Workspace:
    """Without accounts, people go by the name that they type."""
    workspace = served.workspace()
    if workspace.roles is None:
        return workspace.acting_as(user)
    if user != workspace.user:
        raise InputError(f"'{workspace.user}' is signed in now. Reload the page.")
    return workspace


def _dataset(name: str) -> Dataset:
    return served.datasets().get(name) or get_dataset(served.workspace(), name)


@lru_cache(64)
def _born(dataset: str) -> str:
    return frames_stamp(served.workspace(), _dataset(dataset))[0]


def _surveyed(dataset: Dataset, run: Run | None) -> str:
    """Changes whenever a survey saves. Empty while there is none."""
    files = dict.fromkeys(survey_file(served.workspace(), dataset, of) for of in (None, run))
    return " ".join(f"{file.stem} {file.stat().st_mtime_ns}" for file in files if file.exists())


def _hints(dataset: Dataset, run: str | None) -> Hints:
    with served.workspace().read():
        judge = served.runs().get(run or "")
        stamp = frames_stamp(served.workspace(), dataset), _surveyed(dataset, judge)
    return _hints_at(dataset.name, run, stamp)


@lru_cache(4)
def _hints_at(dataset: str, run: str | None, _stamp: object) -> Hints:
    return get_hints(served.workspace(), _dataset(dataset), run)


def _job(job_id: str | None) -> dict[str, Any] | None:
    job = get_job(served.workspace(), job_id) if job_id else None
    if job is None or job.state == "done":
        return None
    if job.state != "running":
        return {"running": False, "said": f"{job.title}: {job.state}. {' '.join(job.messages)}"}
    left = f", about {duration(max(1, job.seconds_left))} left" if job.seconds_left else ""
    said = f"Looking through the footage. {job.stage}{left}"
    return {"running": True, "said": said, "share": job.done / (job.total or 1)}
