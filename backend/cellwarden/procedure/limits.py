"""The level that correct cycles stay under, from the few that were held out."""

from collections.abc import Sequence

import numpy as np

from cellwarden.evaluation.thresholds import Tail

# A few cycles may agree closely by chance, so the limit keeps this far above nine in ten.
MARGIN = 1.25


def limit_of(peaks: Sequence[float], rate: float, margin: float = MARGIN) -> float:
    """The level that a share `rate` of correct cycles would pass."""
    # A tail drawn from three cycles far beyond them would let every fault through. With little
    # to go by, a false alarm is the safer mistake.
    supported = max(rate, 1 / (len(peaks) + 1) ** 2)
    tail = Tail.fit(np.array(peaks, np.float64))
    return max(tail.threshold(min(supported, 0.2)), margin * float(np.quantile(peaks, 0.9)))
