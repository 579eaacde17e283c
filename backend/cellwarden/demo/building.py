"""The demo workspace: simulated footage, and runs really trained on it."""

from dataclasses import dataclass
from typing import Any

from cellwarden.demo import cell
from cellwarden.evaluating import evaluate
from cellwarden.frames import Incoming
from cellwarden.importing import add_frames
from cellwarden.jobs.records import Step, list_jobs, new_job
from cellwarden.jobs.running import start_job
from cellwarden.masking import set_mask
from cellwarden.media.images import to_jpeg
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.training import train
from cellwarden.workspace.datasets import NewItem, find_dataset, mask_sha256
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import SIMULATOR
from cellwarden.workspace.runs import latest_evaluations, list_runs
from cellwarden.workspace.store import Intake

TITLE = "Build the demo"
CELL = "demo-cell"
RUNS: dict[str, dict[str, Any]] = {
    "demo-patch-memory": {"minutes": 1.0},
}


@dataclass(frozen=True)
class Demo:
    summary: str


def start_demo(workspace: Workspace) -> None:
    """Build in the background whatever is still missing."""
    under_way = any(job.title == TITLE and job.state == "running" for job in list_jobs(workspace))
    if not under_way and _unfinished(workspace):
        start_job(workspace, new_job(workspace, TITLE, [Step(kind="demo", arguments={})]))


def build_demo(workspace: Workspace, *, progress: Progress = SILENT) -> Demo:
    """Picks up where an interrupted build stopped."""
    dataset = find_dataset(workspace, CELL)
    if not dataset:
        _simulate_cell(workspace, progress)
    if not dataset or (not list_runs(workspace) and not mask_sha256(workspace, dataset)):
        set_mask(workspace, CELL, cell.region_mask())
    for name in _unfinished(workspace):
        if not list_runs(workspace, name):
            train(workspace, CELL, name, **RUNS[name], progress=progress)
        evaluate(workspace, name, progress=progress)
    return Demo(
        f"The demo is ready: {counted(len(RUNS), 'run')}, really trained on short budgets, "
        "on synthetic footage."
    )


def _unfinished(workspace: Workspace) -> list[str]:
    evaluated = latest_evaluations(workspace)
    finished = {run.name for run in list_runs(workspace) if run.id in evaluated}
    return [name for name in RUNS if name not in finished]


def _simulate_cell(workspace: Workspace, progress: Progress) -> None:
    with workspace.scratch() as scratch:
        intake = Intake(workspace.media, scratch)
        frames = []
        for recording in progress.track("Simulating the cell", cell.recordings()):
            for shot in recording.shots():
                height, width = shot.picture.shape[:2]
                item = NewItem(
                    name=f"{recording.name}_{shot.position:05d}.jpg",
                    recording=recording.name,
                    position=shot.position,
                    time_s=shot.position / recording.fps,
                    sha256=intake.add_bytes(to_jpeg(shot.picture)),
                    width=width,
                    height=height,
                    video=None,
                )
                frames.append(Incoming(item, shot.label, recording.split, shot.boxes))
        add_frames(workspace, "cell", CELL, frames, intake, origin=SIMULATOR)
