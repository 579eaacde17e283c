"""Choosing the patches to remember: few, but with every normal patch near one of them."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.inference.networks import Array

# Entries added for each pass over the candidates, and the farthest candidates they are taken from.
# One matrix product a pass is many times faster than one vector product an entry.
BATCH, SHORTLIST = 48, 384
# Entries for each patch of a frame; twice as many were no more accurate. A small region is given
# as many as FEWEST patches would be, since it may be just where the robot works.
ENTRIES, FEWEST = 0.6, 300
# The patches that a memory is chosen from: 30 MB, however long the footage.
CANDIDATES = 120_000

Described = NDArray[np.float16]
"""(frames, watched patches, dimensions)"""


def remember(
    clean: Described, changed: Described, frames: NDArray[np.intp], rng: Generator
) -> tuple[Array, list[float]]:
    """A `cover` of the patches of these frames and of their disturbed copies."""
    per_frame = clean.shape[1]
    total = len(frames) * per_frame
    frame, patch = np.divmod(rng.choice(total, min(total, CANDIDATES // 2), False), per_frame)
    rows = np.concatenate([version[frames[frame], patch] for version in (clean, changed)])
    return cover(rows.astype(np.float32), math.ceil(ENTRIES * max(per_frame, FEWEST)), rng)


def cover(candidates: Array, size: int, rng: Generator) -> tuple[Array, list[float]]:
    """Up to `size` rows of `candidates`, each about the farthest from those before it.

    Also gives, after each batch, how far the farthest candidate still is from the chosen.
    """
    if len(candidates) <= max(size, SHORTLIST):
        return candidates, [0.0]
    squares = np.einsum("ij,ij->i", candidates, candidates)
    # With these two columns, one product gives squared distances with no further pass.
    right = np.column_stack([candidates, squares, np.ones_like(squares)])
    left = np.column_stack([-2 * candidates, np.ones_like(squares), squares])
    gaps = np.full(len(candidates), np.inf, np.float32)
    batch = rng.choice(len(candidates), BATCH, replace=False)
    chosen, radii = [], []
    while True:
        chosen.append(batch)
        np.minimum(gaps, (left[batch] @ right.T).min(0), out=gaps)
        radii.append(float(np.sqrt(max(0.0, gaps.max()))))
        if len(chosen) * BATCH >= size:
            return candidates[np.concatenate(chosen)[:size]], radii
        shortlist = np.argpartition(gaps, -SHORTLIST)[-SHORTLIST:]
        between, left_over = left[shortlist] @ right[shortlist].T, gaps[shortlist]
        batch = np.empty(BATCH, np.intp)
        for slot in range(BATCH):
            farthest = left_over.argmax()
            batch[slot] = shortlist[farthest]
            np.minimum(left_over, between[farthest], out=left_over)
