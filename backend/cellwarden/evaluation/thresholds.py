"""The score that normal work passes only at a stated rate."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

# The top quarter is the tail: 25 of 100 scores are the fewest that give it a steady slope.
TAIL_SHARE = 0.25
# The slope is read up to here, so that the worst 2% of the scores cannot move it.
TRUSTED_SHARE = 0.02


@dataclass(frozen=True)
class Tail:
    """An exponential tail over normal scores. It assumes no sign and no scale."""

    scores: NDArray[np.float64]
    start: float
    scale: float
    """The rise in score that makes an alarm e times rarer."""

    @classmethod
    def fit(cls, scores: NDArray[np.float64]) -> Self:
        start, end = np.quantile(scores, [1 - TAIL_SHARE, 1 - TRUSTED_SHARE])
        # The maximum-likelihood scale of an exponential that is censored at `end`.
        excess = np.minimum(scores[scores > start], end) - start
        uncensored = max(1.0, len(excess) * (1 - TRUSTED_SHARE / TAIL_SHARE))
        return cls(scores, float(start), float(excess.sum() / uncensored))

    def threshold(self, rate: float) -> float:
        """The score that a share `rate` of normal frames exceeds."""
        # A heavy tail outruns the fit, so the scores themselves count as far out as two of them
        # still lie beyond; the fit carries on from there.
        seen = min(TAIL_SHARE, max(rate, 2 / len(self.scores)))
        counted = float(np.quantile(self.scores, 1 - seen)) + self.scale * math.log(seen / rate)
        return max(counted, self.start + self.scale * math.log(TAIL_SHARE / rate))
