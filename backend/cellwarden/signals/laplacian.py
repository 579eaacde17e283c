"""The Laplacian score of He, Cai and Niyogi: how well a sensor keeps neighbouring rows together."""

import math

import numpy as np

from cellwarden.signals.detector import Floats, scale_of, standardised


def laplacian_scores(rows: Floats) -> Floats:
    """(sensors,) From a few thousand (rows, sensors). Smaller is better; 2 for a constant."""
    from scipy.spatial import KDTree

    rows = standardised(rows, *scale_of(rows))
    count = min(len(rows) - 1, math.ceil(math.log(len(rows))))
    distances, neighbours = KDTree(rows).query(rows, range(2, count + 2))
    # Each link counts once, whether one end chose it or both did.
    ends = np.sort([np.repeat(np.arange(len(rows)), count), neighbours.ravel()], axis=0)
    (left, right), first = np.unique(ends, axis=1, return_index=True)
    squares = distances.ravel()[first] ** 2
    weights = np.exp(-squares / (squares.mean() or 1.0))
    degrees = np.bincount(left, weights, len(rows)) + np.bincount(right, weights, len(rows))
    variation = degrees @ (rows - degrees @ rows / degrees.sum()) ** 2
    roughness = weights @ (rows[left] - rows[right]) ** 2
    return np.where(np.ptp(rows, axis=0) > 0, roughness / np.maximum(variation, 1e-300), 2.0)
