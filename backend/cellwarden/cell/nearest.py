"""The Ok frame that looks most like a given one, whatever the model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.items import Item
from cellwarden.media.images import Mask, Picture, resize_mask
from cellwarden.parallel import in_threads
from cellwarden.workspace.store import MediaStore

_FILE = "ok-frames.npz"
# Fine enough to tell the poses of an arm apart.
_SIZE = (48, 32)
# Evenly spread over the footage, this many cover a work cycle densely.
_MOST_FRAMES = 1000


def sketch(picture: Picture, mask: Mask | None) -> NDArray[np.float32]:
    """(cells,) The masked picture in coarse grey, with brightness and contrast taken out."""
    small = cv2.resize(picture, _SIZE, interpolation=cv2.INTER_AREA).mean(axis=2, dtype=np.float32)
    inside = None if mask is None else resize_mask(mask, *_SIZE)
    cells = small[inside] if inside is not None and inside.any() else small.ravel()
    return (cells - cells.mean()) / (cells.std() + 1)


@dataclass(frozen=True)
class OkFrames:
    ids: NDArray[np.int64]
    sketches: NDArray[np.float16]
    """(frames, cells)"""

    @classmethod
    def of(cls, frames: list[Item], media: MediaStore, mask: Mask | None) -> Self:
        frames = frames[:: -(-len(frames) // _MOST_FRAMES)]
        sketches = in_threads(
            lambda frame: sketch(media.picture(frame.sha256, at_least=4 * _SIZE[0]), mask), frames
        )
        return cls(np.array([frame.id for frame in frames]), np.array(list(sketches), np.float16))

    def save(self, folder: Path) -> None:
        np.savez(folder / _FILE, ids=self.ids, sketches=self.sketches)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / _FILE) as arrays:
            return cls(arrays["ids"], arrays["sketches"])

    def by_likeness(self, picture: Picture, mask: Mask | None) -> list[int]:
        """Ids, nearest first. Absolute differences let the rest outvote an intruder."""
        distances = np.abs(self.sketches - sketch(picture, mask)).sum(axis=1)
        return self.ids[distances.argsort(kind="stable")].tolist()
