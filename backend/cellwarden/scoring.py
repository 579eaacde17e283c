"""From pixels to verdict: the one path of evaluation, `score` and the pages."""

import math
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.media.images import Picture, read_picture
from cellwarden.media.overlays import peak_of
from cellwarden.media.sources import VIDEOS, Source, find_sources
from cellwarden.media.video import read_video
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import get_model
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import changed_files, get_run, run_folder

# Stands for a score that is no number: finite, so it fits JSON, and above any threshold.
DOUBT = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Verdict:
    """One frame's own verdict. Whether the line stops is up to the run's k-of-n rule."""

    score: float
    unsafe: bool
    heatmap: NDArray[np.float32] | None
    """(rows, columns) over the whole picture, in the units of the score."""
    ms: float
    latent: NDArray[np.float32] | None = None

    @property
    def peak(self) -> tuple[float, float] | None:
        """The heatmap's highest point, as shares of the picture's width and height."""
        return None if self.heatmap is None else peak_of(self.heatmap)


class Monitor:
    """A trained run, loaded and ready to judge frames."""

    def __init__(self, workspace: Workspace, run: str) -> None:
        self.run = get_run(workspace, run)
        if changed := changed_files(workspace, self.run):
            raise InputError(f"{changed[0]}: not as it was when '{run}' was trained.")
        self.rule = self.run.record.rule
        model = get_model(self.run.dataset.channel, self.run.record.model)
        self.model = model.load(run_folder(workspace, self.run) / "model")

    def judge(self, picture: Picture) -> Verdict:
        """`picture` is (height, width, 3) 8-bit RGB."""
        started = time.perf_counter()
        reading = self.model.read(picture)
        score = float(reading.score) if math.isfinite(reading.score) else DOUBT
        ms = (time.perf_counter() - started) * 1000
        return Verdict(score, score > self.rule.threshold, reading.heatmap, ms, reading.latent)


@dataclass(frozen=True)
class ScoredFrame:
    source: str
    index: int
    time_s: float | None
    picture: Picture
    verdict: Verdict


def score(
    workspace: Workspace,
    run: str | Monitor,
    paths: str | Path | Iterable[str | Path],
    *,
    fps: float | None = None,
    progress: Progress = SILENT,
) -> Iterator[ScoredFrame]:
    """Judge pictures, videos, folders and zips without importing them: every frame, or `fps`."""
    if fps is not None and not 0 < fps < math.inf:
        raise InputError(f"A frame rate must be above 0, not {fps:g}.")
    monitor = run if isinstance(run, Monitor) else Monitor(workspace, run)
    with tempfile.TemporaryDirectory() as scratch:
        for source in progress.track("Scoring", find_sources(paths, Path(scratch)).sources):
            for index, time_s, picture in _pictures(source, fps, progress):
                try:
                    verdict = monitor.judge(picture)
                except InputError as error:
                    raise InputError(f"{source.shown}, frame {index}: {error}") from None
                yield ScoredFrame(source.shown, index, time_s, picture, verdict)


def _pictures(
    source: Source, fps: float | None, progress: Progress
) -> Iterator[tuple[int, float | None, Picture]]:
    if source.suffix not in VIDEOS:
        yield 0, None, read_picture(source.path, source.shown)
        return
    for frame in read_video(source.path, source.shown, fps):
        progress.step(f"Scoring {source.inner.name}", int(frame.time_s), math.ceil(frame.length_s))
        yield frame.index, frame.time_s, frame.picture()
