"""Evening out the light, so that the encoder sees the same scene at noon and under lamps."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.networks import Array
from cellwarden.media.images import Picture

# ImageNet's channel statistics, in grey levels, which timm's encoders expect.
MEAN = (123.7, 116.3, 103.5)
SPREAD = (58.4, 57.1, 57.4)
GREY = sum(MEAN) / 3
# The light is read from blocks of 8 pixels, blurred over 4 of them: wider than a small object,
# which so keeps its contrast, and narrower than a pool of daylight.
BLOCK, BLUR = 8, 4.0
# The whole picture's part in each place's light. It keeps black paint from turning grey.
OVERALL = 0.25
# A place darker than this grey level is not brightened further: there is only noise to bring up.
DARKEST = 8.0
# With less than this share of the footage's contrast, a frame shows nothing to judge.
BLANK = 0.1


def expose(view: Picture, inside: NDArray[np.uint8] | None) -> Array:
    """(1, 3, height, width) `view` under even light, normalised, and 0 where not `inside`."""
    height, width = view.shape[:2]
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
    blocks = cv2.resize(grey, (width // BLOCK, height // BLOCK), interpolation=cv2.INTER_AREA)
    light = (1 - OVERALL) * cv2.GaussianBlur(blocks.astype(np.float32), (0, 0), BLUR)
    light += OVERALL * cv2.mean(grey, inside)[0]
    gain = cv2.resize(GREY / np.maximum(light, DARKEST), (width, height))
    tensor = np.empty((1, 3, height, width), np.float32)
    np.multiply(view.transpose(2, 0, 1), gain, out=tensor[0])
    for plane, mean, spread in zip(tensor[0], MEAN, SPREAD, strict=True):
        plane -= mean
        plane *= 1 / spread
    if inside is not None:
        tensor *= inside
    return tensor


def is_blank(contrast: float, usual: float) -> bool:
    """Whether a frame is as flat as a dead, covered or dazzled camera's."""
    return contrast < BLANK * usual
