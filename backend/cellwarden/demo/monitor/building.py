"""The live monitor's part of the demo."""

from dataclasses import replace

import numpy as np

from cellwarden.demo.cell import recordings
from cellwarden.demo.cell.building import FIRST
from cellwarden.demo.cell.visits import Walk
from cellwarden.demo.cell.workers import dress, walk_in
from cellwarden.media.video import write_video
from cellwarden.monitor.guarding import guard
from cellwarden.monitor.plc.signals import SIMULATED
from cellwarden.monitor.setups import Setup, list_setups, save_setup
from cellwarden.progress import Progress
from cellwarden.workspace.folder import Workspace

LINE = "demo-line"
FILM = "live/demo-line.mp4"
_FPS = 10
# Normal work before the walk-in, and after it: time to see the line run, and to reset it.
_BEFORE_S, _AFTER_S = 6, 9


def build(workspace: Workspace, progress: Progress) -> None:
    """Plays the film once for real, so that the Live page has a stop to show."""
    if LINE in list_setups(workspace):
        return
    rng = np.random.default_rng(5)
    walk = Walk(_BEFORE_S * _FPS, dress(rng), tuple(walk_in(0, _FPS, rng)))
    length = walk.frames.stop + _AFTER_S * _FPS
    film = replace(recordings(seed=2)[0], fps=_FPS, length=length, visits=(walk,))
    progress.step("Filming the line")
    write_video(workspace.folder / FILM, (shot.picture for shot in film.shots()), _FPS, crf=18)
    progress.step("Guarding the line")
    setup = Setup(runs=(FIRST,), sources=(str(workspace.folder / FILM),), plc=SIMULATED)
    guard(workspace, setup)
    save_setup(workspace, LINE, setup.model_copy(update={"loop": True}))
