"""When a source's samples were taken, and how long it may stay silent."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

# A fault has to be at the PLC when the limit is up, so it is raised this much sooner.
_IN_TIME_S = 0.02
# Two clocks differ by less than this, in seconds a second. A lag that grows no faster is none.
_CLOCK_DRIFT = 0.001


@dataclass(frozen=True)
class Sample:
    """One frame or row."""

    index: int
    time_s: float
    load: Callable[[], Any]
    """Gives the picture, or the values by name. A frame that is passed over is never converted."""
    key: bool = False
    taken: float = 0.0
    decoded: float = 0.0


class Cadence:
    """The time between a source's samples, from the latest few."""

    def __init__(self, lost_s: float, *, in_bursts: bool = False) -> None:
        self._lost_s = lost_s
        self._usual = fmean if in_bursts else median
        self._gaps: deque[float] = deque(maxlen=15)
        self._last: float | None = None

    def note(self, time_s: float) -> None:
        if self._last is not None:
            self._gaps.append(time_s - self._last)
        self._last = time_s

    def period(self, stated: float | None = None) -> float | None:
        if len(self._gaps) >= (3 if stated else 1):
            return self._usual(self._gaps)
        return stated

    def patience(self, stated: float | None = None) -> float:
        """How long after a sample the source counts as lost. Endless while its rate is unknown."""
        period = self.period(stated)
        if period is None:
            return float("inf")
        return max(self._lost_s, 3 * period) - min(_IN_TIME_S, self._lost_s / 10)


class Lag:
    """How much longer a frame was on its way than the quickest one, by the camera's timestamps."""

    def __init__(self) -> None:
        self._least: float | None = None
        self._at = 0.0

    def of(self, stamp: float, arrived: float) -> float:
        offset = arrived - stamp
        allowed = (
            offset if self._least is None else self._least + _CLOCK_DRIFT * (arrived - self._at)
        )
        self._least, self._at = min(offset, allowed), arrived
        return offset - self._least
