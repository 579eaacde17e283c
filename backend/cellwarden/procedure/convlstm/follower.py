"""One cycle before the predicting model."""

from collections import deque
from collections.abc import Callable

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from cellwarden.inference.networks import Array
from cellwarden.media.images import Picture
from cellwarden.procedure.convlstm.learning import to_tensor
from cellwarden.procedure.convlstm.likeness import Scale, errors
from cellwarden.procedure.convlstm.network import Predictor
from cellwarden.procedure.faults import UNEXPECTED
from cellwarden.procedure.judgement import Judgement, Moment
from cellwarden.verdicts import DOUBT

# Scores are averaged over half a second, since one frame's error is mostly the hand's timing.
SMOOTHED = 5
HEAT_GRID = (16, 12)


class Forecast:
    """Predicts `span` frames, and when they have passed, the next from what really happened."""

    def __init__(self, network: Predictor, context: int, span: int) -> None:
        self._network = network
        self._span = span
        self._past: deque[Picture] = deque(maxlen=context)
        self._ahead: deque[Array] = deque()

    def expected(self, frame: Picture) -> Array:
        """(height, width, 3) What was predicted for `frame`, from 0 to 1."""
        if not self._past:
            self._past.extend([frame] * (self._past.maxlen or 1))
        if not self._ahead:
            with torch.inference_mode():
                predicted = self._network(to_tensor(np.array(self._past))[None], self._span)[0]
            self._ahead.extend(predicted.clamp(0, 1).movedim(1, -1).contiguous().numpy())
        self._past.append(frame)
        return self._ahead.popleft()


def smoothed(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each score's mean with those just before it. The first ones count as after zeros."""
    return np.convolve(scores, np.ones(SMOOTHED) / SMOOTHED)[: len(scores)]


class Comparer:
    def __init__(
        self,
        prepare: Callable[[Picture], Picture],
        forecast: Forecast,
        scale: Scale,
        threshold: float,
    ) -> None:
        self._prepare = prepare
        self._forecast = forecast
        self._scale = scale
        self._threshold = threshold
        self._errors: deque[tuple[float, float]] = deque(maxlen=SMOOTHED)
        self._times: list[float] = []
        self._scores: list[float] = []
        self._worst: tuple[Moment, float] | None = None

    def see(self, picture: Picture, time_s: float) -> Moment:
        frame = self._prepare(picture)
        actual, predicted = (
            frame.astype(np.float32) / np.float32(255),
            self._forecast.expected(frame),
        )
        self._errors.append(errors(actual, predicted))
        score = float(np.nan_to_num(self._scale.scores(self._errors).sum() / SMOOTHED, nan=DOUBT))
        apart = cv2.resize(np.abs(actual - predicted), HEAT_GRID, interpolation=cv2.INTER_AREA)
        heat = np.nan_to_num(apart.mean(2), nan=1).astype(np.float32)
        moment = Moment(score, heat / (heat.max() + 1e-9) * score, UNEXPECTED)
        self._times.append(time_s)
        self._scores.append(score)
        if self._worst is None or score > self._worst[0].score:
            self._worst = moment, time_s
        return moment

    def is_over(self) -> bool:
        return False

    def is_under_way(self) -> bool:
        return True

    def finish(self) -> Judgement:
        assert self._worst
        worst, shown_s = self._worst
        over = np.array(self._scores) > self._threshold
        return Judgement(
            score=worst.score,
            fault=UNEXPECTED if over.any() else None,
            at_s=self._times[max(0, int(over.argmax()) - SMOOTHED // 2)] if over.any() else None,
            heatmap=worst.heatmap.astype(float).round(2).tolist(),
            shown_s=shown_s,
            times=np.round(self._times, 3).tolist(),
            scores=np.round(self._scores, 3).tolist(),
        )
