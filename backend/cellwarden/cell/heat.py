"""From each patch's distance to memory, to a heatmap and a score."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.framing import Framing
from cellwarden.inference.networks import Array

# Finding a patch's like 30 patches away (a picture's height, by default) costs half the spread of
# normal patches: a moving arm is still found, and a familiar look far from its place is not.
PLACE_COST = 0.5 / 30
# What a place does at its busiest, short of the rare frame.
BUSY = 0.95
# At 1 every place would raise alarms equally often, and calm floor would do so on a speck of dust.
EVENNESS = 0.6


def place_columns(framing: Framing) -> Array:
    """(watched patches, 2) Each patch's place, as two more dimensions of its description."""
    return (np.argwhere(framing.watched) * PLACE_COST).astype(np.float32)


def smooth(distances: Array, watched: NDArray[np.bool_]) -> Array:
    """(rows, columns) from (watched patches,). A real thing moves its neighbours too."""
    grid = np.zeros(watched.shape, np.float32)
    grid[watched] = distances
    return _local_mean(grid, watched, 3)


def allowance(maps: Array, watched: NDArray[np.bool_], busy: float = BUSY) -> Array:
    """(rows, columns) What distances are divided by, from (frames, rows, columns) held-out maps.

    Where the robot works, normal frames stray further from memory than on calm floor.
    """
    level = np.quantile(maps, busy, axis=0).astype(np.float32)
    level = _local_mean(np.asarray(cv2.dilate(level, np.ones((3, 3), np.uint8))), watched, 5)
    return np.where(watched, np.maximum(level, 1e-3) ** EVENNESS, 1).astype(np.float32)


def _local_mean(grid: Array, watched: NDArray[np.bool_], side: int) -> Array:
    weights = watched.astype(np.float32)
    total, count = (
        cv2.blur(x, (side, side), borderType=cv2.BORDER_CONSTANT) for x in (grid * weights, weights)
    )
    return np.asarray(total / np.maximum(count, 1e-6) * weights, np.float32)
