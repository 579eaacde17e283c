"""The demo's assembly bench, and a run of the default model on it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cellwarden.demo.procedure.bench import FPS
from cellwarden.demo.procedure.cycles import CRF, Take, takes
from cellwarden.demo.steps import ensure_run
from cellwarden.importing.files import DEFAULT_FPS, add_frames
from cellwarden.importing.frames import Incoming, read_frames
from cellwarden.items import OK
from cellwarden.media.folders import Placement
from cellwarden.media.sources import find_sources
from cellwarden.media.video import write_video
from cellwarden.parallel import in_threads
from cellwarden.procedure.steps import name_steps, named_steps
from cellwarden.progress import SILENT, Progress
from cellwarden.workspace.datasets import find_dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import SIMULATOR
from cellwarden.workspace.store import Intake

DATASET = "demo-procedure"
TAKES = takes(train=30, correct=5, each_fault=2)
# One more recording comes uncut and without labels, to give the Label page some work.
SHIFT = takes(train=3, correct=0, each_fault=0, seed=1)


def build(workspace: Workspace, progress: Progress) -> None:
    if not find_dataset(workspace, DATASET):
        simulate(workspace, DATASET, TAKES, SHIFT, progress)
    if not named_steps(workspace, get_dataset(workspace, DATASET)):
        for take in TAKES[:2]:
            starts = {round(start_s, 1): name for name, start_s in take.work.steps}
            name_steps(workspace, DATASET, take.name, starts)
    ensure_run(workspace, DATASET, "demo-cycle-alignment", progress)


def simulate(
    workspace: Workspace,
    name: str,
    filmed: Sequence[Take],
    shift: Sequence[Take] = (),
    progress: Progress = SILENT,
) -> None:
    """Import `filmed`, with each fault marked from when it began, and `shift` as one recording."""
    with workspace.scratch() as scratch:
        intake = Intake(workspace.media, scratch)

        def read(video: Path, split: str | None, label: str | None) -> list[Incoming]:
            [source] = find_sources(video, scratch).sources
            files = [(source, Placement(split, label, video.stem, 0))]
            return read_frames(files, intake, SILENT, DEFAULT_FPS, None, {})[source]

        def marked(take: Take) -> list[Incoming]:
            frames = read(take.write(scratch), take.split, take.label)
            began_s = min(take.work.fault_s or 0.0, frames[-1].item.time_s or 0.0)
            return [replace(f, label=OK) if (f.item.time_s or 0) < began_s else f for f in frames]

        cycles = in_threads(marked, progress.track("Simulating the bench", filmed))
        frames = [frame for cycle in cycles for frame in cycle]
        if shift:
            video = scratch / "new-shift.mp4"
            write_video(video, (picture for take in shift for picture in take.pictures()), FPS, CRF)
            frames += read(video, None, None)
        add_frames(workspace, "procedure", name, frames, intake, origin=SIMULATOR)
