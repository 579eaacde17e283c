"""A judged cycle beside a correct one, and the paper's strips of frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from cellwarden.errors import InputError
from cellwarden.items import OK, Item
from cellwarden.media.images import Picture, shrink
from cellwarden.media.overlays import with_heatmap
from cellwarden.procedure.convlstm.model import ConvLstm
from cellwarden.procedure.cycles import Cycle
from cellwarden.procedure.footage import Frames
from cellwarden.procedure.judgement import Judgement
from cellwarden.procedure.steps import Span, named_steps, reference_of, step_bar
from cellwarden.procedure.training import learning_cycles
from cellwarden.scoring import Monitor
from cellwarden.workspace.datasets import get_dataset

COLUMNS, WIDTH = 6, 320
# Seconds between the frames of a strip around a fault.
APART_S = 0.8


class Column(NamedTuple):
    time_s: float
    actual: Picture
    predicted: Picture
    """For a model that aligns, the reference cycle's frame."""

    @property
    def difference(self) -> Picture:
        return np.asarray(cv2.absdiff(self.actual, self.predicted), np.uint8)


def nearest(times: Sequence[float], time_s: float) -> int:
    return int(np.abs(np.subtract(times, time_s)).argmin())


@dataclass(frozen=True)
class Viewing:
    monitor: Monitor
    judged: Judgement
    reference: Cycle
    in_step: Sequence[float]
    """The reference's time at each of `judged.times`."""
    steps: list[Span]

    @classmethod
    def of(cls, monitor: Monitor, judged: Judgement) -> Self:
        """A model that does not align is shown its first correct cycle, stretched evenly."""
        workspace, then = monitor.workspace, monitor.run.dataset
        with workspace.read():
            named = named_steps(workspace, get_dataset(workspace, then.name))
            cycles = {c.name: c for c in learning_cycles(workspace, then) if c.label == OK}
        if not cycles:
            raise InputError(f"The cycles that '{monitor.run.name}' learned from are erased.")
        first = next(iter(cycles.values()))
        even = np.linspace(0, first.seconds, len(judged.times)).tolist()
        name, times = reference_of(monitor.model, named, judged, cycles) or (first.name, even)
        return cls(monitor, judged, cycles[name], times, step_bar(monitor.model, named, judged))

    def beside(self, times: Sequence[float]) -> list[Item]:
        """The reference's frame for each of these times of the judged cycle."""
        own, wanted = self.reference.times, np.interp(times, self.judged.times, self.in_step)
        numbers = np.interp(wanted, own, range(len(own))).round().astype(int)
        return [self.reference.frames[at] for at in numbers]

    def with_heat(self, picture: Picture) -> Picture:
        """`picture` is the cycle's frame at `judged.shown_s`."""
        heatmap, record = np.array(self.judged.heatmap, np.float32), self.monitor.run.record
        return with_heatmap(picture, heatmap, record.typical_score, record.rule.threshold, 0.45)

    def strip(self, frames: Frames) -> list[Column]:
        """Around the fault, or over all of a correct cycle. `frames` are at the model's rate."""
        times, at_s, model = self.judged.times, self.judged.at_s, self.monitor.model
        long_s = times[-1] if at_s is None else min(times[-1], APART_S * (COLUMNS - 1))
        start_s = np.clip((at_s or 0) - APART_S, 0, times[-1] - long_s)
        wanted = {nearest(times, t) for t in np.linspace(start_s, start_s + long_s, COLUMNS)}
        forecast = model.forecast() if isinstance(model, ConvLstm) else None
        columns = []
        for at, (time_s, picture) in zip(range(max(wanted) + 1), frames, strict=False):
            if forecast:
                picture = model.prepare(picture)
                predicted = (forecast.expected(picture) * 255).astype(np.uint8)
            if at not in wanted:
                continue
            if not forecast:
                predicted = self.monitor.workspace.media.picture(self.beside([time_s])[0].sha256)
            size = WIDTH, round(WIDTH * picture.shape[0] / picture.shape[1])
            pair = (cv2.resize(shrink(one, WIDTH), size) for one in (picture, predicted))
            columns.append(Column(time_s, *(np.asarray(one, np.uint8) for one in pair)))
        return columns


def sheet(columns: Sequence[Column]) -> Picture:
    """Actual frames above, predicted ones below them, and then their difference."""
    return np.hstack([np.vstack([one.actual, one.predicted, one.difference]) for one in columns])
