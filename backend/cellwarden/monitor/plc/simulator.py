"""A simulated PLC: a real server on loopback, and the watchdog program of docs/plc.md."""

import math
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from cellwarden.errors import InputError
from cellwarden.monitor.children import Parent
from cellwarden.monitor.plc.signals import Inputs, Outputs, make_rack, plc_url

WATCHDOG_S = 0.1
SCAN_S = 0.005


@dataclass(frozen=True)
class Line:
    running: bool = False
    reason: str = "No monitor has given the permit yet"


class Program:
    """One scan at a time. After any stop, the line starts only on a new permit or on its button."""

    def __init__(self, watchdog_s: float = WATCHDOG_S) -> None:
        self._watchdog_s = watchdog_s
        self._before, self._pressed = Outputs(fault=False), False
        self._flipped = -math.inf
        self._armed = False
        self.line = Line()

    def scan(self, outputs: Outputs, reset: bool, now: float) -> Line:
        if outputs.heartbeat != self._before.heartbeat:
            self._flipped = now
        alive = now - self._flipped <= self._watchdog_s
        self._armed |= (outputs.permit and not self._before.permit) or (reset and not self._pressed)
        self._before, self._pressed = outputs, reset
        if self._armed and alive and outputs.permit and not outputs.fault:
            self.line = Line(True, "")
        elif self.line.running or not outputs.permit:
            self._armed = False
            if self.line.running:
                fault = "The monitor has a fault" if outputs.fault else "The permit is off"
                self.line = Line(
                    False,
                    "The heartbeat has stopped" if outputs.permit and not outputs.fault else fault,
                )
        return self.line


def free_address(scheme: str = "modbus") -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"{scheme}://127.0.0.1:{probe.getsockname()[1]}"


class SimulatedPlc:
    """`changed` hears of the line's starts and stops, and `scanned` of every scan."""

    def __init__(
        self,
        address: str,
        watchdog_s: float = WATCHDOG_S,
        changed: Callable[[Line], None] = lambda line: None,
        scanned: Callable[[Outputs, float], None] = lambda outputs, now: None,
        scan_s: float = SCAN_S,
    ) -> None:
        url = plc_url(address)
        if not url.is_loopback:
            raise InputError(f"{url.shown}: the simulated PLC listens on loopback only.")
        try:
            self._rack = make_rack(url)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"{url.shown}: the simulated PLC cannot listen here ({error})."
            ) from None
        self.address, self.outputs, self.inputs = address, Outputs(), Inputs()
        self._program = Program(watchdog_s)
        self._closing = threading.Event()
        self._thread = threading.Thread(
            target=self._run, args=[changed, scanned, scan_s], daemon=True
        )
        self._thread.start()

    @property
    def line(self) -> Line:
        return self._program.line

    def set(self, **signals: bool) -> None:
        """Set `trigger` or `reset`."""
        self.inputs = self.inputs._replace(**signals)
        self._rack.set_inputs(self.inputs)

    def close(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            self._thread.join()
            self._rack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(
        self,
        changed: Callable[[Line], None],
        scanned: Callable[[Outputs, float], None],
        scan_s: float,
    ) -> None:
        while not self._closing.wait(scan_s):
            self.outputs, now, before = self._rack.outputs(), time.monotonic(), self.line
            scanned(self.outputs, now)
            if self._program.scan(self.outputs, self.inputs.reset, now) != before:
                changed(self.line)


def main() -> None:
    """As a child of the monitor that it serves."""
    parent = Parent()
    address, watchdog_s = next(parent.messages)
    with SimulatedPlc(address, watchdog_s, lambda line: parent.send((line.running, line.reason))):
        parent.send((False, Line().reason))
        for _ in parent.messages:
            pass


if __name__ == "__main__":
    main()
