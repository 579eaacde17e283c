"""From each feature's misfit, in tolerances, to one score."""

import numpy as np

from cellwarden.signals.detector import Floats, Readings
from cellwarden.signals.windowed.features import ACTIVITY, CHANGE, LEVEL

# The pattern's root mean square, times this, is about as high in normal work as the worst feature.
_WEIGHT = 2.0
# A gesture shows in all muscles a little, so there the pattern decides.
_MUSCLE_WEIGHT = 3.0
_SHRINKAGE = 0.05


def _leading(misfit: Floats, muscles: Floats) -> Floats:
    """(rows, sensors) The feature that carries each sensor's movement."""
    if not muscles.any():
        return misfit[:, LEVEL]
    return np.where(muscles, misfit[:, ACTIVITY], misfit[:, LEVEL])


def learn_pattern(misfit: Floats, muscles: Floats) -> Floats:
    """(sensors, sensors) Whitens the way in which sensors stray together in normal work."""
    leading = _leading(misfit, muscles)
    variances, axes = np.linalg.eigh(leading.T @ leading / len(leading))
    whitening = axes / np.sqrt((1 - _SHRINKAGE) * variances + _SHRINKAGE) @ axes.T
    return whitening * np.where(muscles, _MUSCLE_WEIGHT, _WEIGHT) / np.sqrt(len(muscles))


def read(misfit: Floats, lasting: Floats, muscles: Floats, pattern: Floats) -> Readings:
    """The worst feature, or the sensors' pattern where that is worse.

    `misfit` is (rows, 3, sensors), and `lasting` is (rows, sensors).
    """
    squares = np.square(misfit)
    alone = np.maximum(np.maximum(squares[:, LEVEL], squares[:, CHANGE]), squares[:, ACTIVITY])
    np.maximum(alone, np.square(lasting), out=alone)
    together = np.square(_leading(misfit, muscles) @ pattern)
    scores = np.sqrt(np.maximum(alone.max(axis=1), together.sum(axis=1)))
    return Readings(scores, np.maximum(alone, together).astype(np.float32))
