"""Telling a frozen picture from a still scene, by the noise that the camera usually shows."""

from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellwarden.media.images import Picture
from cellwarden.monitor.health.looks import per_cell

Grain = NDArray[np.uint8]

FROZEN_S = 0.7
# Below this share of changing pixels, the codec hides the noise, and a still scene can repeat.
LEAST_NOISE = 0.004
# An encoder goes on refining a frozen picture. These shares of the usual noise allow for its
# largest step, and for its typical one.
_LARGEST, _TYPICAL = 0.3, 0.06
_REMEMBERED = 30


class Change(NamedTuple):
    """Shares of the pixels that differ between two frames."""

    whole: float
    noise: float
    """Without the busiest quarter of the picture, where the robot is."""


def grain_of(picture: Picture) -> Grain:
    """A grid of single pixels: averaging would take the noise out."""
    step = max(1, picture.shape[1] // 240)
    return picture[::step, ::step, 1].copy()


def change(before: Grain, after: Grain) -> Change:
    cells = np.sort(per_cell(before != after), axis=None)
    return Change(float(cells.mean()), float(cells[: len(cells) * 3 // 4].mean()))


class Freeze:
    """Follows one stream. `trained` is the `Change.noise` of the training footage.

    A stream may be compressed harder than that footage was, so its own recent noise counts too.
    """

    def __init__(self, trained: float) -> None:
        self._trained = trained
        self._last: Grain | None = None
        self._window: deque[tuple[float, Change]] = deque()
        self._earlier: deque[float] = deque(maxlen=_REMEMBERED)
        self._since = 0.0
        self._frozen = False

    def see(self, picture: Picture, time_s: float, *, refreshed: bool = False) -> bool:
        """Whether it is frozen. `refreshed`: a key frame has redrawn it since the last look."""
        before, self._last = self._last, grain_of(picture)
        if before is None:
            self._since = time_s
            return False
        if not refreshed:
            self._window.append((time_s, change(before, self._last)))
        while len(self._window) > 2 and self._window[0][0] <= time_s - FROZEN_S + 0.01:
            self._since, old = self._window.popleft()
            if old.whole and not self._frozen:
                self._earlier.append(old.noise)
        if len(self._window) < 2 or time_s - self._since < FROZEN_S - 0.01:
            return self._frozen
        steps = [step.whole for _, step in self._window]
        if self._earlier:
            usual = min(self._trained, median(self._earlier))
        else:  # nothing is known of this stream, so only exact repeats count
            usual = 0.0 if any(steps) and not self._frozen else self._trained
        quiet = usual >= LEAST_NOISE and max(steps) < _LARGEST * usual
        typical = max(0.0, _TYPICAL * usual - 0.001)
        self._frozen = quiet and (self._frozen or median(steps) <= typical)
        return self._frozen
