"""A few hundred typical feature vectors that cover normal work, whatever its activities."""

import numpy as np
from numpy.typing import NDArray

from cellwarden.signals.detector import Floats

_ROUNDS = 6
# Postures take a little off every feature's misfit even in noise. Where the work has activities,
# they leave less than this share of some feature's.
_WORTH = 1 / 3


def nearest(points: Floats, postures: Floats) -> NDArray[np.intp]:
    """(points,) The index of the closest posture."""
    # The postures' lengths go in as one more feature, which spares a pass over all the products.
    weights = np.vstack([postures.T, -(postures**2).sum(axis=1) / 2])
    return (np.column_stack([points, np.ones(len(points))]) @ weights).argmax(axis=1)


def cover(points: Floats, count: int) -> Floats:
    """(count or fewer, features) By k-means, started evenly in time, so that it needs no seed."""
    postures = points[np.linspace(0, len(points) - 1, min(count, len(points))).astype(int)]
    for _ in range(_ROUNDS):
        owners = nearest(points, postures)
        order = np.argsort(owners, kind="stable")
        _, starts, sizes = np.unique(owners[order], return_index=True, return_counts=True)
        postures = np.add.reduceat(points[order], starts) / sizes[:, None]
    return postures


def held_out_misfit(points: Floats, folds: NDArray[np.intp], count: int) -> Floats:
    """(points, features) Each point less the nearest posture that other folds give."""
    misfit = np.empty_like(points)
    for fold in np.unique(folds):
        held = folds == fold
        postures = cover(points[~held], count)
        misfit[held] = points[held] - postures[nearest(points[held], postures)]
    return misfit


def enough(points: Floats, folds: NDArray[np.intp], most: int) -> int:
    """1 for steady work, where more postures would only learn the noise; else `most`."""
    one, many = ((held_out_misfit(points, folds, count) ** 2).mean(axis=0) for count in (1, most))
    return most if (many < _WORTH * one).any() else 1
