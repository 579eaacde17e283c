"""From a camera's picture to the encoder's input: region, resolution and exposure."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.disturbances import shifted
from cellwarden.cell.exposure import expose
from cellwarden.errors import InputError
from cellwarden.inference.networks import Array
from cellwarden.media.images import Mask, Picture, resize_by_halves

# The side of a patch, and of the encoder's coarsest feature, in the view's pixels.
PATCH, COARSEST = 8, 16
# The smallest object spans nearly three patches. At 19 pixels, markedly more were missed.
OBJECT_PIXELS = 21
# 960×540. Time and memory grow with the area; this keeps a training under 3 GB.
MOST_PIXELS = 518_400
# The encoder needs a few of its coarsest features each way, whatever the picture's size.
LEAST_SIDE = 64
# 320×224 costs little, so a small region is not shrunk below it for the sake of speed.
AMPLE_PIXELS = 71_680
# The outermost pixel or two often hold a codec's or a sensor's edge line. No more is cut, since an
# intruder shows at the edge first.
RIM = 0.003


@dataclass(frozen=True)
class Framing:
    """The *view* of a picture: the box around its mask, at the working resolution."""

    width: int
    height: int
    mask: Mask | None = None
    _regions: dict[tuple[int, int], "_Region"] = field(default_factory=dict, compare=False)

    @classmethod
    def choose(cls, width: int, height: int, mask: Mask | None, smallest_object: float) -> Self:
        """For pictures of this size, the coarsest view that still shows the smallest object."""
        if mask is not None and not mask.any():
            raise InputError("The region mask is empty, so there is nothing to watch.")
        mask = None if mask is None or mask.all() else mask
        _, _, across, down = _bounds(mask, width, height)[0]
        area = across * down
        wanted = max(OBJECT_PIXELS / (smallest_object * height), math.sqrt(AMPLE_PIXELS / area))
        scale = min(1.0, wanted, math.sqrt(MOST_PIXELS / area))
        # Rounded down unless nearly whole, since time grows with the area.
        steps = (int(side * scale / COARSEST + 0.27) for side in (across, down))
        sides = (max(LEAST_SIDE, count * COARSEST) for count in steps)
        return cls(next(sides), next(sides), mask)

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns of patches."""
        return self.height // PATCH, self.width // PATCH

    @cached_property
    def inside(self) -> NDArray[np.uint8]:
        """(height, width) 1 where the view counts."""
        if self.mask is None:
            return np.ones((self.height, self.width), np.uint8)
        rows, columns = self.mask.shape
        (x, y, across, down), mask = _bounds(self.mask, columns, rows)
        share = _area(
            mask[y : y + down, x : x + across].astype(np.float32), self.width, self.height
        )
        return (share >= share.max() / 2).astype(np.uint8)

    @cached_property
    def watched(self) -> NDArray[np.bool_]:
        """(rows, columns) The patches that hold some of the region."""
        return _area(self.inside.astype(np.float32), *self.grid[::-1]) > 0

    def view(self, picture: Picture) -> Picture:
        """(height, width, 3) No pixel outside the mask has any part in it."""
        shape: tuple[int, ...] = getattr(picture, "shape", ())
        if len(shape) != 3 or shape[2] != 3 or 0 in shape or picture.dtype != np.uint8:
            found = f"{picture.dtype} {shape}" if shape else type(picture).__name__
            raise InputError(f"A frame must be 8-bit RGB, (height, width, 3), not {found}.")
        region = self._region(shape[1], shape[0])
        x, y, across, down = region.box
        small = resize_by_halves(picture[y : y + down, x : x + across], self.width, self.height)
        if self.mask is None:
            return small
        return np.asarray(cv2.remap(small, region.sources, np.empty(0), cv2.INTER_NEAREST))

    def crept(self, view: Picture, scenery: Picture, shares: NDArray[np.float64]) -> Picture:
        """The view from a camera that has crept by these shares of the whole picture.

        The mask stays put, so what stood just outside it comes in. `scenery` shows what that is.
        """
        height, width = scenery.shape[:2]
        within = shares * self.zoom(width, height)
        known = shifted(self.inside, within, cv2.BORDER_CONSTANT)
        joined = np.where(
            known[..., None], shifted(view, within), self.view(shifted(scenery, shares))
        )
        sources = self._region(width, height).sources
        return np.asarray(cv2.remap(joined, sources, np.empty(0), cv2.INTER_NEAREST))

    def zoom(self, width: int, height: int) -> tuple[float, float]:
        """The size of a picture of this size, across and down, as a multiple of its view's box."""
        _, _, across, down = self._region(width, height).box
        return width / across, height / down

    def contrast(self, view: Picture) -> float:
        """The spread of grey levels in the region: 0 for a picture of one colour."""
        return float(cv2.meanStdDev(view, mask=self.inside)[1].mean())

    def tensor(self, view: Picture) -> Array:
        """(1, 3, height, width) The encoder's input."""
        return expose(view, None if self.mask is None else self.inside)

    def spread(self, heat: Array) -> Array:
        """Heat on the view's patches, laid on a grid over the whole picture; 0 outside the mask."""
        if self.mask is None:
            return heat
        rows, columns = self.mask.shape
        x, y, across, down = self._region(columns, rows).box
        zoom_x, zoom_y = heat.shape[1] / across, heat.shape[0] / down
        above, below = round(y * zoom_y), round((rows - y - down) * zoom_y)
        left, right = round(x * zoom_x), round((columns - x - across) * zoom_x)
        return np.pad(heat, ((above, below), (left, right)))

    def _region(self, width: int, height: int) -> "_Region":
        if region := self._regions.get((width, height)):
            return region
        (x, y, across, down), mask = _bounds(self.mask, width, height)
        outside = 1 - mask[y : y + down, x : x + across].astype(np.float32)
        tainted = (resize_by_halves(outside, self.width, self.height) > 0).astype(np.uint8)
        if tainted.all():
            raise InputError("The region mask is too thin to show at the working resolution.")
        # A pixel that mixes in anything from outside takes the nearest one that does not.
        _, nearest = cv2.distanceTransformWithLabels(
            tainted, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        pure = np.zeros((nearest.max() + 1, 2), np.int16)
        nearest = np.asarray(nearest, np.intp)
        pure[nearest[tainted == 0]] = np.argwhere(tainted == 0)[:, ::-1]
        region = self._regions[width, height] = _Region((x, y, across, down), pure[nearest])
        return region


@dataclass(frozen=True)
class _Region:
    """The mask on pictures of one size."""

    box: tuple[int, ...]
    sources: NDArray[np.int16]
    """(height, width, 2) For each pixel of the view, the x and y that it is read from."""


def _bounds(mask: Mask | None, width: int, height: int) -> tuple[tuple[int, ...], NDArray[Any]]:
    """The box (x, y, width, height) that counts in a picture of this size, and the mask on it."""
    if mask is None:
        x, y = (math.ceil(RIM * side) if side > LEAST_SIDE else 0 for side in (width, height))
        return (x, y, width - 2 * x, height - 2 * y), np.ones((height, width), np.uint8)
    size = width, height
    sized = cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
    if not sized.any():
        raise InputError(f"The region mask covers no pixel of a {width}×{height} frame.")
    return tuple(cv2.boundingRect(sized)), sized


def _area(array: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    return cv2.resize(array, (width, height), interpolation=cv2.INTER_AREA)
