"""Keeping one worker at each source: starting it, and replacing it when it dies or hangs."""

import math
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from cellwarden.errors import InputError
from cellwarden.monitor.children import Child, Gone
from cellwarden.monitor.inputs import Input
from cellwarden.monitor.messages import (
    Arrived,
    Ended,
    Go,
    Lost,
    Note,
    Preview,
    Ready,
    Report,
    Show,
    Spoiled,
    Task,
)
from cellwarden.monitor.status import SourceStatus

DIED, HUNG = "The worker process died", "The worker process hung"
# The fault comes at once. This is only when the process is given up.
_HUNG_S = 15.0
_RESTART_S = 1.0
# A file that kills its worker would do so for ever.
_MOST_DEATHS = 3


class Post:
    def __init__(
        self, task: Task, delay_s: float, heard: Callable[["Post", Child, Any], None]
    ) -> None:
        self.task = task
        self.input = Input(
            task.address.shown, task.late_s, 0.0 if task.address.is_file else delay_s
        )
        self.ready = self.finished = False
        self.notes: dict[str, str] = {}
        self._heard = heard
        self._go: float | None = None
        self._orders: dict[type, object] = {}
        self._restart_at, self._sign_of_life, self._deaths = math.inf, math.inf, 0
        self._judged: deque[float] = deque(maxlen=64)
        self._picture, self._pictured = b"", threading.Event()
        self.child = self._spawn()

    def go(self, at: float) -> None:
        self._go = self._sign_of_life = at
        self.child.send(Go(at))

    def order(self, order: object) -> None:
        """A worker that is started later gets the latest order of each kind too."""
        self._orders[type(order)] = order
        self.child.send(order)

    def picture(self, *, heat: bool) -> bytes:
        """From any thread."""
        self._pictured.clear()
        self.child.send(Show(heat))
        return self._picture if self._pictured.wait(1) else b""

    def hear(self, message: Any, now: float) -> None:
        if isinstance(message, Arrived):
            self.input.arrived(message)
        elif isinstance(message, Report):
            self.input.reported(message, now)
            self._judged.append(now)
            self._sign_of_life = now
        elif isinstance(message, Spoiled):
            self.input.spoiled(message.fault)
        elif isinstance(message, Lost):
            self.input.lost(message.reason)
            self._sign_of_life = now
        elif isinstance(message, Note):
            self.notes["frames"] = message.text
        elif isinstance(message, Ready):
            self._get_going(message, now)
        elif isinstance(message, Ended | Gone):
            self._ended(message, now)

    def tend(self, now: float) -> None:
        if now >= self._restart_at:
            self._restart_at, self.child = math.inf, self._spawn()
        elif now - self._sign_of_life > _HUNG_S + self.task.late_s and self.input.fault(now):
            self._sign_of_life = math.inf
            self.input.lost(HUNG)
            self.child.kill()

    def status(self, now: float) -> SourceStatus:
        recent = [at for at in self._judged if now - at < 3]
        return SourceStatus(
            name=self.input.name,
            rows=self.task.address.gives_rows,
            is_file=self.task.address.is_file,
            fault=self.input.fault(now),
            rate=(len(recent) - 1) / max(recent[-1] - recent[0], 1e-3) if recent else 0.0,
        )

    def _spawn(self) -> Child:
        child = Child("cellwarden.monitor.worker", self._relay)
        child.send(self.task)
        return child

    def _relay(self, child: Child, message: Any) -> None:
        if isinstance(message, Preview):
            self._picture = message.jpeg
            self._pictured.set()
        else:
            self._heard(self, child, message)

    def _get_going(self, ready: Ready, now: float) -> None:
        self.ready = True
        self.notes |= {note: note for note in ready.notes}
        if self._go is not None:
            for order in self._orders.values():
                self.child.send(order)
            # A file goes on from where its time has got to.
            self.child.send(Go(now if self.task.loop else self._go))
            self._sign_of_life = now

    def _ended(self, message: Ended | Gone, now: float) -> None:
        error = message.error if isinstance(message, Ended) else ""
        if self._go is None:
            raise InputError(error or f"{self.input.name}: its worker ended before it was ready.")
        self._sign_of_life = math.inf
        if isinstance(message, Ended):
            self.finished = self.task.address.is_file
            self.input.ended(now + self.task.lost_s)
            if error:
                self.input.lost(error.rstrip("."))
        elif not self.finished:
            self.child.dismiss()
            self.input.lost(DIED)
            self._deaths += 1
            self.finished = self.task.address.is_file and self._deaths >= _MOST_DEATHS
            self._restart_at = math.inf if self.finished else now + _RESTART_S
