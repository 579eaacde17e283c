"""A job's folder: what was asked, where it stands, and a lock that its process holds.

Jobs report many times a second, so they live in files and leave the database to results.
"""

import os
import shutil
import time
import uuid
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, field_serializer

from cellwarden.workspace.folder import Workspace, is_locked

STATE, LOCK, CANCEL, LOG, UPLOADS = "job.json", "alive.lock", "cancel", "log.txt", "uploads"


class Step(BaseModel, frozen=True):
    """One call of a function in `running.STEPS`, with its arguments after the workspace."""

    kind: str
    arguments: dict[str, Any]

    @field_serializer("arguments", when_used="json")
    def _as_text(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A path on a command line may be any bytes. That job runs from memory, not from JSON."""
        if not isinstance(paths := arguments.get("paths"), list):
            return arguments
        return arguments | {"paths": [os.fsencode(p).decode(errors="replace") for p in paths]}


class Job(BaseModel):
    id: str
    title: str
    user: str
    steps: list[Step]
    started: float
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    """Of this stage."""
    curves: dict[str, list[tuple[float, float]]] = {}
    messages: list[str] = []
    """What each finished step said, then the cause of any failure."""

    def save(self, workspace: Workspace) -> None:
        draft = job_folder(workspace, self.id) / "draft.json"
        draft.write_text(self.model_dump_json(), encoding="utf-8")
        draft.replace(draft.with_name(STATE))


def job_folder(workspace: Workspace, job: str) -> Path:
    return workspace.folder / "jobs" / job


def new_job(workspace: Workspace, title: str, steps: list[Step]) -> Job:
    """Not listed until its process has taken the lock and saved it."""
    for left in workspace.folder.glob(f"jobs/*/{UPLOADS}"):  # by a process that was killed
        if left.with_name(STATE).exists() and not is_locked(left.with_name(LOCK)):
            shutil.rmtree(left, ignore_errors=True)
    now = time.time()
    job_id = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now))}-{uuid.uuid4().hex[:6]}"
    job_folder(workspace, job_id).mkdir(parents=True)
    return Job(id=job_id, title=title, user=workspace.user, steps=steps, started=now)


def get_job(workspace: Workspace, job: str) -> Job | None:
    folder = job_folder(workspace, job)

    def read() -> Job:
        return Job.model_validate_json((folder / STATE).read_bytes())

    try:
        found = read()
        # Read again after the look at the lock: the job may have finished in between.
        if found.state == "running" and not is_locked(folder / LOCK):
            found = read()
            if found.state == "running":
                found.state = "failed"
                found.messages.append(
                    "Its process ended without a word: it was killed, ran out of memory or the "
                    "machine restarted. The unfinished step kept nothing."
                )
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        return None
    return found


def list_jobs(workspace: Workspace, limit: int = 50) -> list[Job]:
    """Newest first."""
    folders = sorted((workspace.folder / "jobs").glob("*"), reverse=True)[:limit]
    jobs = [job for folder in folders if (job := get_job(workspace, folder.name))]
    return sorted(jobs, key=lambda job: job.started, reverse=True)


def cancel_job(workspace: Workspace, job: Job) -> None:
    if job.user != workspace.user:
        workspace.allow("cancel another's job")
    (job_folder(workspace, job.id) / CANCEL).touch()
