"""The paper's augmentation: a crop of up to 30%, blur, and salt-and-pepper noise."""

import cv2
import numpy as np

from cellwarden.thermal.boxes import areas
from cellwarden.thermal.detector import Example

COPIES = 2
LARGEST_CROP = 0.3
# The paper's 4.5 px, on frames of 640 px. It is read as a radius of two standard deviations.
LARGEST_BLUR = 4.5 / 640
# The paper gives "1.9 px", which is read as 1.9% of the pixels.
MOST_NOISE = 0.019
_LEAST_IN_VIEW = 0.25


def augmented(example: Example, rng: np.random.Generator) -> Example:
    grey, boxes = example
    height, width = grey.shape
    kept = 1 - rng.uniform(0, LARGEST_CROP)
    size = np.maximum(1, np.rint([width * kept, height * kept])).astype(int)
    x, y = rng.integers(0, [width, height] - size + 1)
    cropped = cv2.resize(grey[y : y + size[1], x : x + size[0]], (width, height))
    whole = (boxes.corners - [x, y, x, y]) * np.tile([width, height] / size, 2)
    inside = whole.clip(0, [width, height, width, height])
    boxes = boxes.moved(inside)[areas(inside) > _LEAST_IN_VIEW * areas(whole)]
    sigma = rng.uniform(0, LARGEST_BLUR * max(width, height) / 2) + 0.01
    grey = np.asarray(cv2.GaussianBlur(cropped, (0, 0), sigma), np.uint8)
    specks = rng.random(grey.shape) < rng.uniform(0, MOST_NOISE)
    grey[specks] = rng.choice([0, 255], int(specks.sum()))
    return Example(grey, boxes)
