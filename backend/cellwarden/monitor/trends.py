"""A running monitor's figures, in memory that does not grow."""

from collections import deque
from statistics import median

from cellwarden.monitor.messages import Finding, Shadowed
from cellwarden.monitor.status import RunStatus, ShadowStatus
from cellwarden.workspace.runs import Run

_TRACE_STEP_S, _TRACE_POINTS = 0.25, 240
# One Ok score a second, over five minutes: longer than a work cycle, shorter than a sunset.
_DRIFT_SECONDS, _FEWEST_SECONDS = 300, 30
# On the heatmaps' scale, from a typical Ok score to the threshold. It clears lower than it warns.
DRIFTING, _SETTLED = 0.5, 0.4


class RunTrend:
    def __init__(self, run: Run, source: int) -> None:
        self.run, self.source = run, source
        self.drift: float | None = None
        self.drifting = False
        self._trace: deque[float] = deque(maxlen=_TRACE_POINTS)
        self._ok: deque[float] = deque(maxlen=_DRIFT_SECONDS)
        self._step = self._second = -1

    def level(self, score: float) -> float:
        typical, threshold = self.run.record.typical_score, self.run.record.rule.threshold
        return (score - typical) / max(threshold - typical, 1e-9)

    def add(self, finding: Finding, now: float, *, sound: bool) -> bool:
        """`sound`: the source has no fault. Returns whether the scores have just begun to drift."""
        if self._step != (step := int(now / _TRACE_STEP_S)):
            self._step = step
            self._trace.append(finding.score)
        self._trace[-1] = max(self._trace[-1], finding.score)
        if not sound or finding.unsafe or finding.alarm or self._second == int(now):
            return False
        self._second = int(now)
        self._ok.append(finding.score)
        if len(self._ok) < _FEWEST_SECONDS:
            return False
        was, self.drift = self.drifting, self.level(median(self._ok))
        self.drifting = self.drift > (_SETTLED if was else DRIFTING)
        return self.drifting and not was

    def status(self, *, signed_off: bool) -> RunStatus:
        return RunStatus(
            name=self.run.name,
            source=self.source,
            threshold=self.run.record.rule.threshold,
            typical=self.run.record.typical_score,
            signed_off=signed_off,
            drift=self.drift,
            drifting=self.drifting,
            trace=list(self._trace),
        )


class ShadowTally:
    def __init__(self, name: str, beside: str) -> None:
        self._name, self._beside = name, beside
        self._counts = dict.fromkeys(("frames", "both", "only_active", "only_shadow"), 0)
        self._last_alarm = float("-inf")

    def add(self, seen: Shadowed, now: float) -> bool:
        """Returns whether the shadow would have stopped a line that the active run let go on."""
        mine, theirs = seen.finding.alarm, seen.active_alarm
        self._counts["frames"] += 1
        if mine or theirs:
            self._counts[
                "both" if mine and theirs else "only_shadow" if mine else "only_active"
            ] += 1
        # Alarms within ten seconds of each other are one event.
        new = mine and not theirs and now - self._last_alarm > 10
        if mine or theirs:
            self._last_alarm = now
        return new

    def status(self) -> ShadowStatus:
        return ShadowStatus(name=self._name, beside=self._beside, **self._counts)


class Latencies:
    def __init__(self) -> None:
        self._ms: deque[float] = deque(maxlen=2000)
        self.worst_response_s: float | None = None

    def add(self, ms: float, response_s: float | None) -> None:
        self._ms.append(ms)
        if response_s is not None:
            self.worst_response_s = max(response_s, self.worst_response_s or 0.0)

    def quantiles(self) -> tuple[float | None, float | None]:
        """The median and the 99th percentile."""
        if not (ordered := sorted(self._ms)):
            return None, None
        return ordered[len(ordered) // 2], ordered[int(0.99 * len(ordered))]
