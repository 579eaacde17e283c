"""Which places tell of the work, and which frames show any."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cellwarden.inference.networks import Array
from cellwarden.procedure.alignment.warping import Indices

# A frame has moved once it is this share of the way from the camera's noise to brisk work.
STIR = 0.05


@dataclass(frozen=True)
class Motion:
    weights: Array
    """(places, 1) High where a place changes within a cycle and not between cycles."""
    still: float
    """A frame nearer than this to the last one that moved is part of a pause."""

    @classmethod
    def of(cls, cycles: Sequence[Array]) -> Self:
        """Each of `cycles` is (frames, places, depth)."""
        within = np.mean([cycle.var(0).sum(1) for cycle in cycles], 0)
        between = np.var([cycle.mean(0) for cycle in cycles], 0).sum(1)
        # The mean keeps a place that holds only noise from counting like one that holds work.
        weights = np.sqrt(within / (within + 2 * between + within.mean() + 1e-12))[:, None]
        steps = [((np.diff(cycle, axis=0) * weights) ** 2).sum((1, 2)) for cycle in cycles]
        noise, brisk = np.quantile(np.concatenate(steps), [0.1, 0.75])
        return cls(weights.astype(np.float32), float(np.sqrt(noise + STIR * (brisk - noise))))

    def distance(self, this: Array, that: Array) -> float:
        return float(np.linalg.norm((this - that) * self.weights))

    def moving(self, cycle: Array) -> Indices:
        """The frames that are left when every pause is one frame long."""
        kept = [0]
        for at in range(1, len(cycle)):
            if self.distance(cycle[at], cycle[kept[-1]]) > self.still:
                kept.append(at)
        return np.array(kept)
