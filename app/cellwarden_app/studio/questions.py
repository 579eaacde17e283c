"""What the studio may ask of the server."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from cellwarden_annotations.queues import Order
from cellwarden_annotations.strokes import Key, Number

MAX_STROKES = 500


class Question(BaseModel, extra="forbid"):
    dataset: Key
    user: Key


class Frames(Question):
    held: tuple[Key, Number] | None = None
    """`born` and `stamp` of the table of frames that the studio has already."""


class AboutRun(Question):
    run: Key | None = None


class AboutFrame(Question):
    item: Number


class Leave(Question):
    order: Order


class Sync(AboutRun):
    """Saves strokes, and asks for what has changed."""

    born: Key
    """Tells this dataset from one of its name in another workspace on the same port."""
    strokes: list[dict[str, Any]] = Field([], max_length=MAX_STROKES)
    """Each is checked alone, so that a bad one holds up no other."""
    since: Number = 0
    """The dataset's version that the studio has."""
    order: Order = "recording"
    hand_out: bool = False
    start: Number | None = None
    job: Annotated[str, Field(pattern="^[0-9a-f-]{1,40}$")] | None = None
