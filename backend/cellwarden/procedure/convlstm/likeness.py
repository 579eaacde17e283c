"""How far a frame is from its prediction: MSE and SSIM, each scaled on validation cycles."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.networks import Array

# Wang et al.'s window and constants, for values from 0 to 1.
WINDOW, SIGMA, C1, C2 = (11, 11), 1.5, 0.01**2, 0.03**2


def ssim(this: Array, that: Array) -> float:
    """The mean over places and colours of two (height, width, 3) pictures."""

    def mean(values: Array) -> Array:
        return np.asarray(cv2.GaussianBlur(values, WINDOW, SIGMA), np.float32)

    x, y = mean(this), mean(that)
    spread = mean(this * this + that * that) - x * x - y * y
    together = mean(this * that) - x * y
    return float(
        np.mean((2 * x * y + C1) * (2 * together + C2) / (x * x + y * y + C1) / (spread + C2))
    )


def errors(actual: Array, predicted: Array) -> tuple[float, float]:
    """MSE and 1 − SSIM: both rise as a prediction fails."""
    return float(np.mean((actual - predicted) ** 2)), 1 - ssim(actual, predicted)


class Scale(NamedTuple):
    """The least and the range of each of `errors`, over the frames of correct validation cycles."""

    least: tuple[float, float]
    range: tuple[float, float]

    @classmethod
    def of(cls, seen: Sequence[tuple[float, float]]) -> Self:
        least, extent = np.min(seen, 0), np.maximum(np.ptp(seen, axis=0), 1e-6)
        return cls(tuple(least.tolist()), tuple(extent.tolist()))

    def scores(self, seen: Sequence[tuple[float, float]]) -> NDArray[np.float64]:
        """(frames,) The mean of the two, so 0 to 1 on validation. The paper plots 1 minus this."""
        return ((np.array(seen) - self.least) / self.range).mean(1)
