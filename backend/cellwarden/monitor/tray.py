"""Handing things from one thread to another, with the oldest dropped where they pile up."""

import threading
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class Tray(Generic[T]):
    def __init__(self, size: int) -> None:
        self._held: deque[T] = deque(maxlen=size)
        self._changed = threading.Condition()
        self.closed = False

    def put(self, thing: T) -> None:
        with self._changed:
            self._held.append(thing)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify()

    def take(self, seconds: float | None = None) -> T | None:
        with self._changed:
            self._changed.wait_for(lambda: self._held or self.closed, seconds)
            return self._held.popleft() if self._held else None

    def __len__(self) -> int:
        return len(self._held)
