"""Many dimensions down to a few: PCA for distances, and the paper's PaCMAP for the eye.

Both libraries are slow to import and PaCMAP keeps global state, so this runs in a job's process.
"""

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

# PaCMAP's 10 neighbours, 5 mid-near and 20 further pairs a point need this many others.
_FEWEST_FOR_PACMAP = 36
# Components settle long before this many rows.
_MOST_FITTED = 4000


def principal(features: NDArray[Any], dimensions: int) -> NDArray[np.float32]:
    """(rows, dimensions) from (rows, features), with zeros where there are too few of either."""
    from sklearn.utils.extmath import randomized_svd

    sample = features[:: -(-len(features) // _MOST_FITTED)].astype(np.float32)
    centre = sample.mean(axis=0)
    # Its many small steps gain nothing from threads, and stall if another job holds a core.
    with threadpool_limits(1):
        axes = randomized_svd(sample - centre, min(dimensions, *sample.shape), random_state=0)[2]
    parts = np.array_split(features, -(-len(features) // _MOST_FITTED))
    reduced = np.concatenate([(part.astype(np.float32) - centre) @ axes.T for part in parts])
    return np.pad(reduced, ((0, 0), (0, dimensions - len(axes))))


def embed(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """(rows, 2) Too few distinct rows for PaCMAP get the PCA that it would start from."""
    if len(np.unique(features, axis=0)) < _FEWEST_FOR_PACMAP:
        return principal(features, 2)
    from pacmap import PaCMAP

    logging.getLogger("pacmap").setLevel(logging.ERROR)  # it warns that it has been given a seed
    mapper = PaCMAP(n_neighbors=10, MN_ratio=0.5, FP_ratio=2.0, random_state=0)
    return mapper.fit_transform(features.copy(), init="pca")
