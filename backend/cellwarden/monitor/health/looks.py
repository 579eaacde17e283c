"""What a picture's light, detail and sharpness measure, at a size that costs little."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.media.images import Picture, resize_by_halves

Plane = NDArray[np.float32]

WIDTH = 400
CELLS = 8, 6
"""Across and down: each is about what a fingertip on the lens hides."""
_WHITE = 245
# Edges are measured under these two blurs, in pixels. The finer one takes the noise out.
_FINE, _COARSE = 0.8, 2.5


def per_cell(values: NDArray[Any]) -> Plane:
    """(6, 8) The mean in each cell."""
    rows, columns = (
        side - side % cells for side, cells in zip(values.shape, CELLS[::-1], strict=True)
    )
    # Whole cells make the resize several times faster.
    plane = np.asarray(values[: rows or None, : columns or None], np.float32)
    return np.asarray(cv2.resize(plane, CELLS, interpolation=cv2.INTER_AREA))


@dataclass(frozen=True)
class Look:
    grey: NDArray[np.uint8]
    """(rows, columns) The picture, at most `WIDTH` across its longer side."""

    @staticmethod
    def size_for(width: int, height: int) -> tuple[int, int]:
        scale = min(1.0, WIDTH / max(width, height))
        return max(32, round(width * scale)), max(32, round(height * scale))

    @classmethod
    def of(cls, picture: Picture, size: tuple[int, int]) -> Self:
        grey = cv2.cvtColor(resize_by_halves(picture, *size), cv2.COLOR_RGB2GRAY)
        return cls(np.asarray(grey, np.uint8))

    def lit(self, gain: float) -> "Look":
        return Look(np.asarray(cv2.convertScaleAbs(self.grey, alpha=gain), np.uint8))

    @cached_property
    def brightness(self) -> Plane:
        """(6, 8) In grey levels."""
        return per_cell(self.grey)

    @cached_property
    def white(self) -> Plane:
        """(6, 8) The share of pixels at the top of the sensor's range."""
        return per_cell(self.grey >= _WHITE)

    @cached_property
    def detail(self) -> Plane:
        """(6, 8) The mean slope in grey levels a pixel, too coarse for noise to count."""
        return per_cell(self._slopes[1])

    @cached_property
    def softness(self) -> Plane:
        """(6, 8) The blur of each cell's strongest edges, as a Gaussian's sigma in pixels.

        Across an edge of blur s, a further blur b leaves a slope of 1 / sqrt(s² + b²).
        """
        fine, coarse = self._slopes
        weights = np.square(np.square(coarse))
        ratio = np.square(per_cell(fine * weights) / (per_cell(coarse * weights) + 1e-9))
        ratio = ratio.clip(1.05, (_COARSE / _FINE) ** 2)
        return np.sqrt(((_COARSE**2 - ratio * _FINE**2) / (ratio - 1)).clip(0))

    @cached_property
    def edges(self) -> Plane:
        """(rows / 2, columns / 2) Where the outlines are, whatever the light on either side."""
        rows, columns = self.grey.shape
        slopes = cv2.resize(self._slopes[0], (columns // 2, rows // 2))
        # The root keeps one bright rail from outweighing all else in its part of the picture.
        return np.asarray(cv2.GaussianBlur(cv2.sqrt(slopes), (3, 3), 0), np.float32)

    @cached_property
    def _slopes(self) -> tuple[Plane, Plane]:
        grey = self.grey.astype(np.float32)
        return _slope(grey, _FINE), _slope(grey, _COARSE)


def _slope(grey: Plane, blur: float) -> Plane:
    side = 2 * int(2.5 * blur) + 1
    soft = cv2.GaussianBlur(grey, (side, side), blur)
    across, down = (cv2.Sobel(soft, -1, *way, ksize=1, scale=0.5) for way in ((1, 0), (0, 1)))
    return np.asarray(cv2.magnitude(across, down), np.float32)
