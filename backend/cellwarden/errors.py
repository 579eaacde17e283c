"""The one error type for bad input."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(Exception):
    """Bad input. The message names the file or setting, the place and the cause."""


def refusal(error: "ValidationError") -> InputError:
    """The first value that a typed form would not take, and why."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    cause = first["msg"].removeprefix("Value error, ").rstrip(".")
    if not place or first["type"] == "missing":
        return InputError(f"{place}: {cause}." if place else f"{cause}.")
    return InputError(f"{place} cannot be {first['input']!r:.200}: {cause}.")
