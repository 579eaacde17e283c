"""The demo workspace: simulated footage, and runs really trained on it."""

from dataclasses import dataclass, replace
from typing import Any

from cellwarden.analysis.checking import check_data
from cellwarden.analysis.comparing import prepare_comparison
from cellwarden.analysis.explaining import check_explanations, latest_check
from cellwarden.demo import cell
from cellwarden.evaluating import evaluate
from cellwarden.importing.files import add_frames
from cellwarden.importing.frames import Incoming
from cellwarden.items import TRAIN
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
FIRST, LAST = "demo-patch-memory", "demo-hybrid"
ENCODERS = ("resnet18", "efficientnet_b0", "mobilenetv3_large_100")
RUNS: dict[str, dict[str, Any]] = {
    FIRST: {"minutes": 1.5},
    **{
        f"demo-{encoder}": {"model": "contrastive", "encoders": [encoder], "minutes": 0.8}
        for encoder in ENCODERS
    },
    LAST: {"model": "hybrid", "encoders": ENCODERS[:2], "minutes": 0.8},
}
EXPLAINED_FRAMES = 12


@dataclass(frozen=True)
class Demo:
    summary: str


def start_demo(workspace: Workspace) -> None:
    """Build in the background whatever is still missing."""
    under_way = any(job.title == TITLE and job.state == "running" for job in list_jobs(workspace))
    if not under_way and not _is_built(workspace):
        start_job(workspace, new_job(workspace, TITLE, [Step(kind="demo", arguments={})]))


def build_demo(workspace: Workspace, *, progress: Progress = SILENT) -> Demo:
    """Picks up where an interrupted build stopped."""
    dataset = find_dataset(workspace, CELL)
    if not dataset:
        _simulate_cell(workspace, progress)
    if not dataset or (not list_runs(workspace) and not mask_sha256(workspace, dataset)):
        set_mask(workspace, CELL, cell.region_mask())
    for number, (name, how) in enumerate(RUNS.items(), 1):
        part = _Part(progress, f"Run {number} of {len(RUNS)}, {name}")
        [run] = list_runs(workspace, name) or [train(workspace, CELL, name, **how, progress=part)]
        if run.id not in latest_evaluations(workspace):
            evaluate(workspace, name, progress=part)
    check_data(workspace, CELL, progress=_Part(progress, "Data check"))
    prepare_comparison(workspace, CELL, progress=_Part(progress, "Comparison"))
    for name in () if _is_built(workspace) else (FIRST, LAST):
        part = _Part(progress, "Explanations")
        check_explanations(workspace, name, frames=EXPLAINED_FRAMES, progress=part)
    return Demo(
        f"The demo is ready: {counted(len(RUNS), 'run')}, really trained on short budgets, "
        "on synthetic footage."
    )


def _is_built(workspace: Workspace) -> bool:
    return any(latest_check(workspace, run) for run in list_runs(workspace, LAST))


class _Part(Progress):
    """Says which part of the demo a stage belongs to."""

    def __init__(self, outer: Progress, name: str) -> None:
        self._outer = outer
        self._name = name

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._outer.step(f"{self._name}. {stage}", done, total)

    def curve(self, name: str, x: float, y: float) -> None:
        self._outer.curve(f"{self._name}. {name}", x, y)


def _simulate_cell(workspace: Workspace, progress: Progress) -> None:
    with workspace.scratch() as scratch:
        intake = Intake(workspace.media, scratch)
        frames = []
        # One more day in the same cell comes without labels, to give the studio some work.
        walks = next(r for r in cell.recordings(seed=1) if r.split == TRAIN and "walk" in r.name)
        fresh = replace(walks, name="new-footage")
        for recording in progress.track("Simulating the cell", [*cell.recordings(), fresh]):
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
                label, boxes = (None, None) if recording is fresh else (shot.label, shot.boxes)
                frames.append(Incoming(item, label, recording.split, boxes))
        add_frames(workspace, "cell", CELL, frames, intake, origin=SIMULATOR)
