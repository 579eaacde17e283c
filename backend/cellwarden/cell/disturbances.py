"""Ordinary change, which is no fault: other light, sensor noise and a camera's creep."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from cellwarden.media.images import Picture

# A margin beyond the 0.7 to 1.2 times that a monitor has to bear.
BRIGHTNESS = (0.6, 1.3)
# How far one part of the picture is lit above or below the rest.
UNEVENNESS = 0.25
# Daylight against lamps, per colour channel, after a camera's white balance.
CAST = 0.04
# The share of the picture by which a camera may creep before it counts as knocked.
CREEP = 0.02
# In grey levels: a cheap sensor in dim light.
NOISE = 8.0


def disturb(
    picture: Picture, rng: Generator, creep: tuple[float, float] = (CREEP, CREEP)
) -> Picture:
    """A copy under a random ordinary change. `creep` is the most it moves, across and down."""
    height, width = picture.shape[:2]
    shift = rng.uniform(-1, 1, 2) * creep
    # Nobody knows what a creep brings in at the edge, so the guess at it varies.
    border = (cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT)[rng.integers(2)]
    moved = shifted(picture, shift, border)
    knots = rng.integers(2, 4)
    light = rng.uniform(*BRIGHTNESS) * (1 + rng.uniform(-UNEVENNESS, UNEVENNESS, (knots, knots, 1)))
    light = (light * (1 + rng.uniform(-CAST, CAST, 3))).astype(np.float32)
    lit = moved * cv2.resize(light, (width, height), interpolation=cv2.INTER_CUBIC)
    top, left = rng.integers(0, _SPARE, 2)
    grain = _grain(height, width)[top : top + height, left : left + width]
    return np.asarray(cv2.addWeighted(lit, 1, grain, rng.uniform(0, NOISE), 0, dtype=cv2.CV_8U))


def shifted(picture: Picture, shares: ArrayLike, border: int = cv2.BORDER_REPLICATE) -> Picture:
    """Moved right and down by these shares of its width and height."""
    size = picture.shape[1], picture.shape[0]
    move = np.column_stack([np.eye(2), np.multiply(shares, size)])
    return np.asarray(cv2.warpAffine(picture, move, size, borderMode=border), np.uint8)


_SPARE = 64


@cache
def _grain(height: int, width: int) -> NDArray[np.float32]:
    """One sheet of noise to cut from: drawing it anew would take as long as the encoder."""
    return np.random.default_rng(0).standard_normal(
        (height + _SPARE, width + _SPARE, 3), np.float32
    )
