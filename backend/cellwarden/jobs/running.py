"""Running a job, here or in a process of its own."""

import _thread
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import Any

from filelock import FileLock

from cellwarden.jobs.failures import cause_of
from cellwarden.jobs.records import (
    CANCEL,
    LOCK,
    LOG,
    UPLOADS,
    Job,
    Step,
    get_job,
    job_folder,
    new_job,
)
from cellwarden.media.uploads import save_upload, without_folder
from cellwarden.progress import SILENT, Progress
from cellwarden.workspace.folder import Workspace

# A job names one of these and never a function, so that nothing in a workspace can run code.
# Each takes the workspace and `progress`, and returns something with a `summary`.
STEPS = {
    "check": "cellwarden.analysis.checking:check_data",
    "clever hans": "cellwarden.thermal.clever_hans:clever_hans",
    "compare": "cellwarden.analysis.comparing:prepare_comparison",
    "demo": "cellwarden.demo.building:build_demo",
    "evaluate": "cellwarden.evaluating:evaluate",
    "experiments": "cellwarden.hazards.experiments:run_experiments",
    "explain": "cellwarden.analysis.explaining:check_explanations",
    "import": "cellwarden.importing.files:import_files",
    "line up": "cellwarden.analysis.lineup:prepare_lineup",
    "paper split": "cellwarden.thermal.paper_split:try_paper_split",
    "spans": "cellwarden.procedure.spans:compare_spans",
    "study sensors": "cellwarden.signals.contamination:study_sensors",
    "replay": "cellwarden.monitor.reviewing:replay",
    "survey": "cellwarden.analysis.surveying:survey",
    "sweep": "cellwarden.evidence.sweep:sweep",
    "train": "cellwarden.training:train",
}
_REPORT_EVERY_S = 0.25
# How long a cancelled job may take to come out of a library's call before its process just ends.
_GRACE_S = 5.0


def start_job(workspace: Workspace, job: Job) -> Job:
    """Run a `new_job` in a process that outlives this one. Returns once it is under way."""
    for step in job.steps:
        workspace.allow(step.kind)
    folder = job_folder(workspace, job.id)
    with (folder / LOG).open("ab") as log:
        process = subprocess.Popen(
            # -P: a module in the folder that the user happens to stand in must not be imported.
            [sys.executable, "-P", "-m", "cellwarden.jobs", str(workspace.folder)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    waiter = threading.Thread(
        target=process.communicate, args=[job.model_dump_json().encode()], daemon=True
    )
    waiter.start()
    while waiter.is_alive() and not get_job(workspace, job.id):
        waiter.join(0.02)
    if started := get_job(workspace, job.id):
        return started
    job.state, job.messages = "failed", [f"Its process did not start. See {folder / LOG}."]
    job.save(workspace)
    return job


def run_here(workspace: Workspace, title: str, step: Step, progress: Progress = SILENT) -> Any:
    """Run one step in the main thread, as a job that the dashboard sees and can cancel."""
    return run_job(workspace, new_job(workspace, title, [step]), progress)


def run_job(workspace: Workspace, job: Job, progress: Progress = SILENT) -> Any:
    """Returns the last step's result. A failure is recorded, and raised."""
    folder = job_folder(workspace, job.id)
    result = None
    with FileLock(folder / LOCK):
        job.save(workspace)
        try:
            with _watched(workspace, job):
                for step in job.steps:
                    function = resolve_name(STEPS[step.kind])
                    result = function(
                        workspace, **step.arguments, progress=_Reporter(job, progress)
                    )
                    job.messages.append(without_folder(result.summary, folder / UPLOADS))
            job.state = "done"
        except KeyboardInterrupt:
            job.state = "cancelled"
            raise
        except Exception as error:
            job.state = "failed"
            job.messages.append(without_folder(cause_of(error), folder / UPLOADS))
            raise
        finally:
            shutil.rmtree(folder / UPLOADS, ignore_errors=True)
            with suppress(OSError):  # a full disk must not hide how the work itself ended
                job.save(workspace)
    return result


def keep_upload(workspace: Workspace, job: Job, name: str, data: bytes | memoryview) -> str:
    """Hold an uploaded file until the job ends. Returns its path."""
    return str(save_upload(job_folder(workspace, job.id) / UPLOADS, name, data))


@contextmanager
def _watched(workspace: Workspace, job: Job) -> Iterator[None]:
    """Save the job's state every so often, and interrupt the main thread when it is cancelled."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_REPORT_EVERY_S):
            with suppress(OSError):  # a full disk is for the work itself to report
                job.model_copy(update={"curves": dict(job.curves)}).save(workspace)
            if (job_folder(workspace, job.id) / CANCEL).exists():
                _thread.interrupt_main()
                if not finished.wait(_GRACE_S):
                    job.state = "cancelled"
                    job.save(workspace)
                    os._exit(130)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


class _Reporter(Progress):
    def __init__(self, job: Job, outer: Progress) -> None:
        self._job = job
        self._outer = outer
        self._since = time.monotonic(), 0

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        job, now = self._job, time.monotonic()
        if stage != job.stage or done < job.done:
            self._since = now, done
        then, done_then = self._since
        job.stage, job.done, job.total = stage, int(done), int(total)
        known = total and done > done_then
        job.seconds_left = (now - then) / (done - done_then) * (total - done) if known else None
        self._outer.step(stage, done, total)

    def curve(self, name: str, x: float, y: float) -> None:
        self._job.curves[name] = [*self._job.curves.get(name, []), (x, y)]
        self._outer.curve(name, x, y)
