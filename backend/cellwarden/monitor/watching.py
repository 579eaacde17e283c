"""Judging one source's newest frame, with every run that watches it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from cellwarden.monitor.following import Following
from cellwarden.monitor.health.camera import CameraHealth
from cellwarden.monitor.keeping import Keeper, Seen
from cellwarden.monitor.messages import Finding, Report, Reset, Shadowed, Spoiled, Trigger
from cellwarden.monitor.pacing import Sample
from cellwarden.monitor.tray import Tray

# Rows are all judged, since a window needs each one. More than this many are a backlog.
MOST_ROWS_WAITING = 5000


class Watcher:
    def __init__(
        self,
        runs: Sequence[Following],
        health: Sequence[CameraHealth],
        keeper: Keeper | None,
        tell: Callable[[object], None],
    ) -> None:
        self._runs, self._health, self._keeper, self._tell = runs, health, keeper, tell
        self._trigger, self._reset = Trigger(0, 0.0), Reset(0)
        self._triggers = self._resets = 0
        self._last: Report | None = None
        self.interrupted = False
        """Set by the reader when the source was lost."""
        self.looks = 0
        self.keys = self._keys_at_look = 0
        """The reader counts key frames here, those that are passed over too."""

    def obey(self, order: Trigger | Reset) -> None:
        if isinstance(order, Trigger):
            self._trigger = order
        else:
            self._reset = order

    def judge(self, sample: Sample) -> tuple[Any, Report]:
        """Tells the verdict first, and does all else afterwards. Returns what was judged too."""
        if self.interrupted:
            self.interrupted = False
            for health in self._health:
                health.interrupt()
        trigger, reset = self._trigger, self._reset
        if reset.number != self._resets:
            self._resets = reset.number
            for run in self._runs:
                run.abandon_cycle()
        answers = trigger.number != self._triggers and sample.taken > trigger.after
        if answers:
            self._triggers = trigger.number
        shown = sample.load()
        findings = tuple(run.see(shown, sample.time_s, cycle_ended=answers) for run in self._runs)
        # A cycle does not start on an old look, and a covered lens is not called an intruder.
        before = self._last.findings if self._last else findings
        turned = any(new.unsafe > old.unsafe for new, old in zip(findings, before, strict=True))
        if answers or turned:
            self._look(shown, sample.time_s, self._health)
        report = self._last = Report(
            sample.index,
            sample.time_s,
            sample.taken,
            sample.decoded,
            findings,
            self._fault(shown, sample.time_s),
            self._triggers,
            self._resets,
        )
        self._tell(report)
        if self._keeper is not None:
            state = report.fault, report.triggers, [(f.alarm, f.fault) for f in findings]
            self._keeper.add(Seen(sample, {run.run: run.verdict for run in self._runs}, state))
        self._look(shown, sample.time_s, [h for h in self._health if h.is_due(sample.time_s)])
        if not report.fault and (fault := self._fault(shown, sample.time_s)):
            self._tell(Spoiled(fault))
        return shown, report

    def finish(self) -> None:
        """A file's end is also the end of the cycle in it."""
        if last := self._last:
            ends = [run.end(last.time_s) for run in self._runs]
            if any(ends):
                now = time.monotonic()
                findings = tuple(end or old for end, old in zip(ends, last.findings, strict=True))
                self._tell(replace(last, findings=findings, taken=now, decoded=now))

    def _fault(self, shown: Any, time_s: float) -> str:
        return next(filter(None, [health.fault(shown, time_s) for health in self._health]), "")

    def _look(self, shown: Any, time_s: float, checks: Sequence[CameraHealth]) -> None:
        if checks:
            self.looks += 1
            refreshed, self._keys_at_look = self.keys != self._keys_at_look, self.keys
            for health in checks:
                health.look(shown, time_s, refreshed=refreshed)


def run_shadows(
    shadows: Sequence[tuple[Following, str]],
    tray: Tray[tuple[Any, Report]],
    tell: Callable[[object], None],
) -> None:
    """In a thread of their own, on the newest frame that the active runs have judged."""
    triggers = resets = 0
    while taken := tray.take():
        shown, report = taken
        active: dict[str, Finding] = {finding.run: finding for finding in report.findings}
        for shadow, beside in shadows:
            if report.resets != resets:
                shadow.abandon_cycle()
            finding = shadow.see(shown, report.time_s, cycle_ended=report.triggers != triggers)
            if not report.fault:
                tell(Shadowed(finding, active[beside].alarm, report.index))
        triggers, resets = report.triggers, report.resets
