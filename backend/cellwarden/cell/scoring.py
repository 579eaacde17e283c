"""A verdict on each frame of the cell, from that frame alone."""

import math
import time
from collections.abc import Iterator

from cellwarden.judging import ScoredFrame, judge_files
from cellwarden.media.images import Picture
from cellwarden.models import FrameModel
from cellwarden.parts import Asked, Paths
from cellwarden.progress import Progress
from cellwarden.scoring import Monitor
from cellwarden.verdicts import DOUBT, Judge, Verdict


class _CellJudge(Judge):
    def __init__(self, model: FrameModel, threshold: float) -> None:
        self._model = model
        self._threshold = threshold

    def see(self, sample: Picture, time_s: float) -> Verdict:
        started = time.perf_counter()
        reading = self._model.read(sample)
        sound = math.isfinite(reading.score)
        score = float(reading.score) if sound else DOUBT
        unsafe = score > self._threshold
        return Verdict(
            score,
            unsafe,
            reading.heatmap,
            (time.perf_counter() - started) * 1000,
            reading.latent,
            reason="A person or a foreign object is in the cell" if unsafe else "",
            fault="" if sound else "The model's score is not a number",
        )


def watch(monitor: Monitor) -> Judge:
    return _CellJudge(monitor.model, monitor.rule.threshold)


def score_files(
    monitor: Monitor, paths: Paths, asked: Asked, progress: Progress
) -> Iterator[ScoredFrame]:
    return judge_files(monitor.watch, paths, asked.fps, progress)
