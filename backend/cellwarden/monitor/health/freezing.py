"""Telling a frozen picture from a still scene, by the noise that the camera usually shows."""

from collections import deque
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.media.images import Picture
from cellwarden.monitor.health.looks import per_cell

Grain = NDArray[np.uint8]

FROZEN_S = 0.7
# Below this share of changing pixels, the codec hides the noise, and a still scene can repeat.
LEAST_NOISE = 0.001
# An encoder goes on refining a frozen picture. These shares of the usual noise allow for its
# largest step, and for its typical one.
_LARGEST, _TYPICAL = 1.0, 0.06
# Where a stream sends its frames twice, a typical step is none, and only the largest can tell.
_LARGEST_AMONG_REPEATS = 0.3
_REMEMBERED = 100


class Change(NamedTuple):
    """Shares of the pixels that differ between two frames by more than rounding."""

    whole: float
    noise: float
    """Without the busiest quarter of the picture, where the robot is."""


def grain_of(picture: Picture) -> Grain:
    """A grid of single pixels: averaging would take the noise out."""
    step = max(1, picture.shape[1] // 240)
    return picture[::step, ::step, 1].copy()


def change(before: Grain, after: Grain) -> Change:
    cells = np.sort(per_cell(cv2.absdiff(before, after) > 1), axis=None)
    return Change(float(cells.mean()), float(cells[: len(cells) * 3 // 4].mean()))


class Freeze:
    """Follows one stream. `trained` is the `Change.noise` of the training footage.

    A stream may be compressed harder than that footage was, so its own recent noise counts too.
    """

    def __init__(self, trained: float) -> None:
        self._trained = trained
        self._last: Grain | None = None
        self._window: deque[tuple[float, Change]] = deque()
        self._earlier: deque[Change] = deque(maxlen=_REMEMBERED)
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
            if not self._frozen:
                self._earlier.append(old)
        if len(self._window) < 2 or time_s - self._since < FROZEN_S - 0.01:
            return self._frozen
        largest = max(step.whole for _, step in self._window)
        typical = median(step.noise for _, step in self._window)
        noisy = sorted(step.noise for step in self._earlier if step.whole)
        if noisy:
            usual = min(self._trained, noisy[len(noisy) // 4])
        else:  # nothing is known of this stream, so only exact repeats count
            usual = 0.0 if largest and not self._frozen else self._trained
        repeats = len(noisy) < 0.8 * len(self._earlier)
        quiet = largest < usual * (_LARGEST_AMONG_REPEATS if repeats else _LARGEST)
        self._frozen = (
            usual >= LEAST_NOISE and quiet and (self._frozen or typical <= _TYPICAL * usual)
        )
        return self._frozen
