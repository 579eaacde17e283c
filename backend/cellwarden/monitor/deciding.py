"""From all sources' verdicts to one state, and the stop that holds. It keeps no clock."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cellwarden.monitor.inputs import STARTING, Input
from cellwarden.monitor.messages import Finding
from cellwarden.monitor.record import Kind
from cellwarden.monitor.status import State

# A fault that comes and goes while the line stands is recorded this seldom.
_REPEAT_S = 60.0


@dataclass(frozen=True)
class Decision:
    state: State = "fault"
    """What is seen now."""
    stop: bool = True
    """The output. It holds after the state is safe again."""
    reason: str = STARTING
    answer: bool | None = None
    """Whether the cycle may start, from its trigger's answer until the trigger falls."""
    fresh_until: float = float("-inf")


@dataclass(frozen=True)
class Happening:
    kind: Kind
    reason: str = ""
    by: str = ""
    stopped: bool = False
    source: int | None = None
    finding: Finding | None = None


class Decider:
    def __init__(
        self,
        inputs: Sequence[Input],
        happened: Callable[[Happening], None],
        *,
        triggered: bool = False,
        held: str = "",
        maintenance: bool = False,
    ) -> None:
        self.inputs = inputs
        self.held = held
        """Why the stop holds. Empty while it does not."""
        self.maintenance = maintenance
        self.link_fault = ""
        self.triggers = self.resets = 0
        self._happened, self._triggered = happened, triggered
        self._begun = self._asked = False
        self._answer: bool | None = None
        self._recorded: dict[str, float] = {}
        self._fault = ""

    def decide(self, now: float) -> Decision:
        faults = [(at, fault) for at, one in enumerate(self.inputs) if (fault := one.fault(now))]
        answering = self._asked and self._answer is None and bool(faults or self._all_answered())
        # One frame is enough to keep a line from starting. Stopping one takes the run's k of n.
        strict = answering or not self._begun or bool(self.held)
        unsafe = next(
            ((at, f) for at, f in self._findings() if f.alarm or (strict and f.unsafe)), None
        )

        state: State = "fault" if faults or self.link_fault else "unsafe" if unsafe else "safe"
        reason = ""
        if faults:
            at, fault = min(faults, key=lambda found: not self.inputs[found[0]].begun)
            reason = self._named(at, fault)
            if self._begun or self.inputs[at].begun:
                self._note_fault(reason, at, now)
        elif self.link_fault:
            reason = self.link_fault
            if self._begun:
                self._note_fault(reason, None, now)
        else:
            self._fault = ""
        if unsafe and unsafe[0] not in dict(faults):
            at, finding = unsafe
            reason = reason or self._named(at, finding.reason)
            if not self.held and not self.maintenance and (answering or not self._triggered):
                self.held = self._named(at, finding.reason)
                self._happened(Happening("stop", self.held, "", True, at, finding))
        self._begun |= state != "fault"

        stop = bool(self.held) or self.maintenance or not self._begun
        if answering or (self._answer and (stop or state == "fault")):
            self._answer = state == "safe" and not stop
        reason = reason or (
            "Maintenance" if self.maintenance else self.held and f"Held: {self.held}"
        )
        fresh_until = min(one.fresh_until for one in self.inputs)
        return Decision(state, stop, reason, self._answer, fresh_until)

    def reset(self, by: str, now: float) -> str:
        """Returns why the stop stays, or nothing."""
        decision = self.decide(now)
        if not decision.stop:
            return ""
        seen = next(
            (f.reason for _, f in self._findings() if (f.unsafe or f.alarm) and not f.of_cycle), ""
        )
        if self.maintenance:
            refusal = "Maintenance is on"
        else:
            refusal = decision.reason if decision.state == "fault" else seen
        if refusal:
            if self._is_news(f"{by}: {refusal}", now):
                self._happened(Happening("reset refused", refusal, by))
            return refusal
        self._happened(Happening("reset", self.held, by))
        self.held = ""
        self.resets += 1
        self._recorded.clear()
        return ""

    def set_maintenance(self, on: bool, by: str, why: str = "") -> None:
        """Ending it leaves the stop held: starting the line takes a reset."""
        if on != self.maintenance:
            self.maintenance, self.held = on, self.held or "Maintenance"
            said = ("On" if on else "Off") + (f": {why}" if why else "")
            self._happened(Happening("maintenance", said, by))

    def ask(self) -> int:
        """A cycle trigger has risen. Returns its number."""
        self.triggers += 1
        self._asked, self._answer = True, None
        return self.triggers

    def withdraw(self) -> None:
        """The trigger has fallen."""
        self._asked, self._answer = False, None

    def _all_answered(self) -> bool:
        return all(one.report and one.report.triggers == self.triggers for one in self.inputs)

    def _findings(self) -> Iterator[tuple[int, Finding]]:
        for at, one in enumerate(self.inputs):
            for finding in one.report.findings if one.report else ():
                if one.report and not (finding.of_cycle and one.report.resets < self.resets):
                    yield at, finding

    def _note_fault(self, reason: str, source: int | None, now: float) -> None:
        stopped = not self.held
        if stopped or (reason != self._fault and self._is_news(reason, now)):
            self._recorded[reason] = now
            self.held = self.held or reason
            self._happened(Happening("fault", reason, "", stopped, source))
        self._fault = reason

    def _is_news(self, what: str, now: float) -> bool:
        self._recorded = {said: at for said, at in self._recorded.items() if now - at < _REPEAT_S}
        news = what not in self._recorded
        self._recorded.setdefault(what, now)
        return news

    def _named(self, source: int, reason: str) -> str:
        return reason if len(self.inputs) == 1 else f"{self.inputs[source].name}: {reason}"
