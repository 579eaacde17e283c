"""A few that stand for many."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def evenly(things: Sequence[T], most: int) -> list[T]:
    """Up to `most`, at equal steps from the first to the last."""
    count = min(most, len(things))
    return [things[round(at * (len(things) - 1) / max(1, count - 1))] for at in range(count)]
