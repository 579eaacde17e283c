"""What the monitor knows of one source, and whether that is fresh enough to go by."""

import math
from collections import deque
from dataclasses import replace

from cellwarden.monitor.messages import Arrived, Report

STARTING = "Starting"
STOPPED = "The source has stopped sending"
LATE = "The verdict is late"
_MOST_WAITING = 10_000


class Input:
    def __init__(self, name: str, late_s: float, delay_s: float = 0.0) -> None:
        self.name = name
        self.delay_s = delay_s
        """From the exposure to the frame's arrival."""
        self.report: Report | None = None
        self.begun = False
        """It has given a verdict. Until then its faults are those of starting."""
        self._late_s = late_s
        self._lost = STARTING
        self._expires = -math.inf
        self._waiting: deque[float] = deque()
        self._was_late = False

    def arrived(self, message: Arrived) -> None:
        self._expires = message.expires
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(message.taken)

    def reported(self, report: Report, now: float) -> None:
        while self._waiting and self._waiting[0] <= report.taken:
            self._waiting.popleft()
        self.report, self.begun = report, True
        self._was_late = now - report.taken > self._late_s
        if now < self._expires:
            self._lost = ""

    def spoiled(self, fault: str) -> None:
        self.report = self.report and replace(self.report, fault=fault)

    def lost(self, reason: str) -> None:
        self._lost, self._expires = reason, -math.inf
        self._waiting.clear()

    def ended(self, at: float) -> None:
        """A file has played. It is lost from `at` on."""
        self._expires = min(self._expires, at)

    @property
    def fresh_until(self) -> float:
        """When the last verdict stops counting, unless more is heard."""
        if self._lost or self._was_late:
            return -math.inf
        return min(self._expires, self._waiting[0] + self._late_s if self._waiting else math.inf)

    def fault(self, now: float) -> str:
        if not self._lost and now >= self._expires:
            # It stays lost until a new frame has its verdict: that frame's arrival is not enough.
            self._lost = STOPPED
        if self._lost or self.report is None:
            return self._lost
        if now >= self.fresh_until:
            return LATE
        faults = (self.report.fault, *(finding.fault for finding in self.report.findings))
        return next(filter(None, faults), "")
