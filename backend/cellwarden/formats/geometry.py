"""From a label file's coordinates to pixels of the upright picture."""

from pathlib import Path

from PIL import ExifTags, Image

from cellwarden.errors import InputError
from cellwarden.formats.marks import Drawn, Mark
from cellwarden.items import Box
from cellwarden.media.images import FORMATS

Point = tuple[float, float]

# Rounding and a hand that slips go a little past the edge. Wrong units go far past it.
MAX_OVERSHOOT = 0.25
# Finer than any hand, and coarse enough to remove the noise of converting shares to pixels.
_DIGITS = 6
# For the EXIF orientations that exchange x and y: whether each then runs backwards.
_BACKWARDS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def fit(
    mark: Mark, width: int, height: int, picture: Path
) -> tuple[tuple[Box, ...] | None, Point | None]:
    """The mark's boxes and point on a picture of this upright size, cut to its edges."""
    backwards = _turn(mark, width, height, picture)
    across, down = (height, width) if backwards else (width, height)

    def upright(x: float, y: float, place: str) -> Point:
        if mark.in_shares:
            x, y = x * across, y * down
        if max(abs(x / across - 0.5), abs(y / down - 0.5)) > 0.5 + MAX_OVERSHOOT:
            units = "shares of the picture" if mark.in_shares else "pixels"
            raise InputError(
                f"{place}: ({x:g}, {y:g}) lies far outside the picture, {across}×{down}. "
                f"This format counts in {units}."
            )
        if backwards:
            x, y = width - y if backwards[0] else y, height - x if backwards[1] else x
        return _within(x, width), _within(y, height)

    def box(drawn: Drawn) -> Box:
        if drawn.x1 <= drawn.x0 or drawn.y1 <= drawn.y0:
            raise InputError(f"{drawn.place}: the box's width and height must be above 0.")
        if not mark.in_shares and max(drawn.x1, drawn.y1) < 1:
            raise InputError(f"{drawn.place}: the box is in shares; this format counts in pixels.")
        xa, ya = upright(drawn.x0, drawn.y0, drawn.place)
        xb, yb = upright(drawn.x1, drawn.y1, drawn.place)
        if xa == xb or ya == yb:
            raise InputError(f"{drawn.place}: the box lies outside the picture, {across}×{down}.")
        return Box(drawn.label, min(xa, xb), min(ya, yb), max(xa, xb), max(ya, yb))

    boxes = None if mark.boxes is None else tuple(map(box, mark.boxes))
    return boxes, mark.point and upright(*mark.point, mark.place)


def close(first: tuple[Box, ...] | None, second: tuple[Box, ...] | None, pixels: float) -> bool:
    """Whether these are the same boxes, in any order, but for rounding."""
    if first is None or second is None:
        return first is second

    def alike(a: Box, b: Box) -> bool:
        apart = max(abs(a.x0 - b.x0), abs(a.y0 - b.y0), abs(a.x1 - b.x1), abs(a.y1 - b.y1))
        return a.label == b.label and apart <= pixels

    return len(first) == len(second) and (
        all(map(alike, first, second))
        or (
            all(any(alike(a, b) for b in second) for a in first)
            and all(any(alike(a, b) for a in first) for b in second)
        )
    )


def _within(value: float, edge: int) -> float:
    return round(min(max(0.0, value), float(edge)), _DIGITS)


def _turn(mark: Mark, width: int, height: int, picture: Path) -> tuple[bool, bool] | None:
    """A tool that ignores a photo's rotation gives itself away by the size that it states."""
    if not mark.size or not all(mark.size) or mark.size == (width, height):
        return None
    across, down = mark.size
    if mark.size == (height, width):
        with Image.open(picture, formats=FORMATS) as image:
            if backwards := _BACKWARDS.get(image.getexif().get(ExifTags.Base.Orientation, 1)):
                return backwards
    if mark.in_shares and abs(across * height - down * width) <= max(width, height, across, down):
        return None  # the same picture at another scale
    raise InputError(
        f"{mark.place}: labelled on a picture of {across:g}×{down:g}, "
        f"but the picture is {width}×{height}."
    )
