"""Image files to arrays, and back."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from cellwarden.errors import InputError

Picture = NDArray[np.uint8]
"""(height, width, 3) RGB, upright."""
Mask = NDArray[np.bool_]
"""(rows, columns) over the whole picture, at any resolution; True where it counts."""

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "PPM")
# Room for a phone's 64-megapixel photo, which takes 200 MB once decoded.
MAX_PIXELS = 70_000_000
MAX_BYTES = 512 * 2**20
_QUARTER_TURNS = {5, 6, 7, 8}  # EXIF orientations that exchange width and height

Image.MAX_IMAGE_PIXELS = None  # `check_size` refuses sooner, and names the file


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{name}: {width}×{height} is over the limit of {MAX_PIXELS // 10**6} megapixels."
        )


@contextmanager
def opened(path: Path, name: str) -> Iterator[Image.Image]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{name}: the file is over the limit of {MAX_BYTES >> 20} MB.")
        with Image.open(path, formats=FORMATS) as image:
            check_size(*image.size, name)
            # The further pictures of a phone's JPEG are previews and depth maps.
            if image.format != "MPO" and getattr(image, "is_animated", False):
                parts = "pages" if image.format == "TIFF" else "frames"
                raise InputError(
                    f"{name}: this {image.format} has several {parts}. Save one file a frame."
                )
            if image.mode == "F":
                raise InputError(
                    f"{name}: floating-point pixels have no fixed range. Save 8 or 16 bits."
                )
            yield image
    except UnidentifiedImageError:
        raise InputError(
            f"{name}: not a picture in a known format ({', '.join(FORMATS)})."
        ) from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: the picture cannot be read ({cause}).") from None


def read_picture(path: Path, name: str | None = None, *, at_least: int | None = None) -> Picture:
    """The picture as a viewer shows it. `name` stands for the file in messages.

    With `at_least`, a JPEG may come back smaller, down to that width, which is quicker.
    """
    with opened(path, name or str(path)) as image:
        if at_least:
            image.draft("RGB", (at_least, at_least * image.height // image.width or 1))
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):
            # One fixed scale: stretching each frame would let an intruder change the whole scene.
            grey = (np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8)
            return np.repeat(grey[..., None], 3, axis=2)
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def check_picture(path: Path, name: str) -> tuple[int, int]:
    """Decode the whole file, as cheaply as finds damage. Returns its upright width and height."""
    with opened(path, name) as image:
        width, height = image.size
        image.draft(None, (1, 1))
        image.load()
        if image.format == "TIFF":  # Pillow turns a TIFF upright as it loads
            return image.size
        turned = image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS
        return (height, width) if turned else (width, height)


def read_mask(path: Path, name: str | None = None) -> Mask:
    """The bright part of a mask image or, of one painted on transparency, the painted part."""
    with opened(path, name or str(path)) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.has_transparency_data:
            grey, alpha = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA")), 2, 0)
            if alpha.min() < alpha.max():
                return alpha > alpha.max() / 2
        else:
            grey = np.asarray(image if image.mode.startswith("I") else image.convert("L"))
        return grey > grey.max() / 2


def shrink(picture: Picture, width: int) -> Picture:
    """The picture at no more than `width` pixels across."""
    rows, columns = picture.shape[:2]
    if columns <= width:
        return picture
    size = (width, max(1, round(rows * width / columns)))
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def resize_by_halves(picture: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    """As free of aliasing as one area resize, and several times faster on 1080p."""
    small: cv2.typing.MatLike = picture
    while small.shape[0] >= 2 * height and small.shape[1] >= 2 * width:
        small = cv2.resize(small, (small.shape[1] // 2, small.shape[0] // 2))
    return np.asarray(cv2.resize(small, (width, height)))


def resize_mask(mask: Mask, width: int, height: int) -> Mask:
    return cv2.resize(mask.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST) > 0


def to_jpeg(picture: Picture, quality: int = 88) -> bytes:
    """The same bytes as Pillow's, in three quarters of the time."""
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture
    return bgr_to_jpeg(pixels, quality)


def bgr_to_jpeg(pixels: NDArray[Any], quality: int) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def to_png(pixels: Picture | Mask) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()
