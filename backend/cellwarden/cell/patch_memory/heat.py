"""From each patch's distance to memory, to a heatmap whose highest value is the score."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.networks import Array

# Distances are blurred this much, in patches: for the smallest object, and for a limb. A large
# thing that is only a little strange in each patch shows in the wider window.
WINDOWS = (0.6, 2.5)
# What a place does at its busiest, short of the rare frame.
BUSY = 0.95
# At 1 every place would raise alarms equally often, and calm floor would do so on a speck of dust.
EVENNESS = 0.55
# The blur of the allowance, in patches: next time the robot may pass a little to one side.
SLACK = 1.5


def heat(distances: Array, allowance: Array, watched: NDArray[np.bool_]) -> Array:
    """(rows, columns) from distances of that shape."""
    return (_windows(distances, watched) / allowance).max(0)


def learn_allowance(distances: Array, watched: NDArray[np.bool_], busy: float = BUSY) -> Array:
    """(windows, rows, columns) from the distances (frames, rows, columns) of held-out frames.

    Where the robot works, normal frames stray further from memory than on calm floor. In each
    window, a share `busy` of these frames stays under a heat of 1.
    """
    means = np.stack([_windows(grid, watched) for grid in distances])
    levels = np.quantile(means, busy, axis=0).astype(np.float32)
    nearby = [_mean(cv2.dilate(x, np.ones((3, 3), np.uint8)), watched, SLACK) for x in levels]
    shape = np.where(watched, np.maximum(nearby, 1e-3) ** EVENNESS, 1)
    scale = np.quantile((means / shape).max((2, 3)), busy, axis=0)
    return (shape * np.maximum(scale, 1e-3)[:, None, None]).astype(np.float32)


def _windows(grid: Array, watched: NDArray[np.bool_]) -> Array:
    return np.stack([_mean(grid, watched, sigma) for sigma in WINDOWS])


def _mean(grid: cv2.typing.MatLike, watched: NDArray[np.bool_], sigma: float) -> Array:
    """A Gaussian mean over the watched patches around each."""
    weights = watched.astype(np.float32)
    total, count = (
        cv2.GaussianBlur(x, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)
        for x in (grid * weights, weights)
    )
    return np.asarray(total / np.maximum(count, 1e-6) * weights, np.float32)
