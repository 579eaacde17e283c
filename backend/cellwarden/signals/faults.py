"""Rows that cannot be trusted: gaps, missing values, and sensors that stay stuck or saturated."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cellwarden.signals.detector import Floats

# A sensor is stuck once it has stood this many times as long as it does in normal work.
_TIMES_THE_LONGEST = 4
_FEWEST_STUCK_ROWS = 20
_SHORTEST_STUCK_S = 1.0
# A coarse sensor shows few values, and can rest on one of them for long.
_COARSE_VALUES, _COARSE_TIMES = 16, 3
_NEVER = 2**62


class Fault(IntEnum):
    NONE = 0
    STUCK = 1
    SATURATED = 2
    MISSING = 3
    FROZEN = 4
    GAP = 5
    CLOCK = 6

    def said(self, sensor: str) -> str:
        return {
            Fault.NONE: "",
            Fault.STUCK: f"{sensor} is stuck",
            Fault.SATURATED: f"{sensor} is saturated",
            Fault.MISSING: f"{sensor} has no value",
            Fault.FROZEN: "All sensors are stuck",
            Fault.GAP: "Rows are missing before this one",
            Fault.CLOCK: "The time is missing or runs backwards",
        }[self]


class Limits(BaseModel, frozen=True):
    """What normal work showed of each sensor's health."""

    usual: list[float]
    """Stands in for a value that has been missing from the start."""
    low: list[float]
    high: list[float]
    still_rows: list[int]
    """The most rows for which one value may stand."""
    blank_rows: list[int]
    """0, but for a slow sensor that is written only now and then."""
    frozen_rows: int
    gap_s: float | None

    @classmethod
    def learn(cls, tables: Sequence[Floats], rate: float | None, gap_s: float | None) -> "Limits":
        """From (rows, sensors) arrays of normal work, in which every sensor has some value."""
        rows = np.concatenate(tables)
        fewest = max(_FEWEST_STUCK_ROWS, round(_SHORTEST_STUCK_S * (rate or 0)))
        still, blank = [], []
        for column in rows.T:
            written = np.flatnonzero(np.isfinite(column))
            every = int(np.median(np.diff(written))) if len(written) > 2 else 1
            values = column[written]
            coarse = len(np.unique(values[:: 1 + len(values) // 50_000])) <= _COARSE_VALUES
            longest = _longest(values[1:] != values[:-1]) * every * (_COARSE_TIMES if coarse else 1)
            still.append(min(_NEVER, max(fewest, _TIMES_THE_LONGEST * longest)))
            blank.append(2 * every if every > 1 else 0)
        longest = _longest((rows[1:] != rows[:-1]).any(axis=1))
        return cls(
            usual=np.nanmedian(rows, axis=0).tolist(),
            low=np.nanmin(rows, axis=0).tolist(),
            high=np.nanmax(rows, axis=0).tolist(),
            still_rows=still,
            blank_rows=blank,
            frozen_rows=min(_NEVER, max(fewest // 2, _TIMES_THE_LONGEST * longest)),
            gap_s=gap_s,
        )


def _longest(changes: NDArray[np.bool_]) -> int:
    """The longest ordinary run without a change."""
    runs = np.sort(np.diff(np.flatnonzero(changes), prepend=-1, append=len(changes)))
    if len(runs) < 3:
        return _NEVER
    # A sensor that stuck once or twice in training must not make that ordinary.
    return int(min(runs[-1], _TIMES_THE_LONGEST * runs[-3]) if len(runs) > 50 else runs[-1])


class Checked(NamedTuple):
    values: Floats
    """(rows, sensors) With the last value in place of a missing one."""
    faults: NDArray[np.int8]
    sensors: NDArray[np.int16]
    """(rows,) The sensor at fault, where it is one."""


class Checker:
    """Follows one recording. Pieces of any length give the same result."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._still, self._blank = np.array(limits.still_rows), np.array(limits.blank_rows)
        self._low, self._high = np.array(limits.low), np.array(limits.high)
        self._last = np.array(limits.usual)
        self._changed = np.zeros(len(self._last), np.int64)
        self._written = np.full(len(self._last), -1)
        self._seen = 0
        self._time = np.nan

    def see(self, values: Floats, times: Floats | None) -> Checked:
        row = self._seen + np.arange(len(values))[:, None]
        present = np.isfinite(values)
        state = np.zeros(values.shape, np.int8)
        if complete := present.all():
            self._written = np.full(len(self._last), row[-1, 0])
        else:
            written = np.maximum.accumulate(np.where(present, row, self._written))
            at = np.maximum(written - self._seen + 1, 0)
            values = np.take_along_axis(np.vstack([self._last, values]), at, axis=0)
            self._written = written[-1]

        moved = values != np.vstack([self._last, values[:-1]])
        changed = np.maximum.accumulate(np.where(moved, row, self._changed))
        if (stuck := row - changed >= self._still).any():
            railed = (values <= self._low) | (values >= self._high)
            state[stuck] = np.where(railed[stuck], Fault.SATURATED, Fault.STUCK)
        if not complete:
            state[row - written > self._blank] = Fault.MISSING
        faults, sensors = state.max(axis=1), state.argmax(axis=1).astype(np.int16)
        frozen = row[:, 0] - changed.max(axis=1) >= self._limits.frozen_rows
        faults[frozen & (faults == Fault.NONE) & (len(self._last) > 1)] = Fault.FROZEN

        if times is not None:
            steps = times - np.concatenate([[self._time], times[:-1]])
            faults[steps > (self._limits.gap_s or np.inf)] = Fault.GAP
            faults[(steps < 0) | np.isnan(times)] = Fault.CLOCK
            self._time = times[-1]
        self._last, self._changed, self._seen = values[-1].copy(), changed[-1], row[-1, 0] + 1
        return Checked(values, faults, sensors)
