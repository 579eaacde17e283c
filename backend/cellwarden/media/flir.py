"""The temperatures inside a radiometric FLIR JPEG.

The camera adds a file of records (FFF) to the JPEG, in APP1 segments. The places of its fields
are those that ExifTool documents.
"""

import io
import math
import struct

import numpy as np
from numpy.typing import NDArray
from PIL import Image

ZERO_CELSIUS = 273.15
_SEGMENT, _SEGMENT_HEAD = b"FLIR\0", 8
_COUNTS, _CAMERA = 0x01, 0x20
_ENTRY_BYTES = _RECORD_HEAD = 32
# Forty times the largest thermal sensor on sale.
_MOST_PIXELS = 50_000_000


def flir_celsius(image: Image.Image) -> NDArray[np.float32] | None:
    """(rows, columns) at the sensor's size, or None for any other picture. Damage: ValueError."""
    segments = [data for _, data in getattr(image, "applist", ()) if data.startswith(_SEGMENT)]
    if not segments:
        return None
    try:
        records = _records(b"".join(segment[_SEGMENT_HEAD:] for segment in segments))
        if _COUNTS not in records:
            return None
        return _celsius(_counts(records[_COUNTS]), records[_CAMERA])
    except (struct.error, KeyError, ArithmeticError, ValueError, OSError):
        raise ValueError("its FLIR temperatures are damaged, or neither raw nor PNG") from None


def _records(file: bytes) -> dict[int, memoryview]:
    order = ">" if 100 <= struct.unpack_from(">I", file, 20)[0] < 200 else "<"
    start, count = struct.unpack_from(f"{order}II", file, 24)
    entries = (
        struct.unpack_from(f"{order}H10xII", file, start + _ENTRY_BYTES * number)
        for number in range(count)
    )
    return {kind: memoryview(file)[at : at + length] for kind, at, length in entries}


def _order(record: memoryview) -> str:
    """A record opens with a small number, which shows its byte order."""
    return "<" if struct.unpack_from("<H", record)[0] < 0x100 else ">"


def _counts(record: memoryview) -> NDArray[np.uint16]:
    order, data = _order(record), record[_RECORD_HEAD:]
    width, height = struct.unpack_from(f"{order}HH", record, 2)
    if not 0 < width * height <= _MOST_PIXELS:
        raise ValueError
    if bytes(data[:4]) != b"\x89PNG":
        return np.frombuffer(data, f"{order}u2", width * height).reshape(height, width)
    with Image.open(io.BytesIO(data), formats=["PNG"]) as png:
        if png.size != (width, height):
            raise ValueError
        counts = np.asarray(png).astype(np.uint16)
    # Most cameras swap a PNG's bytes and some do not. The wrong way round is noise.
    return min(counts, counts.byteswap(), key=lambda c: np.abs(np.diff(c.astype(int))).sum())


def _celsius(counts: NDArray[np.uint16], camera: memoryview) -> NDArray[np.float32]:
    """Planck's law, less what the object reflects and what the air and a window give off."""
    order = _order(camera)
    emissivity, metres, reflected, air, window, clear = struct.unpack_from(
        f"{order}6f", camera, 0x20
    )
    (humidity,) = struct.unpack_from(f"{order}f", camera, 0x3C)
    r1, b, f = struct.unpack_from(f"{order}3f", camera, 0x58)
    alpha1, alpha2, beta1, beta2, mix = struct.unpack_from(f"{order}5f", camera, 0x70)
    offset, r2 = struct.unpack_from(f"{order}if", camera, 0x308)

    def signal(kelvin: float) -> float:
        return r1 / (r2 * (math.exp(b / kelvin) - f)) - offset

    saturated = math.exp(np.polyval([6.8455e-7, -2.7816e-4, 0.06939, 1.5587], air - ZERO_CELSIUS))
    water = math.sqrt((humidity / 100 if humidity > 2 else humidity) * saturated)
    passed = sum(
        share * math.exp(-math.sqrt(metres) * (alpha + beta * water))
        for share, alpha, beta in ((mix, alpha1, beta1), (1 - mix, alpha2, beta2))
    )
    with np.errstate(all="ignore"):
        outside = (counts - (1 - clear) * signal(window)) / clear
        leaving = (outside - (1 - passed) * signal(air)) / passed
        own = (leaving - (1 - emissivity) * signal(reflected)) / emissivity
        kelvin = b / np.log(r1 / (r2 * np.maximum(own + offset, 1)) + f)
    if not np.isfinite(kelvin).all():
        raise ValueError
    return np.asarray(kelvin - ZERO_CELSIUS, np.float32)
