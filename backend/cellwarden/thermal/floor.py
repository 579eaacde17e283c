"""From boxes in the picture to metres on the floor."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Point = tuple[float, float]
# Seen from 53° up or steeper, the floor is squashed by less than this, and a box is a plan view.
_STEEP = 1.25
# A body's depth, which a box does not show.
_BODY_M = 0.5
# Three points that span less than this share of the widest span's square are on one line.
_FLAT = 0.01


class Floor:
    """A homography. Places in the picture are shares of its width and height."""

    def __init__(self, picture: Sequence[Point], metres: Sequence[Point]) -> None:
        for points, where in ((picture, "in the picture"), (metres, "on the floor")):
            span = max(np.hypot(*np.subtract(a, b)) for a, b in combinations(points, 2))
            areas = (np.linalg.det(np.subtract([b, c], a)) for a, b, c in combinations(points, 3))
            if min(map(abs, areas)) <= _FLAT * span**2:
                raise ValueError(f"three of the four floor points are on one line {where}")
        seen, measured = np.array([picture, metres], np.float32)
        matrix = cv2.getPerspectiveTransform(seen, measured)
        depths = np.column_stack([picture, np.ones(4)]) @ matrix[2]
        if depths.min() * depths.max() <= 0:
            raise ValueError(
                "the floor points go round in one order in the picture, and in another in metres"
            )
        self._matrix = matrix * np.sign(depths[0])

    def metres(self, places: ArrayLike) -> NDArray[np.float64]:
        """(n, 2) NaN for a place above the horizon."""
        mapped = np.asarray(places) @ self._matrix[:, :2].T + self._matrix[:, 2]
        return mapped[:, :2] / np.where(mapped[:, 2:] > 0, mapped[:, 2:], np.nan)

    def footprint(self, box: NDArray[np.float64], aspect: float) -> NDArray[np.float64]:
        """The part of a box that stands for floor. `aspect` is the picture's width over height.

        It is as wide as the box, so an outstretched arm counts. From above it is the whole box.
        From the side most of the box is height: it is then as deep as a body, and one arm more
        if the box is wider than that.
        """
        x0, y0, x1, y1 = box
        step = 1e-3
        middle = (x0 + x1) / 2
        foot, beside, behind, left, right = self.metres(
            [(middle, y1), (middle + step / aspect, y1), (middle, y1 - step), (x0, y1), (x1, y1)]
        )
        across, away = np.hypot(*(beside - foot)), np.hypot(*(behind - foot))
        if not away > _STEEP * across:
            return box
        depth = max(_BODY_M, (_BODY_M + float(np.hypot(*(right - left)))) / 2)
        far = np.linalg.solve(self._matrix, [*(foot + (behind - foot) * depth / away), 1])
        return np.array([x0, max(y0, far[1] / far[2]), x1, y1])

    def outline(self, footprint: NDArray[np.float64]) -> NDArray[np.float64]:
        """(4, 2) In metres."""
        return self.metres(footprint[[[0, 1], [2, 1], [2, 3], [0, 3]]])
