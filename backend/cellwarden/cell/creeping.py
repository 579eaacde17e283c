"""What a view shows once the camera has crept. A mask stays put, so its surroundings come in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from cellwarden.cell.disturbances import CREEP, disturb
from cellwarden.cell.framing import Framing
from cellwarden.items import Item
from cellwarden.media.images import Picture, shrink

SCENERY_FRAMES = 15


@dataclass(frozen=True)
class Creep:
    framing: Framing
    most: tuple[float, float]
    """As shares of the view's width and height."""
    scenery: Picture | None
    """With a mask: the median of whole frames, in which no passer-by shows."""

    @classmethod
    def of(cls, framing: Framing, frames: Sequence[Item], read: Callable[[Item], Picture]) -> Self:
        """`frames` are Ok, and in recording order."""
        spread = frames[:: -(-len(frames) // SCENERY_FRAMES)]
        across, down = framing.zoom(spread[0].width, spread[0].height)
        scenery = None
        if framing.mask is not None:
            # At twice the view's resolution, or the camera's own.
            size = shrink(read(spread[0]), round(2 * framing.width * across)).shape[1::-1]
            pictures = [cv2.resize(read(f), size, interpolation=cv2.INTER_AREA) for f in spread]
            scenery = np.median(pictures, axis=0).astype(np.uint8)
        return cls(framing, (CREEP * across, CREEP * down), scenery)

    def moved(self, view: Picture, rng: Generator) -> Picture:
        """Only with a mask."""
        assert self.scenery is not None
        return self.framing.crept(view, self.scenery, rng.uniform(-CREEP, CREEP, 2))

    def disturbed(self, view: Picture, rng: Generator) -> Picture:
        """Crept, relit and noisy."""
        if self.scenery is None:
            return disturb(view, rng, self.most)
        return disturb(self.moved(view, rng), rng, creep=(0, 0))
