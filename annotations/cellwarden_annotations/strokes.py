"""One thing that a person does to one frame or to many, and the checks on it."""

import math
import uuid
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from cellwarden.errors import InputError
from cellwarden.items import Box, clean_label
from cellwarden.workspace.label_states import Frame

# More than the largest dataset that the pages are made for.
MAX_FRAMES = 250_000
MAX_BOXES = 500
MAX_COMMENT = 2000

Key = Annotated[str, Field(min_length=1, max_length=100)]
Number = Annotated[int, Field(ge=0, lt=2**62)]


class Stroke(BaseModel, frozen=True, extra="forbid"):
    """Of `label`, `boxes` and `point`, what is not given stays as it was; None takes it away."""

    act: Literal[
        "label", "unsure", "skip", "undo", "interpolate", "flag", "accept", "correct", "return"
    ] = "label"
    items: list[Number] = Field(default=[], max_length=MAX_FRAMES)
    """To interpolate: the frames from the first key frame to the last, in recording order."""
    key: Key = Field(default_factory=lambda: uuid.uuid4().hex)
    """A stroke that is sent again under its key adds nothing."""
    label: str | None = None
    boxes: Annotated[tuple[Box, ...], Field(max_length=MAX_BOXES)] | None = None
    point: tuple[float, float] | None = None
    run: Key | None = None
    """The run whose suggestion or results were in view."""
    suggested: bool = False
    """The label is that run's suggestion."""
    comment: Annotated[str, Field(max_length=MAX_COMMENT)] | None = None
    side: Key | None = None
    """Whose label to accept, where people disagree."""
    seen: Number | None = None
    """The dataset's version that a reviewer had before them."""
    undoes: Key | None = None

    @classmethod
    def of(cls, **fields: Any) -> Self:
        return cls.read(fields)

    @classmethod
    def read(cls, fields: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None

    def gives(self, field: str) -> bool:
        return field in self.model_fields_set


def fitted_box(box: Box, frame: Frame) -> Box:
    """Cut to the picture."""
    if not all(map(math.isfinite, (box.x0, box.y0, box.x1, box.y1))):
        raise InputError("A box's corners must be finite numbers.")
    x0, x1 = max(0, box.x0), min(frame.width, box.x1)
    y0, y1 = max(0, box.y0), min(frame.height, box.y1)
    if x0 >= x1 or y0 >= y1:
        raise InputError(
            f"The box from ({box.x0:g}, {box.y0:g}) to ({box.x1:g}, {box.y1:g}) covers nothing "
            f"of the {frame.width}×{frame.height} picture."
        )
    return replace(box, label=clean_label(box.label), x0=x0, y0=y0, x1=x1, y1=y1)


def check_point(point: tuple[float, float], frame: Frame) -> None:
    x, y = point
    if not (0 <= x <= frame.width and 0 <= y <= frame.height):
        raise InputError(f"({x:g}, {y:g}) lies outside the {frame.width}×{frame.height} picture.")
