"""How novel each frame is, and which stretches of a recording are alike. No model is needed."""

import numpy as np
from numpy.typing import NDArray

# Evenly spread over the footage, this many frames cover a work cycle densely.
_MOST_REFERENCES = 1000
_NEIGHBOURS = 3
# Someone who stands still must not be compared with themselves: a minute at 5 fps is left out.
_NEAR_IN_TIME = 300
# A hand or a small bag covers about this many cells of a sketch.
_CELLS = 3
# Sensor noise in a sketch, in standard deviations of the picture.
_NOISE = 0.02
_BLOCK = 512
# In natural logarithms of novelty. A person in a still scene raises it by about 3; with these two,
# a single such frame is a stretch of its own, and a wavering by a factor of three is none.
_SLACK = 0.6
_COST_OF_A_CUT = 1.5


def novelty(sketches: NDArray[np.float16], recordings: NDArray[np.int64]) -> NDArray[np.float32]:
    """(frames,) The logarithm of what is in each frame and in none like it from another time.

    `sketches` is (frames, cells), in recording order; `recordings` numbers each frame's recording.
    """
    count = len(sketches)
    chosen = np.arange(0, count, -(-count // _MOST_REFERENCES))
    references = sketches[chosen].astype(np.float32)
    lengths, near = (references**2).sum(axis=1), min(_NEAR_IN_TIME, count // 6)
    found = []
    for start in range(0, count, _BLOCK):
        rows = np.arange(start, min(count, start + _BLOCK))[:, None]
        block = sketches[start : start + _BLOCK].astype(np.float32)
        distances = lengths - 2 * block @ references.T
        distances[(abs(rows - chosen) <= near) & (recordings[rows] == recordings[chosen])] = np.inf
        nearest = np.argsort(distances, axis=1)[:, :_NEIGHBOURS]
        unexplained = np.abs(block[:, None] - references[nearest]).min(axis=1)
        found.append(np.sort(unexplained, axis=1)[:, -_CELLS:].mean(axis=1))
    return np.log(np.concatenate(found) + _NOISE).astype(np.float32)


def stretch_starts(values: NDArray[np.float32], recordings: NDArray[np.int64]) -> NDArray[np.bool_]:
    """(frames,) True where a recording begins, or its novelty moves to another level."""
    parts = np.split(values, np.flatnonzero(np.diff(recordings)) + 1)
    return np.concatenate([np.diff(_levels(part), prepend=-1) != 0 for part in parts])


def _levels(values: NDArray[np.float32]) -> NDArray[np.int64]:
    """The cheapest path through a ladder of levels (Viterbi), where each step costs a cut."""
    ladder = np.arange(values.min(), values.max() + _SLACK / 2, _SLACK / 2)
    misfit = np.maximum(0, np.abs(values[:, None] - ladder) - _SLACK) ** 2
    came_from, rungs = np.empty(misfit.shape, np.int64), np.arange(len(ladder))
    cost = np.zeros(len(ladder))
    for at, row in enumerate(misfit):
        best = cost.argmin()
        came_from[at] = np.where(cost <= cost[best] + _COST_OF_A_CUT, rungs, best)
        cost = np.minimum(cost, cost[best] + _COST_OF_A_CUT) + row
    path, rung = np.empty(len(values), np.int64), cost.argmin()
    for at in reversed(range(len(values))):
        path[at], rung = rung, came_from[at, rung]
    return path
