"""Copies of frames to learn from: the paper's augmentation, and people pasted in."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageOps

from cellwarden.cell.contrastive.greyscale import Greyscale
from cellwarden.cell.creeping import Creep
from cellwarden.cell.disturbances import disturb
from cellwarden.cell.pasting import Cutout, paste, person
from cellwarden.errors import InputError
from cellwarden.inference.networks import Array
from cellwarden.items import KO, Box, Item
from cellwarden.media.images import Picture, check_picture, shrink

# The paper gives no ranges. This turn moves a picture's corner about as far as a creep does.
ROTATION_DEGREES = 1.5
# Any warp blurs a little, and the camera's own frames must not be the only sharp ones.
_UNTOUCHED = 0.2
# In smallest objects. The small end teaches that a small change counts, as a foot or a bag is.
_FIGURE_SIZES = (0.7, 4.5)
# In grey levels, over its box. A figure that fades into the floor would teach only noise.
_LEAST_CHANGE = 5.0
# About 600 MB at the default resolution.
_VIEWS_KEPT = 2000
_CUTOUT_SUFFIXES = (".png", ".webp", ".tif", ".tiff")
# No encoder sees a figure larger.
_CUTOUT_WIDTH = 320


@dataclass(frozen=True)
class Copy:
    grey: Array
    """(height, width) The encoder's input."""
    unsafe: bool
    figures: Sequence[Box] = ()
    """Where people were pasted, in the view's pixels."""


class Augmenter:
    def __init__(
        self,
        read: Callable[[Item], Picture],
        greyscale: Greyscale,
        creep: Creep,
        smallest_object: float,
        cutouts: Sequence[Cutout] = (),
    ) -> None:
        self._view = lru_cache(_VIEWS_KEPT)(lambda frame: greyscale.framing.view(read(frame)))
        self._greyscale, self._creep = greyscale, creep
        self._sizes = np.log(np.multiply(_FIGURE_SIZES, smallest_object))
        self._cutouts = cutouts

    def copy(self, frame: Item, rng: Generator, figures: int = 0) -> Copy:
        """Turned and shifted, with up to `figures` people pasted in, then relit and made noisy."""
        view, touched = self._view(frame), rng.random() > _UNTOUCHED
        if touched:
            view = _move(view, self._creep, rng)
        boxes = []
        for _ in range(figures):
            size = math.exp(rng.uniform(self._sizes[0], self._sizes[1]))
            pasted, box = paste(view, self._figure(rng), size, rng, self._inside)
            at = np.s_[int(box.y0) : int(box.y1), int(box.x0) : int(box.x1)]
            change = cv2.absdiff(*(cv2.cvtColor(v[at], cv2.COLOR_RGB2GRAY) for v in (pasted, view)))
            if (change * self._inside[at]).mean() >= _LEAST_CHANGE:
                view = pasted
                boxes.append(box)
        if touched:
            view = disturb(view, rng, creep=(0, 0))
        return Copy(self._greyscale(view), frame.label == KO or bool(boxes), boxes)

    @property
    def _inside(self) -> np.ndarray:
        return self._greyscale.framing.inside.view(bool)

    def _figure(self, rng: Generator) -> Cutout:
        if not self._cutouts:
            return person(rng)
        cutout = self._cutouts[int(rng.integers(len(self._cutouts)))]
        return np.rot90(cutout[:, :: rng.choice([-1, 1])], int(rng.integers(4)))


def _move(view: Picture, creep: Creep, rng: Generator) -> Picture:
    height, width = view.shape[:2]
    move = cv2.getRotationMatrix2D(
        (width / 2, height / 2), rng.uniform(-1, 1) * ROTATION_DEGREES, 1
    )
    if creep.scenery is None:
        move[:, 2] = move[:, 2] + rng.uniform(-1, 1, 2) * creep.most * (width, height)
    else:
        view = creep.moved(view, rng)
    border = (cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT)[rng.integers(2)]
    return np.asarray(cv2.warpAffine(view, move, (width, height), borderMode=border))


def read_cutouts(folder: str | None) -> list[Cutout]:
    """The user's own people: each picture's opaque part."""
    if folder is None:
        return []
    files = sorted(Path(folder).expanduser().glob("*"))
    files = [file for file in files if file.suffix.lower() in _CUTOUT_SUFFIXES]
    if not files:
        raise InputError(f"cutouts: {folder} is no folder with PNG, WebP or TIFF pictures.")
    return [_read_cutout(file) for file in files]


def _read_cutout(file: Path) -> Cutout:
    check_picture(file, str(file))
    with Image.open(file) as image:
        cutout = np.asarray(ImageOps.exif_transpose(image).convert("RGBA"))
    x, y, width, height = cv2.boundingRect(cutout[..., 3].copy())
    if not width or cutout[..., 3].min() == 255:
        raise InputError(f"{file}: a cut-out needs a figure on a transparent background.")
    return shrink(cutout[y : y + height, x : x + width], _CUTOUT_WIDTH)


def fingerprint(cutouts: Sequence[Cutout]) -> str:
    """Tells one set of cut-outs from another, wherever they lie. Empty for none."""
    digest = hashlib.sha256(b"".join(cutout.tobytes() for cutout in cutouts))
    return digest.hexdigest() if cutouts else ""
