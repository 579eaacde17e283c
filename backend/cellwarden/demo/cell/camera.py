"""From metres in the cell to pixels. x runs right, y towards the door and z up from the floor."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

WIDTH, HEIGHT = 640, 360
# Solids are drawn this many times larger and then averaged down, which smooths their edges.
OVERSAMPLING = 2
CANVAS = WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING

# Nearly over the door, so that an arm put through it shows inside the fence.
POSITION = (-0.15, 1.25, 5.8)
_AIM = np.array([0.0, 0.42, 0.0])
# 71 pixels a metre on the floor: a drill is then about a tenth of the frame's height.
_FOCAL = 415.0 * OVERSAMPLING
_BARREL = 0.075


def _axes() -> NDArray[np.float64]:
    ahead = (_AIM - POSITION) / np.linalg.norm(_AIM - POSITION)
    right = np.cross(ahead, (0.02, 1, 0))
    right /= np.linalg.norm(right)
    return np.column_stack([right, np.cross(right, ahead), ahead])


_AXES = _axes()


def project(points: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For (n, 3) points: their (n, 2) places on the canvas, and (n,) pixels a metre at each."""
    seen = (np.asarray(points) - POSITION) @ _AXES
    plane = seen[:, :2] / seen[:, 2:]
    scale = _FOCAL / np.sqrt(1 + 2 * _BARREL * (plane**2).sum(axis=1))
    return plane * scale[:, None] + np.array(CANVAS) / 2, scale / seen[:, 2]
