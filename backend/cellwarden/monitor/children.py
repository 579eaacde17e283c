"""Processes that serve a monitor. Each one ends when the monitor does, however that ends.

They speak pickle over pipes that only the two ends hold. Nothing of it is stored.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Any


@dataclass(frozen=True)
class Gone:
    """The last message of every child."""


def _messages(pipe: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


class Child:
    """Runs a module. Nothing here waits for it, so a child that hangs holds nobody up."""

    def __init__(
        self, module: str, heard: Callable[["Child", Any], None], *, quiet: bool = False
    ) -> None:
        self.process = subprocess.Popen(
            # -P: a module in the folder that the user happens to stand in must not be imported.
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            # Ctrl-C is for the monitor, which takes the permit away first.
            process_group=0,
        )
        self._outbox: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=[heard], daemon=True).start()

    def send(self, message: object) -> None:
        self._outbox.put(message)

    def dismiss(self) -> None:
        """It ends once it has dealt with what was sent."""
        self._outbox.put(Gone())

    def wait(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode is not None

    def kill(self) -> None:
        self.process.kill()
        self.dismiss()

    def _write(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while not isinstance(message := self._outbox.get(), Gone):
                pipe.write(pickle.dumps(message))
                pipe.flush()

    def _read(self, heard: Callable[["Child", Any], None]) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            for message in _messages(pipe):
                heard(self, message)
        heard(self, Gone())
        self.process.wait()


class Parent:
    """The monitor, as a child sees it."""

    def __init__(self) -> None:
        self._pipe = os.fdopen(os.dup(1), "wb")
        # What a library prints must not land in the pipe.
        os.dup2(2, 1)
        self._turn = threading.Lock()
        self.messages = _messages(os.fdopen(os.dup(0), "rb"))

    def send(self, message: object) -> None:
        with self._turn, suppress(OSError):
            self._pipe.write(pickle.dumps(message))
            self._pipe.flush()
