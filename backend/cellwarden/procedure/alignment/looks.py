"""How each place of the picture looks at each state of one correct sequence."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.ndimage import maximum_filter, uniform_filter1d

from cellwarden.inference.networks import Array

# A frame is compared with this many states either way, since no alignment is exact.
NEAR = 2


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
        usual = np.sqrt(uniform_filter1d(squares, 2 * NEAR + 1, axis=0, mode="nearest").clip(0))
        # What varies at one place may vary at the next, though no cycle so far has shown it.
        around = maximum_filter(usual.reshape(states, *grid), (1, 3, 3)).reshape(states, places)
        return cls(seen, (usual + around) / 2 + usual.mean() + np.float32(1e-6))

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
