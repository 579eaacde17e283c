"""One unbroken recording of sensors, and its labelled intervals."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.items import OK
from cellwarden.signals.detector import Floats


class Interval(NamedTuple):
    start: int
    end: int
    """The first row after it."""
    label: str


class Group(NamedTuple):
    """Each is empty where nothing states it."""

    participant: str = ""
    activity: str = ""
    repetition: str = ""


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    sensors: tuple[str, ...]
    values: Floats
    """(rows, sensors) NaN where a value is missing."""
    times: Floats | None
    """(rows,) Seconds from the start of its table; None with no clock."""
    intervals: tuple[Interval, ...] = ()
    """In order and apart. Rows outside them are normal."""
    group: Group = Group()  # noqa: RUF009 - a tuple
    first_row: int = 0
    """Where it starts among the data rows of its table."""

    def __len__(self) -> int:
        return len(self.values)

    def part(self, start: int, end: int) -> "Recording":
        cut = (Interval(max(a, start), min(b, end), label) for a, b, label in self.intervals)
        return replace(
            self,
            values=self.values[start:end],
            times=None if self.times is None else self.times[start:end],
            intervals=tuple(Interval(a - start, b - start, label) for a, b, label in cut if a < b),
            first_row=self.first_row + start,
        )

    def only(self, sensors: Sequence[str]) -> "Recording":
        """With these sensors, in this order."""
        values = self.values[:, positions(sensors, self.sensors, self.name)]
        return replace(self, sensors=tuple(sensors), values=values)

    def normal(self) -> NDArray[np.bool_]:
        normal = np.ones(len(self), bool)
        for start, end, _ in self.intervals:
            normal[start:end] = False
        return normal


def key(name: str) -> str:
    """A column's name, without what differs between programs: letter case, blanks, punctuation."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_]+|(?<![0-9])[.\-](?=\w)|[.\-](?=[^\W0-9])", "", folded) or folded


def positions(wanted: Sequence[str], names: Sequence[str], place: str) -> list[int]:
    """Where each wanted column is. Names decide, never positions."""
    keys = list(map(key, names))
    for name in wanted:
        if (count := keys.count(key(name))) != 1:
            cause = f"{count} columns are" if count else "no column is"
            raise InputError(f"{place}: {cause} named '{name}'. It has {listed(names)}.")
    return [keys.index(key(name)) for name in wanted]


def listed(names: Sequence[str], most: int = 20) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def runs(values: NDArray[np.generic]) -> list[tuple[int, int]]:
    """The start and end of each run of equal values."""
    starts = np.flatnonzero(values[1:] != values[:-1]) + 1
    return list(pairwise([0, *starts.tolist(), len(values)])) if len(values) else []


def painted(intervals: Iterable[Interval], stroke: Interval) -> tuple[Interval, ...]:
    """With `stroke` over what was there. Ok rubs out."""
    pieces = [stroke] if stroke.label != OK else []
    for start, end, label in intervals:
        pieces += [
            Interval(start, min(end, stroke.start), label),
            Interval(max(start, stroke.end), end, label),
        ]
    joined: list[Interval] = []
    for piece in sorted(piece for piece in pieces if piece.start < piece.end):
        if joined and joined[-1][1:] == (piece.start, piece.label):
            piece = piece._replace(start=joined.pop().start)
        joined.append(piece)
    return tuple(joined)
