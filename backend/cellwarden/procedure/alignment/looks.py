"""How each place of the picture looks at each state of one correct sequence."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from cellwarden.inference.networks import Array

# A frame is compared with this many states either way, since no alignment is exact.
NEAR = 2
# Another compression of the same picture moves a description up to about this far.
LEAST_USUAL = np.float32(0.2)


@dataclass(frozen=True)
class Looks:
    seen: Array
    """(places, states, cycles, depth)"""
    usual: Array
    """(states, places) How far a correct cycle lies from the nearest of the others."""

    @classmethod
    def of(cls, seen: Array, grid: tuple[int, int]) -> Self:
        places, states, cycles, _ = seen.shape
        bare = cls(seen, np.ones((states, places), np.float32))
        squares = np.empty((states, places), np.float32)
        for state in range(states):
            apart = bare._squares(seen[:, state], state).reshape(places, -1, cycles, cycles).min(1)
            apart[:, np.arange(cycles), np.arange(cycles)] = np.inf
            squares[state] = apart.min(1).mean(1)
        usual = np.sqrt(cv2.blur(squares, (1, 2 * NEAR + 1)).clip(0))
        # What varies at one place may vary at the next, though no cycle so far has shown it.
        around = np.array([cv2.dilate(own.reshape(grid), np.ones((3, 3))).ravel() for own in usual])
        return cls(seen, np.maximum((usual + around) / 2 + usual.mean(), LEAST_USUAL))

    def strangeness(self, frame: Array, state: int) -> Array:
        """(places,) For a frame of (places, depth), as multiples of the usual."""
        return np.sqrt(self._squares(frame[:, None], state).min((1, 2))) / self.usual[state]

    @cached_property
    def _lengths(self) -> Array:
        return np.einsum("pscd,pscd->psc", self.seen, self.seen)

    def _squares(self, frames: Array, state: int) -> Array:
        """(places, what was seen near `state`, frames) from (places, frames, depth)."""
        near = slice(max(0, state - NEAR), state + NEAR + 1)
        places, _, depth = frames.shape
        squares = self.seen[:, near].reshape(places, -1, depth) @ (-2 * frames.transpose(0, 2, 1))
        squares += self._lengths[:, near].reshape(places, -1, 1)
        squares += (frames**2).sum(2)[:, None]
        return np.maximum(squares, 0, out=squares)
