"""The thread that speaks to the PLC: each decision at once, and the heartbeat every 20 ms."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from cellwarden.monitor.deciding import Decision
from cellwarden.monitor.plc.signals import Inputs, Outputs, Plc

BEAT_S = 0.02
_RECONNECT_S = 0.25
# Rows can come a thousand a second. A decision that changes nothing is written this seldom.
_UNCHANGED_S = 0.01


@dataclass(frozen=True)
class LinkState:
    fault: str
    """Empty when the link is up."""


@dataclass(frozen=True)
class Edge:
    signal: str
    rising: bool
    at: float


@dataclass(frozen=True)
class Written:
    stamp: object
    """As it was given with the decision."""
    at: float


class Link:
    """Trusts a decision only until it expires, so a monitor that hangs loses the permit too."""

    def __init__(
        self,
        plc: Plc,
        tell: Callable[[object], None],
        lost_s: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._plc, self._tell, self._lost_s, self._clock = plc, tell, lost_s, clock
        self._latest: tuple[Decision, object] = Decision(), None
        self._told: object = None
        self._wake, self._closing = threading.Event(), threading.Event()
        self._woken = self._began = self._next_beat = 0.0
        self._heartbeat = False
        self._inputs: Inputs | None = None
        self.written: float | None = None
        """When the PLC last took a write; None while there is no connection."""
        self._broken = True
        """Since a break, the PLC has not been told to stop. Until then it gets no permit."""
        self._flipped: float | None = None
        self.outputs = Outputs()
        self.longest_gap_s = 0.0
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def publish(self, decision: Decision, stamp: object = None) -> None:
        """With a `stamp`, the write is told with it."""
        old, waiting = self._latest
        self._latest = decision, stamp or waiting
        changed = (old.state, old.stop, old.answer) != (
            decision.state,
            decision.stop,
            decision.answer,
        )
        if changed or (stamp and self._clock() - self._woken >= _UNCHANGED_S):
            self._woken = self._clock()
            self._wake.set()

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        self._thread.join(2)

    def exchange(self) -> None:
        """One write and, if a beat is due, one read."""
        now, (decision, stamp) = self._clock(), self._latest
        # From start to start, so that a pause in the middle of an exchange counts too.
        before, self._began = self._began, now
        if self.written is not None and now - before > self._lost_s:
            self._broken, self._inputs = True, None
            self._tell(LinkState("The PLC's heartbeat was interrupted"))
            self._tell(LinkState(""))
        self._broken &= not decision.stop
        fresh, beat = now < decision.fresh_until, now >= self._next_beat
        self._broken |= not fresh and not decision.stop
        if beat:
            self._next_beat = max(self._next_beat + BEAT_S, now + BEAT_S / 2)
            self._heartbeat ^= fresh
        permit = fresh and not decision.stop and not self._broken
        fault = decision.state == "fault" or not fresh
        answered = decision.answer is not None
        outputs = Outputs(
            permit, fault, self._heartbeat, answered, permit and bool(decision.answer)
        )
        self._plc.write(outputs)
        self.outputs, self.written = outputs, self._clock()
        if self._broken and not decision.stop:
            self._tell(LinkState("The PLC was told to stop, as the monitor fell behind"))
            self._tell(LinkState(""))
        if stamp is not self._told:
            self._told = stamp
            self._tell(Written(stamp, self.written))
        if beat:
            if fresh and self._flipped is not None:
                self.longest_gap_s = max(self.longest_gap_s, self.written - self._flipped)
            self._flipped = self.written if fresh else None
            self._read()

    def _read(self) -> None:
        inputs = self._plc.read()
        # A button that is down when the link comes up may be stuck. A trigger is simply answered.
        before, self._inputs = self._inputs or Inputs(not inputs.trigger, inputs.reset), inputs
        for signal, old, new in zip(Inputs._fields, before, inputs, strict=True):
            if old != new:
                self._tell(Edge(signal, new, self._clock()))

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._plc.connect()
                self._next_beat = self._clock()
                self.exchange()
                self._tell(LinkState(""))
                while not self._closing.is_set():
                    self._wake.wait(self._next_beat - self._clock())
                    self._wake.clear()
                    self.exchange()
                self._plc.write(Outputs(heartbeat=self._heartbeat))
            except Exception as error:
                cause = str(error).rstrip(".") or "it does not answer"
                self._tell(LinkState(f"The PLC link is lost: {cause}"))
            self.written, self._flipped, self._inputs = None, None, None
            self._broken, self.outputs = True, Outputs()
            with suppress(Exception):
                self._plc.close()
            self._closing.wait(_RECONNECT_S)
