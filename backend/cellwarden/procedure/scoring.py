"""Verdicts on cycles: whole videos, and the one in progress."""

import json
import math
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cellwarden.errors import InputError
from cellwarden.media.images import Picture
from cellwarden.media.sources import VIDEOS, find_sources
from cellwarden.media.video import slot_of
from cellwarden.parts import Asked, Paths
from cellwarden.procedure.faults import WORDS
from cellwarden.procedure.footage import file_frames
from cellwarden.procedure.judgement import CycleModel, Follower, Judgement, judge_cycle
from cellwarden.procedure.steps import Span, named_steps, step_at, step_bar
from cellwarden.progress import Progress
from cellwarden.scoring import Monitor
from cellwarden.verdicts import DOUBT, Judge, Verdict
from cellwarden.workspace.datasets import get_dataset


@dataclass(frozen=True)
class ScoredCycle:
    source: str
    judgement: Judgement
    steps: list[Span]
    ms: float

    def as_json(self) -> str:
        judged = self.judgement
        line = {"source": self.source, "index": 0, "score": judged.score, "unsafe": judged.unsafe}
        line |= {"at_s": judged.at_s, "fault": judged.fault, "step": self.step, "peak": judged.peak}
        return json.dumps(line | {"ms": round(self.ms, 3)}, allow_nan=False)

    def as_text(self) -> str:
        judged = self.judgement
        why = f": {judged.said}" if judged.unsafe else ""
        near = f", near the step '{self.step}'" if self.step else ""
        state = "UNSAFE" if judged.unsafe else "safe"
        return f"{state:6} {judged.score:9.4g}  {self.source}{why}{near}"

    @property
    def step(self) -> str | None:
        return step_at(self.steps, self.judgement.at_s)


class _CycleJudge(Judge):
    """A cycle ends when it is told so, or when it has ended well and the next one opens."""

    def __init__(self, model: CycleModel) -> None:
        self._model = model
        self._follower: Follower | None = None
        self._start_s, self._slot = 0.0, -1
        self._opened_itself = False
        self._last = Verdict(0.0, False, None, 0.0)

    def see(self, sample: Picture, time_s: float) -> Verdict:
        started = time.perf_counter()
        if self._follower is None:
            self._follower, self._start_s, self._slot = self._model.follow(), time_s, -1
        slot = slot_of(time_s - self._start_s, self._model.fps)
        if slot == self._slot:
            return replace(self._last, ms=0.0)
        self._slot = slot
        moment = self._follower.see(sample, time_s - self._start_s)
        if self._follower.is_over():
            self._follower, self._opened_itself = None, True
            return self.see(sample, time_s)
        self._last = self._verdict(moment.score, moment.heatmap, WORDS[moment.fault], started)
        return self._last

    def end_cycle(self) -> Verdict | None:
        started = time.perf_counter()
        follower, self._follower = self._follower, None
        early, self._opened_itself = self._opened_itself, False
        # The line's own signal may come just after the cycle was seen to end well.
        if follower is None or (early and not follower.is_under_way()):
            return None
        judged = follower.finish()
        return self._verdict(judged.score, judged.heatmap, judged.said, started)

    def _verdict(self, score: float, heatmap: object, reason: str, started: float) -> Verdict:
        sound = math.isfinite(score)
        unsafe = not sound or score > self._model.threshold
        return Verdict(
            score if sound else DOUBT,
            unsafe,
            np.asarray(heatmap, np.float32),
            (time.perf_counter() - started) * 1000,
            reason=reason.capitalize() if unsafe else "",
            fault="" if sound else "The model's score is not a number",
        )


def watch(monitor: Monitor) -> Judge:
    return _CycleJudge(monitor.model)


def score_files(
    monitor: Monitor, paths: Paths, asked: Asked, progress: Progress
) -> Iterator[ScoredCycle]:
    """Each video is one cycle."""
    model, workspace = monitor.model, monitor.workspace
    if asked.fps is not None:
        raise InputError(f"'{monitor.run.name}' reads cycles at its own {model.fps:g} fps.")
    named = named_steps(workspace, get_dataset(workspace, monitor.run.dataset.name))
    with tempfile.TemporaryDirectory() as scratch:
        for source in progress.track("Scoring", find_sources(paths, Path(scratch), VIDEOS).sources):
            started = time.perf_counter()
            judged = judge_cycle(model, file_frames(source.path, source.shown, model.fps))
            ms = (time.perf_counter() - started) * 1000
            yield ScoredCycle(source.shown, judged, step_bar(model, named, judged), ms)
