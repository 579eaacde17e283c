"""A frame at several scales, so that one small network finds people of any size.

Each level is a third of the one before, so all the coarser ones together cost an eighth more.
"""

import math
from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from cellwarden.media.raw import Grey
from cellwarden.thermal.boxes import areas, sides
from cellwarden.thermal.detector import Example

STRIDE = 4
UNIT = 16.0
"""The side of a box whose size output is 0."""
RATIO = 3
# The longer side of what the network is taught to find on one level, in that level's pixels.
SHORTEST, LONGEST = 20, 80
_DEEPEST_STRIDE = 16
_LONGEST_FRAME = 1280
# A frame is shrunk only while its small objects keep this side, and its large ones this length.
_SMALL_SIDE, _LARGE_LENGTH = 12, 60
# Contrast is taken over about one person's height. Under this many levels, it is sensor noise.
WINDOW, _NOISE = 25, 8


class Pyramid(BaseModel, frozen=True):
    scale: float = Field(gt=0, le=4)
    """Of the finest level, for a frame like the training's."""
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    """Of a typical training frame."""

    @classmethod
    def suiting(cls, examples: Sequence[Example]) -> Self:
        corners = np.vstack([example.boxes.corners for example in examples])
        small = np.quantile(np.sqrt(areas(corners)), 0.02)
        large = np.quantile(sides(corners).max(1), 0.9)
        height, width = sorted(example.grey.shape for example in examples)[len(examples) // 2]
        scale = min(1.0, max(_SMALL_SIDE / small, _LARGE_LENGTH / large))
        return cls(scale=scale, width=width, height=height)

    def sizes(self, width: int, height: int) -> list[tuple[int, int]]:
        """Each level's width and height, down to one where the whole frame is one object."""
        # A smaller frame is taken for the same view with fewer pixels.
        scale = self.scale * max(1, min(self.width / width, self.height / height))
        scale = min(scale, _LONGEST_FRAME / max(width, height))
        levels = 1 + max(0, math.ceil(math.log(max(width, height) * scale / LONGEST, RATIO)))
        return [
            (max(1, round(width * factor)), max(1, round(height * factor)))
            for factor in (scale / RATIO**level for level in range(levels))
        ]

    def levels(self, grey: Grey) -> list[Grey]:
        levels = []
        for size in self.sizes(grey.shape[1], grey.shape[0]):
            if size != grey.shape[::-1]:
                how = cv2.INTER_AREA if size[0] < grey.shape[1] else cv2.INTER_CUBIC
                grey = np.asarray(cv2.resize(grey, size, interpolation=how))
            levels.append(grey)
        return levels


def contrast(grey: Grey) -> NDArray[np.float32]:
    """Each pixel against its surroundings, which the season and the camera's gain change least."""
    window = WINDOW, WINDOW
    apart = cv2.subtract(grey, cv2.boxFilter(grey, cv2.CV_32F, window), dtype=cv2.CV_32F)
    spread = cv2.boxFilter(cv2.convertScaleAbs(apart), cv2.CV_32F, window)
    return np.asarray(cv2.divide(apart, spread + np.float32(_NOISE)))


def network_input(level: Grey) -> NDArray[np.float32]:
    """(1, 1, height, width), padded on the right and below to what the network's strides need."""
    below, right = (-side % _DEEPEST_STRIDE for side in level.shape)
    padded = cv2.copyMakeBorder(contrast(level), 0, below, 0, right, cv2.BORDER_CONSTANT)
    return np.asarray(padded, np.float32)[None, None]
