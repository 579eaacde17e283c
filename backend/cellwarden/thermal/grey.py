"""From the picture that a camera gives to one value a pixel, rising with heat."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.media.images import Picture
from cellwarden.media.raw import Grey

# Brightness rises with heat in iron, inferno and their like, but not in these.
_WINDING_PALETTES = (cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_RAINBOW)
_BITS = 6
# In levels of 255. JPEG moves a palette's colours by less, and another palette lies further off.
_GREY_SPREAD, _ON_PALETTE = 12, 14.0
_SAMPLES_A_SIDE = 24


def to_grey(picture: Picture | Grey) -> Grey:
    """A colour means the same level in every frame: nothing is stretched."""
    if picture.dtype != np.uint8 or picture.shape[2:] not in ((), (3,)) or picture.ndim < 2:
        raise InputError(f"A frame is 8-bit grey or RGB, not {picture.dtype} {picture.shape}.")
    if not picture.size:
        raise InputError("The frame has no pixels.")
    if picture.ndim == 2:
        return picture
    rows, columns = (max(1, side // _SAMPLES_A_SIDE) for side in picture.shape[:2])
    sample = picture[::rows, ::columns]
    if 2 * np.count_nonzero(np.ptp(sample, axis=2) > _GREY_SPREAD) > sample[..., 0].size:
        cells = _cells(sample)
        levels, distances = min(map(_inverse, _WINDING_PALETTES), key=lambda p: p[1][cells].mean())
        if np.quantile(distances[cells], 0.8) < _ON_PALETTE:
            return levels[_cells(picture)]
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)


def _cells(picture: Picture) -> NDArray[np.int32]:
    red, green, blue = np.moveaxis((picture >> 8 - _BITS).astype(np.int32), 2, 0)
    return (red << _BITS | green) << _BITS | blue


@cache
def _inverse(palette: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """For each cell of the colour cube: the palette's nearest level, and how far off it is."""
    colours = cv2.applyColorMap(np.arange(256, dtype=np.uint8), palette).reshape(-1, 3)[:, ::-1]
    if palette == cv2.COLORMAP_RAINBOW:  # OpenCV's starts at red, which cameras give to the hottest
        colours = colours[::-1]
    centres = (np.arange(2**_BITS, dtype=np.float32) + 0.5) * 2 ** (8 - _BITS)
    red, green, blue = ((centres[:, None] - channel) ** 2 for channel in colours.T)
    levels, squares = [], []
    for from_red in red:
        apart = (from_red + green)[:, None] + blue
        levels.append(apart.argmin(2))
        squares.append(apart.min(2))
    return np.ravel(levels).astype(np.uint8), np.sqrt(np.ravel(squares))
