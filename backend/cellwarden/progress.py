"""How long work says where it stands."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Takes reports and drops them. Jobs and the command line show them instead."""

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        """`done` of `total` units of `stage` are finished; a total of 0 means unknown."""

    def curve(self, name: str, x: float, y: float) -> None:
        """One more point on the live curve `name`."""

    def track(self, stage: str, units: Sequence[T]) -> Iterator[T]:
        """Yield each of `units`, reporting it as a step of `stage`."""
        for done, unit in enumerate(units):
            self.step(stage, done, len(units))
            yield unit
        self.step(stage, len(units), len(units))


SILENT = Progress()
