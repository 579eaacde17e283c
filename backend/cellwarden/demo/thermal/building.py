"""The demo's thermal dataset, its layout and its runs."""

import cv2
import numpy as np

from cellwarden.demo.steps import Part, ensure_run
from cellwarden.demo.thermal import camera, scenarios
from cellwarden.importing.files import add_frames
from cellwarden.importing.frames import Incoming
from cellwarden.importing.greying import turn_grey
from cellwarden.media.flir import ZERO_CELSIUS
from cellwarden.parallel import in_threads
from cellwarden.progress import Progress
from cellwarden.thermal.clever_hans import clever_hans, latest_clever_hans
from cellwarden.thermal.layout import FloorPoint, Layout, Place, Zone, get_layout, set_layout
from cellwarden.workspace.datasets import NewItem, find_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import SIMULATOR
from cellwarden.workspace.runs import get_run, list_runs
from cellwarden.workspace.store import Intake

DATASET, RUN = "demo-thermal", "demo-fast-detector"
MINUTES = 1.3
WATERMARK = 0.0, 0.92, 0.22, 1.0
_KELVIN_A_COUNT = 0.01


def build(workspace: Workspace, progress: Progress) -> None:
    if not find_dataset(workspace, DATASET):
        simulate(workspace, progress)
    if not list_runs(workspace, RUN) and get_layout(workspace, DATASET) == Layout():
        set_layout(workspace, DATASET, layout())
    ensure_run(workspace, DATASET, RUN, progress, minutes=MINUTES)
    if not latest_clever_hans(workspace, get_run(workspace, RUN)):
        clever_hans(workspace, RUN, WATERMARK, progress=Part(progress, "Clever Hans"))


def layout() -> Layout:
    def place(x: float, y: float) -> Place:
        across, down = camera.project([(x, y, 0)])[0][0] / (camera.WIDTH, camera.HEIGHT)
        return round(across, 4), round(down, 4)

    approach = (-2.25, 2.0), (2.25, 2.0), *scenarios.AREA[2:]
    return Layout(
        floor=tuple(FloorPoint(picture=place(*spot), metres=spot) for spot in scenarios.AREA),
        robots=tuple(place(cobot.x, cobot.y) for cobot in (scenarios.R1, scenarios.R2)),
        zones=(Zone(name="Approach", kind="warning", corners=tuple(place(*s) for s in approach)),),
        stop_gap_m=0.5,
        warning_gap_m=1.0,
    )


def simulate(workspace: Workspace, progress: Progress) -> None:
    """As 16-bit PNGs of temperatures, which then go the way of any import."""
    with workspace.scratch() as scratch:
        intake = Intake(workspace.media, scratch)

        def record(recording: scenarios.Recording) -> list[Incoming]:
            frames = []
            for position, (celsius, boxes) in enumerate(recording.shots()):
                counts = np.rint((celsius + ZERO_CELSIUS) / _KELVIN_A_COUNT).astype(np.uint16)
                item = NewItem(
                    name=f"{recording.name}_{position:03d}.png",
                    recording=recording.name,
                    position=position,
                    time_s=position / scenarios.FPS,
                    sha256=intake.add_bytes(cv2.imencode(".png", counts)[1].tobytes()),
                    width=camera.WIDTH,
                    height=camera.HEIGHT,
                    video=None,
                )
                frames.append(Incoming(item, None, recording.split, tuple(boxes)))
            return frames

        recorded = in_threads(record, progress.track("Simulating cobots", scenarios.recordings()))
        frames = [frame for own in recorded for frame in own]
        options = {"kelvin_per_count": _KELVIN_A_COUNT}
        greyed = turn_grey(workspace, DATASET, frames, intake, options, progress)
        add_frames(
            workspace,
            "thermal",
            DATASET,
            greyed.frames,
            intake,
            origin=SIMULATOR,
            greyed=greyed,
            classes=("person", "robot"),
        )
