"""How far a training has come: by its steps or by its time, whichever is further."""

import math
import time
from collections.abc import Iterator

from cellwarden.progress import Progress

_CURVE_POINTS = 60


class Schedule:
    def __init__(self, steps: int, deadline: float | None, progress: Progress) -> None:
        self._steps, self._progress = steps, progress
        self._deadline = math.inf if deadline is None else deadline
        self._losses: list[float] = []
        self.done = 0
        self.last = False
        """Whether the step in hand is the last."""

    def __iter__(self) -> Iterator[float]:
        """The share that is over before each step. There is always one step."""
        started, share, points = time.monotonic(), 0.0, 0
        seconds = max(self._deadline - started, 1e-9)
        while not self.last:
            # Looking ahead, so that the last step ends in time.
            spent = (time.monotonic() - started) * (1 + 2 / max(self.done, 8))
            self.last = self.done + 1 >= self._steps or spent >= seconds
            yield share
            self.done += 1
            spent = time.monotonic() - started
            share = 1.0 if self.last else min(1.0, max(self.done / self._steps, spent / seconds))
            self._progress.step("Learning", int(100 * share), 100)
            if self._losses and share * _CURVE_POINTS > points:
                self._progress.curve("Loss", self.done, sum(self._losses) / len(self._losses))
                points = math.ceil(share * _CURVE_POINTS)
                self._losses.clear()

    def note(self, loss: float) -> None:
        self._losses.append(loss)
