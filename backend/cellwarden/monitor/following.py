"""One run following one source: its judge, and its k-of-n rule."""

import math
from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.monitor.messages import Finding
from cellwarden.verdicts import DOUBT, Judge, Verdict


class Following:
    def __init__(self, run: str, judge: Judge, rule: AlarmRule, *, by_cycle: bool = False) -> None:
        self.run = run
        self.verdict = Verdict(0.0, False, None, 0.0)
        """The latest, to draw."""
        self._judge, self._rule, self._by_cycle = judge, rule, by_cycle
        self._recent: deque[tuple[float, bool]] = deque()
        self._triggered = self._paused = False
        self._reason = "Something is unusual"

    def see(self, sample: Any, time_s: float, *, cycle_ended: bool = False) -> Finding:
        """`cycle_ended`: this is the first sample after a trigger."""
        try:
            ended = self._judge.end_cycle() if cycle_ended else None
            if cycle_ended:
                self._triggered, self._paused = True, False
            if self._paused:
                return Finding(self.run, 0.0, of_cycle=True)
            verdict = self._judge.see(sample, time_s)
        except Exception as error:
            ended, verdict = None, _failed(error)
        return self._found(ended if ended and ended.unsafe else verdict, time_s)

    def end(self, time_s: float) -> Finding | None:
        """The word on the cycle that the source ended in."""
        verdict = None if self._paused else self._judge.end_cycle()
        return self._found(verdict, time_s) if verdict else None

    def abandon_cycle(self) -> None:
        """After a reset. Where triggers mark the cycles, the rest of this one is not judged."""
        if self._by_cycle:
            self._judge.end_cycle()
            self._paused = self._triggered

    def _found(self, verdict: Verdict, time_s: float) -> Finding:
        if not math.isfinite(verdict.score):
            fault = "The model's score is not a number"
            verdict = replace(verdict, score=DOUBT, heatmap=None, fault=fault)
        self.verdict = verdict
        unsafe = bool(verdict.unsafe or verdict.fault)
        # The rule can hold for a frame or two after the last unsafe one.
        reason = self._reason = verdict.reason or self._reason
        alarm = self._holds(unsafe, time_s)
        return Finding(
            self.run, float(verdict.score), unsafe, alarm, reason, verdict.fault, self._by_cycle
        )

    def _holds(self, unsafe: bool, time_s: float) -> bool:
        if self._rule.n == 1:
            return unsafe
        recent = self._recent
        recent.append((time_s, unsafe))
        # A frame counts for the time since the one before it, so one from before the window stays.
        while len(recent) > 2 and recent[1][0] < time_s - self._rule.n / self._rule.fps:
            recent.popleft()
        times, flags = zip(*recent, strict=True)
        return any(flags) and bool(self._rule.stops(np.array(flags), np.array(times))[-1])


def _failed(error: Exception) -> Verdict:
    return Verdict(
        DOUBT, True, None, 0.0, fault=f"The model failed: {error or type(error).__name__}"
    )
