"""What a label file says of one picture, before that picture has been found."""

from dataclasses import dataclass
from typing import NamedTuple

from cellwarden.errors import InputError
from cellwarden.items import clean_label
from cellwarden.media.sources import Source

# The database keeps frame numbers as 64-bit integers.
MAX_POSITION = 10**18


class Drawn(NamedTuple):
    """A box by its edges, in the units of its mark."""

    label: str
    x0: float
    y0: float
    x1: float
    y1: float
    place: str
    """The file, and the line or entry in it."""


@dataclass(frozen=True)
class Mark:
    file: Source
    place: str
    names: tuple[str, ...]
    """What the file calls the picture, likeliest first. These are compared, and never opened."""
    label: str | None = None
    boxes: tuple[Drawn, ...] | None = None
    """None is "not drawn", and () is "nothing here"."""
    point: tuple[float, float] | None = None
    in_shares: bool = False
    """Coordinates are shares of the picture's width and height, not pixels."""
    size: tuple[float, float] | None = None
    """The width and height that the labelling tool saw."""
    split: str | None = None
    recording: str | None = None
    position: int | None = None
    time_s: float | None = None
    sha256: str | None = None
    listed: bool = False
    """A line of a list of splits. It gives way to a split folder, and needs no picture."""
    annotator: str | None = None
    key: str | None = None
    """Set on one person's annotation, of which a picture may have several."""
    run: str | None = None
    """The run whose suggestion the annotator started from."""


def label_at(place: str, text: str) -> str:
    try:
        return clean_label(text)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
