"""Thermal files that hold more than 8 bits, and the fixed range that turns them grey."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps
from pydantic import BaseModel, model_validator

from cellwarden.media.flir import ZERO_CELSIUS, flir_celsius
from cellwarden.media.images import opened

Grey = NDArray[np.uint8]
"""(height, width), upright."""
Unit = Literal["counts", "celsius"]

# Dead and stuck pixels are fewer than this share of a frame, and a far person is more.
_STRAY_SHARE = 0.0002
# For what later frames hold that the first did not.
_HEADROOM = 0.1
# A range of degrees always holds a room and skin. Over 60 °C, a furnace would flatten people.
_ROOM, _SKIN, _HOTTEST = 15.0, 40.0, 60.0
_FEWEST_COUNTS = 255


@dataclass(frozen=True)
class Raw:
    values: NDArray[np.float32]
    """(height, width) upright, in the file's own pixels."""
    unit: Unit

    def celsius(self, kelvin_per_count: float | None) -> NDArray[np.float32] | None:
        if self.unit == "celsius":
            return self.values
        if not kelvin_per_count:
            return None
        return self.values * np.float32(kelvin_per_count) - np.float32(ZERO_CELSIUS)

    def extremes(self) -> tuple[float, float]:
        low, high = np.quantile(self.values[::2, ::2], [_STRAY_SHARE, 1 - _STRAY_SHARE])
        return float(low), float(high)


class GreyRange(BaseModel, frozen=True, allow_inf_nan=False):
    """`low` is black and `high` is white, in every frame."""

    low: float
    high: float
    kelvin_per_count: float | None = None
    """For a camera whose counts are temperatures, such as 0.01."""

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low >= self.high:
            raise ValueError("a grey range's low end must be below its high end")
        if self.kelvin_per_count is not None and self.kelvin_per_count <= 0:
            raise ValueError("kelvin per count must be above 0")
        return self

    @classmethod
    def around(cls, extremes: Iterable[tuple[float, float]], unit: Unit) -> Self:
        lows, highs = np.array(list(extremes)).T
        # A few frames of a closed shutter must not set the range.
        low = float(np.quantile(lows, 0.02, method="higher"))
        high = float(np.quantile(highs, 0.98, method="higher"))
        if unit == "celsius":
            return cls(low=np.floor(min(low, _ROOM)), high=np.ceil(np.clip(high, _SKIN, _HOTTEST)))
        room = max(_HEADROOM * (high - low), (_FEWEST_COUNTS - high + low) / 2)
        return cls(low=round(max(0, low - room)), high=round(min(65535, high + room)))

    def grey(self, raw: Raw) -> Grey:
        levels = (raw.values - self.low) * (255 / (self.high - self.low))
        return np.rint(levels.clip(0, 255)).astype(np.uint8)

    def describe(self, unit: str) -> str:
        if unit == "counts" and (step := self.kelvin_per_count):
            low, high = (step * count - ZERO_CELSIUS for count in (self.low, self.high))
            return f"{self.low:g} to {self.high:g} counts ({low:.1f} to {high:.1f} °C)"
        return f"{self.low:g} to {self.high:g} {'°C' if unit == 'celsius' else unit}"


def read_raw(path: Path, name: str | None = None) -> Raw | None:
    """The values of a 16-bit TIFF or PNG, or of a FLIR JPEG. None for an ordinary picture."""
    with opened(path, name or str(path)) as image:
        if image.mode.startswith("I"):
            ImageOps.exif_transpose(image, in_place=True)
            return Raw(np.asarray(image).clip(0, 65535).astype(np.float32), "counts")
        if (celsius := flir_celsius(image)) is None:
            return None
        # Boxes are in the JPEG's pixels, which are often more than the sensor's.
        full = Image.fromarray(celsius).resize(image.size, Image.Resampling.BILINEAR)
        turn = ExifTags.Base.Orientation
        full.getexif()[turn] = image.getexif().get(turn, 1)
        return Raw(np.asarray(ImageOps.exif_transpose(full)), "celsius")
