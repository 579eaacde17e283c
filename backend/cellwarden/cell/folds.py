"""Which Ok frames to learn from, and how to divide them so that each is scored as a stranger."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.items import Item

# Each fold is scored by three quarters of the footage; more folds would repeat more of the memory.
FOLDS = 4
# The share of the frames, either side of a cut in time, that are too like those across it.
GAP = 0.02
# A frame whose median patch is this many times further from memory than usual shows another view,
# if such frames are at least twice the 2% of contamination that screening is built for.
ELSEWHERE, LEAST_VIEW = 1.75, 0.04


def spread_sample(count: int, size: int, rng: Generator) -> NDArray[np.intp]:
    """Up to `size` rising indices below `count`, one from each equal stretch.

    It is taken at random within its stretch, since a fixed step could lock on to a work cycle.
    """
    edges = np.linspace(0, count, min(count, size) + 1).astype(np.intp)
    return rng.integers(edges[:-1], edges[1:])


def assign_folds(frames: Sequence[Item]) -> NDArray[np.intp]:
    """(frames,) Blocks of consecutive frames, cut between recordings wherever one ends nearby."""
    ends = np.flatnonzero(~_continues(frames)) + 1
    cuts = []
    for ideal in np.arange(1, FOLDS) * len(frames) / FOLDS:
        near = ends[np.abs(ends - ideal) < 0.4 * len(frames) / FOLDS]
        cuts.append(near[np.abs(near - ideal).argmin()] if len(near) else round(ideal))
    return np.searchsorted(cuts, np.arange(len(frames)), side="right")


def clear_of_cuts(frames: Sequence[Item], folds: NDArray[np.intp]) -> NDArray[np.bool_]:
    """(frames,) False for frames next to a part of their own recording in another fold."""
    clear = np.ones(len(frames), bool)
    gap = int(GAP * len(frames))
    for cut in np.flatnonzero(_continues(frames) & (np.diff(folds) != 0)) + 1:
        clear[max(0, cut - gap) : cut + gap] = False
    return clear


def _continues(frames: Sequence[Item]) -> NDArray[np.bool_]:
    recordings = np.array([frame.recording for frame in frames])
    return recordings[1:] == recordings[:-1]


def other_view(distances: NDArray[np.float32], watched: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """(frames,) Frames far from memory all over, as when the camera was set up again.

    An intruder changes only a part of the picture, or only a few frames.
    """
    typical = np.median(distances[:, watched], axis=1)
    apart = typical > ELSEWHERE * np.median(typical)
    return apart & (apart.sum() >= max(FOLDS, LEAST_VIEW * len(apart)))
