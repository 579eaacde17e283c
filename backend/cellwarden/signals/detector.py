"""What a model of this channel learns from, and how it is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError

Floats = NDArray[np.float64]
FEWEST_ROWS = 40
# Standardised values are held within this, so that one wild value cannot swamp a running sum.
WILDEST = 1e6
# Arrays of this many rows stay in the processor's cache.
_ROWS_AT_ONCE = 1024


class Work(NamedTuple):
    """An unbroken stretch of normal work."""

    values: Floats
    """(rows, sensors), all finite."""
    activity: str = ""
    repetition: str = ""
    recording: str = ""


@dataclass(frozen=True)
class Lessons:
    work: Sequence[Work]
    rate: float | None
    """Rows a second, where it is known."""
    false_alarm_rate: float = 0.01

    def rows(self) -> Floats:
        count = sum(len(work.values) for work in self.work)
        if count < FEWEST_ROWS:
            raise InputError(f"Training needs {FEWEST_ROWS} normal rows, and there are {count}.")
        return np.concatenate([work.values for work in self.work])


class Readings(NamedTuple):
    scores: Floats
    """(rows,) Higher is more unusual."""
    blame: NDArray[np.float32]
    """(rows, sensors) How much each sensor adds. Only a row's proportions mean something."""


Follower = Callable[[Floats], Readings]
"""Takes the next (rows, sensors) of one recording, in pieces of any length."""


@dataclass(frozen=True, eq=False)
class Detector(ABC):
    """All its fields are arrays or numbers."""

    centre: Floats
    spread: Floats

    @abstractmethod
    def _follow(self) -> Follower:
        """For standardised rows."""

    def follow(self) -> Follower:
        """A follower that has seen nothing yet."""
        follower = self._follow()

        def see(rows: Floats) -> Readings:
            if rows.ndim != 2 or rows.shape[1] != len(self.centre) or not np.isfinite(rows).all():
                raise InputError(f"Expected rows of {len(self.centre)} finite values.")
            readings = Readings(np.empty(len(rows)), np.empty(rows.shape, np.float32))
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                part = slice(start, start + _ROWS_AT_ONCE)
                standard = standardised(rows[part], self.centre, self.spread)
                readings.scores[part], readings.blame[part] = follower(standard)
            return readings

        return see

    def save(self, folder: Path) -> None:
        arrays = {part.name: getattr(self, part.name) for part in fields(self)}
        np.savez(folder / "detector.npz", allow_pickle=False, **arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "detector.npz") as arrays:
            values: dict[str, Any] = {k: v if v.ndim else v.item() for k, v in arrays.items()}
        return cls(**values)


@dataclass(frozen=True)
class Fitted:
    model: Detector
    threshold: float
    scores: Floats
    """Of the normal rows from which the threshold was set."""
    basis: str
    """Where the threshold comes from, to end a sentence."""
    facts: dict[str, str | int | float] = field(default_factory=dict)


def scale_of(rows: Floats) -> tuple[Floats, Floats]:
    """Each sensor's mean and standard deviation; 1 for a sensor that never moved."""
    return rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1.0)


def standardised(rows: Floats, centre: Floats, spread: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.clip((rows - centre) / spread, -WILDEST, WILDEST)
