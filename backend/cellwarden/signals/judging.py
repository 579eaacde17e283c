"""From rows to verdicts. One row and a million take the same path."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.signals.detector import Detector, Floats
from cellwarden.signals.faults import Checker, Fault
from cellwarden.signals.recording import Recording, key
from cellwarden.signals.setup import Setup
from cellwarden.verdicts import Judge, Verdict

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Each array has an entry for each row."""

    scores: Floats
    """Above the threshold where there is a fault, which is never normal."""
    unsafe: NDArray[np.bool_]
    faults: NDArray[np.int8]
    causes: NDArray[np.int16]
    """The sensor at fault, or else the one that is most unlike normal work."""
    blame: NDArray[np.float32]
    """(rows, sensors)"""
    ms: float
    """For one row: the time that all took, over their number."""


def reason(fault: int, sensor: str) -> str:
    return Fault(fault).said(sensor) or f"Unlike normal work, most of all on {sensor}"


class RowJudge(Judge):
    """Follows one recording."""

    def __init__(self, model: Detector, setup: Setup, threshold: float) -> None:
        self._follower, self._checker = model.follow(), Checker(setup.limits)
        self._sensors, self._threshold = setup.sensors, threshold
        self._doubt = threshold + max(abs(threshold), 1e-3) / 10
        self._names: tuple[tuple[str, ...], list[Any]] = (), [None] * len(setup.sensors)

    def see(self, sample: Mapping[str, float | None], time_s: float) -> Verdict:
        if self._names[0] != (given := tuple(sample)):
            by_key = {key(name): name for name in given}
            self._names = given, [by_key.get(key(sensor)) for sensor in self._sensors]
        try:
            row = np.array([[sample.get(name) for name in self._names[1]]], float)
        except (TypeError, ValueError) as error:
            raise InputError(f"A row holds numbers by sensor name ({error}).") from None
        found = self.rows(row, np.array([time_s], float))
        unsafe, fault = bool(found.unsafe[0]), int(found.faults[0])
        why = reason(fault, self._sensors[found.causes[0]]) if unsafe else ""
        score = float(found.scores[0])
        return Verdict(score, unsafe, None, found.ms, reason=why, fault=why if fault else "")

    def judge(self, recording: Recording) -> Verdicts:
        return self.rows(recording.values, recording.times)

    def rows(self, values: Floats, times: Floats | None) -> Verdicts:
        """The next (rows, sensors), in the order of the run's sensors, at (rows,) seconds."""
        started, count = time.perf_counter(), len(values)
        scores, blame = np.empty(count), np.empty(values.shape, np.float32)
        faults, causes = np.empty(count, np.int8), np.empty(count, np.int16)
        for start in range(0, count, _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            rows = np.ascontiguousarray(values[part])
            sound, faults[part], at = self._checker.see(
                rows, None if times is None else times[part]
            )
            scores[part], blame[part] = self._follower(sound)
            causes[part] = np.where(faults[part], at, blame[part].argmax(axis=1))
        doubted = (faults > 0) | ~np.isfinite(scores)
        scores[doubted] = np.fmax(np.nan_to_num(scores[doubted]), self._doubt)
        ms = (time.perf_counter() - started) * 1000 / count
        return Verdicts(scores, scores > self._threshold, faults, causes, blame, ms)
