"""Label files to text and values, within limits."""

import math
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from cellwarden.errors import InputError
from cellwarden.media.sources import Source
from cellwarden.media.texts import read_text

# For a file that holds a whole dataset: COCO's own 118,000 pictures take 450 MB.
MAX_SET_BYTES = 512 * 2**20
# For one picture's labels, or a list of classes.
MAX_SMALL_BYTES = 4 * 2**20
# Each takes 30 to 200 bytes once it is read. COCO's own file has 4 million objects and lists.
MAX_ENTRIES, MAX_VALUES = 10_000_000, 64_000_000
MAX_LINES = 2_000_000

M = TypeVar("M", bound=BaseModel)


class Entry(BaseModel, allow_inf_nan=False, coerce_numbers_to_str=True):
    """Part of a JSON file. Tools write ids and numbers with quotes and without."""


def read_lines(file: Source, limit: int) -> list[tuple[str, str]]:
    """The place and text of each line that holds more than blanks or a comment."""
    text = read_text(file, limit)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(f"{file.shown}: over the limit of {MAX_LINES:,} lines.")
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    return [(f"{file.shown}, line {n}", line) for n, line in lines if line and line[0] != "#"]


def read_json(file: Source) -> Any:
    """The parser refuses nesting deeper than 200."""
    text = read_text(file, MAX_SET_BYTES)
    if text.count("[") + text.count("{") > MAX_ENTRIES or text.count(",") > MAX_VALUES:
        raise InputError(
            f"{file.shown}: over the limit of {MAX_ENTRIES:,} objects and lists, "
            f"or {MAX_VALUES:,} values."
        )
    try:
        return from_json(text)
    except ValueError as error:
        raise InputError(f"{file.shown}: the JSON cannot be read ({error}).") from None


def checked(kind: type[M], value: object, place: str) -> M:
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        path = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in first["loc"])
        where = f"{place}, {path.lstrip('.')}" if path else place
        cause = "expected an object" if first["type"] == "model_type" else first["msg"].lower()
        raise InputError(f"{where}: {cause}.") from None


def number(place: str, text: str) -> float:
    """A decimal comma counts as a point: tools that follow the system's language write it."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{place}: {text[:40]!r} is not a number.")
    return value
