"""What a contrastive encoder sees: the masked view in grey."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from cellwarden.cell.contrastive.settings import SiameseSettings
from cellwarden.cell.exposure import MEAN, SPREAD, expose
from cellwarden.cell.framing import Framing
from cellwarden.inference.networks import Array
from cellwarden.media.images import Picture
from cellwarden.models import Footage

# The channel whose statistics are nearest to those of grey.
_GREEN = 1


@dataclass(frozen=True)
class Greyscale:
    framing: Framing
    even_exposure: bool

    @classmethod
    def choose(cls, footage: Footage, settings: SiameseSettings) -> Self:
        [((width, height), _)] = Counter((f.width, f.height) for f in footage.frames).most_common(1)
        framing = Framing.choose(width, height, footage.mask, settings.smallest_object)
        return cls(framing, settings.even_exposure)

    def __call__(self, view: Picture) -> Array:
        """(height, width) On ImageNet's scale, and 0 outside the mask."""
        grey, inside = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), self.framing.inside
        if not self.even_exposure:
            return ((grey - MEAN[_GREEN]) / SPREAD[_GREEN] * inside).astype(np.float32)
        return expose(np.dstack([grey] * 3), inside)[0, _GREEN]
