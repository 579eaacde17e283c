"""The cell's part of the demo."""

from dataclasses import replace
from typing import Any

from cellwarden.analysis.checking import check_data
from cellwarden.analysis.comparing import prepare_comparison
from cellwarden.analysis.explaining import check_explanations, latest_check
from cellwarden.demo.cell import recordings, region_mask
from cellwarden.demo.steps import Part, ensure_run
from cellwarden.importing.files import add_frames
from cellwarden.importing.frames import Incoming
from cellwarden.items import TRAIN
from cellwarden.masking import set_mask
from cellwarden.media.images import to_jpeg
from cellwarden.progress import Progress
from cellwarden.workspace.datasets import NewItem, find_dataset, mask_sha256
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import SIMULATOR
from cellwarden.workspace.runs import list_runs
from cellwarden.workspace.store import Intake

CELL = "demo-cell"
FIRST, LAST = "demo-patch-memory", "demo-hybrid"
ENCODERS = ("resnet18", "efficientnet_b0", "mobilenetv3_large_100")
RUNS: dict[str, dict[str, Any]] = {
    FIRST: {"minutes": 1.5},
    **{
        f"demo-{encoder}": {"model": "contrastive", "encoders": [encoder], "minutes": 0.6}
        for encoder in ENCODERS
    },
    LAST: {"model": "hybrid", "encoders": ENCODERS[:2], "minutes": 0.8},
}
EXPLAINED_FRAMES = 8


def build(workspace: Workspace, progress: Progress) -> None:
    """The footage and the default model."""
    dataset = find_dataset(workspace, CELL)
    if not dataset:
        _simulate_cell(workspace, progress)
    if not dataset or (not list_runs(workspace, FIRST) and not mask_sha256(workspace, dataset)):
        set_mask(workspace, CELL, region_mask())
    ensure_run(workspace, CELL, FIRST, progress, **RUNS[FIRST])


def add_the_papers_models(workspace: Workspace, progress: Progress) -> None:
    for name, how in RUNS.items():
        ensure_run(workspace, CELL, name, progress, **how)
    check_data(workspace, CELL, progress=Part(progress, "Data check"))
    prepare_comparison(workspace, CELL, progress=Part(progress, "Comparison"))
    for name in () if is_complete(workspace) else (FIRST, LAST):
        part = Part(progress, "Explanations")
        check_explanations(workspace, name, frames=EXPLAINED_FRAMES, progress=part)


def is_complete(workspace: Workspace) -> bool:
    return any(latest_check(workspace, run) for run in list_runs(workspace, LAST))


def _simulate_cell(workspace: Workspace, progress: Progress) -> None:
    with workspace.scratch() as scratch:
        intake = Intake(workspace.media, scratch)
        frames = []
        # One more day in the same cell comes without labels, to give the studio some work.
        walks = next(r for r in recordings(seed=1) if r.split == TRAIN and "walk" in r.name)
        fresh = replace(walks, name="new-footage")
        for recording in progress.track("Simulating the cell", [*recordings(), fresh]):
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
