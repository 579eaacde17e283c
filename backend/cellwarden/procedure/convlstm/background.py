"""Background removal. The paper keys out a green mat; this learns any still background."""

from collections.abc import Sequence

import cv2
import numpy as np

from cellwarden.media.images import Picture

# Grey levels by which a pixel must differ from the background to count, and to count in full.
FAINT, PLAIN = 12.0, 28.0
SAMPLES = 200


def background_of(cycles: Sequence[Picture]) -> Picture:
    """The median picture of `cycles`, each (frames, height, width, 3)."""
    every = max(1, sum(map(len, cycles)) // SAMPLES)
    return np.median(np.concatenate([cycle[::every] for cycle in cycles]), 0).astype(np.uint8)


def foreground(picture: Picture, background: Picture) -> Picture:
    """`picture` under the background's light, and black where it shows the background."""
    gain = np.median((background[::4, ::4] + 1.0) / (picture[::4, ::4] + 1.0), (0, 1))
    lit = (picture * gain.astype(np.float32)).clip(0, 255)
    apart = cv2.blur(np.abs(lit - background).max(2), (2, 2))
    return (lit * ((apart - FAINT) / (PLAIN - FAINT)).clip(0, 1)[..., None]).astype(np.uint8)
