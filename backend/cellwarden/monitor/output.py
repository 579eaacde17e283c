"""Where a monitor's decisions go: a PLC, a simulated one, or nowhere."""

from collections.abc import Callable
from typing import Any

from cellwarden.monitor.children import Child, Gone
from cellwarden.monitor.deciding import Decision
from cellwarden.monitor.planning import Plan
from cellwarden.monitor.plc.link import Link, Written
from cellwarden.monitor.plc.signals import SIMULATED, make_plc, plc_url
from cellwarden.monitor.plc.simulator import WATCHDOG_S, free_address
from cellwarden.monitor.status import PlcStatus

CONNECTING = "The PLC is not connected yet"
SILENT = "The PLC link is lost: it does not answer"


class Output:
    def __init__(self, plan: Plan, tell: Callable[[object], None]) -> None:
        self._tell, self._lost_s = tell, plan.setup.lost_s
        self._simulated = free_address() if plan.setup.plc == SIMULATED else None
        url = plc_url(self._simulated) if self._simulated else plan.plc
        self._name = "Simulated, Modbus TCP" if self._simulated else url and url.shown
        self._link = Link(make_plc(url), tell, self._lost_s) if url else None
        self._simulator: Child | None = None
        self._line: tuple[bool | None, str] = None, ""
        self._linked = False
        self.link_fault = CONNECTING if url else ""
        """As the link last told it."""

    def start(self) -> None:
        if self._simulated:
            self._simulator = Child("cellwarden.monitor.plc.simulator", self._heard)
            self._simulator.send((self._simulated, max(WATCHDOG_S, self._lost_s)))
        else:
            self._start_link()

    def fault(self, now: float) -> str:
        """A request that hangs is a fault long before it times out."""
        written = self._link.written if self._link else None
        silent = written is not None and now - written > self._lost_s
        return self.link_fault or (SILENT if silent else "")

    def publish(self, decision: Decision, stamp: object, now: float) -> None:
        if self._link and not self.link_fault:
            self._link.publish(decision, stamp)
            return
        if self._link:
            self._link.publish(decision)
        if stamp:
            self._tell(Written(stamp, now))

    def status(self, now: float) -> PlcStatus | None:
        if not self._link:
            return None
        return PlcStatus(
            name=self._name or "",
            fault=self.fault(now),
            permit=self._link.outputs.permit,
            longest_gap_ms=self._link.longest_gap_s * 1000,
            line_running=self._line[0],
            line_reason=self._line[1],
        )

    def close(self) -> None:
        if self._link and self._linked:
            self._link.close()
        if self._simulator:
            self._simulator.dismiss()

    def _start_link(self) -> None:
        if self._link and not self._linked:
            self._linked = True
            self._link.start()

    def _heard(self, _: Child, line: Any) -> None:
        self._line = (False, "The simulator has ended") if isinstance(line, Gone) else line
        self._start_link()
