"""What a dataset is made of, in every channel."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from cellwarden.errors import InputError

OK = "ok"
KO = "ko"
# The label of a box around someone in view but outside the fence, who is no intruder.
BYSTANDER = "bystander"
OK_SPELLINGS = (OK, "good", "normal")

TRAIN = "train"
VAL = "val"
SUPPLEMENTARY = "supplementary"
TEST = "test"
LEARNING_SPLITS = (TRAIN, VAL, SUPPLEMENTARY)
SPLITS = (*LEARNING_SPLITS, TEST)
# Frames left out between two parts of one recording, so that the parts share no near copies.
GAP = "gap"

MAX_NAME = 100


def clean_name(name: str, kind: str) -> str:
    """The name of a dataset, run, label or user, as it is stored."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not name or not name.isprintable() or len(name) > MAX_NAME:
        raise InputError(
            f"{name[:MAX_NAME]!r} cannot name a {kind}: use 1 to {MAX_NAME} printable characters."
        )
    return name


def clean_label(label: str) -> str:
    """Labels have no letter case, and `good` and `normal` mean `ok`."""
    label = clean_name(label, "label").lower()
    return OK if label in OK_SPELLINGS else label


class Item(NamedTuple):
    """One frame with its label and split. A tuple, since datasets hold 200,000 of them."""

    id: int
    name: str
    """The file as the user brought it, from the imported folder down."""
    recording: str
    position: int
    """The frame's number in its recording."""
    time_s: float | None
    """Seconds from the start of the recording; None for stills of unknown rate."""
    sha256: str
    """The picture in the media store."""
    width: int
    height: int
    label: str | None
    split: str | None


@dataclass(frozen=True)
class Box:
    """A labelled rectangle in pixels of the upright picture; (0, 0) is its top left corner."""

    label: str
    x0: float
    y0: float
    x1: float
    y1: float
