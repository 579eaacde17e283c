"""A frame at its full size and with no loss, since the studio zooms in and raises the contrast."""

from pathlib import Path

import cv2
import numpy as np

from cellwarden.media.images import read_picture, to_png

_JPEG = b"\xff\xd8\xff"


def for_the_browser(path: Path) -> bytes:
    """A JPEG as it is, and anything else as a PNG."""
    data = path.read_bytes()
    if data.startswith(_JPEG):
        return data
    picture = read_picture(path)
    deep = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH)
    if deep is not None and deep.dtype == np.uint16 and deep.shape == picture.shape[:2]:
        # A thermal camera uses a sliver of its 16 bits, which one fixed scale would show as flat.
        picture = ((deep - deep.min()) * (255 / (np.ptp(deep) or 1))).round().astype(np.uint8)
    return to_png(picture)
