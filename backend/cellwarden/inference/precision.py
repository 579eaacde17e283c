"""The lowest precision that keeps the verdicts."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.devices import cpu_precisions
from cellwarden.inference.networks import Array, CpuNetwork, Network
from cellwarden.inference.runtime import ov

Scores = NDArray[np.float64]
# Any rounding flips a frame that sits on the threshold. Sensor noise alone moves a score by about
# this share of the gap between normal work and the threshold, so a flip within it says nothing.
BORDERLINE = 0.25


def keeps_verdicts(scores: Scores, reference: Scores, threshold: float, normal: float) -> bool:
    """Whether `scores` give `reference`'s verdicts. `normal` is a typical Ok frame's score."""
    flipped = (scores > threshold) != (reference > threshold)
    moved = np.abs(scores - reference) > BORDERLINE * (threshold - normal)
    return bool(np.isfinite(scores).all() and not (flipped & moved).any())


def lowest_precision(
    graph: ov.Model, samples: Sequence[Array], faithful: Callable[[Network], bool]
) -> CpuNetwork:
    """`graph` at the lowest precision that `faithful` accepts, or else at full precision."""
    for precision in cpu_precisions()[:-1]:
        if faithful(network := CpuNetwork.lowered(graph, precision, samples)):
            return network
    return CpuNetwork(graph)
