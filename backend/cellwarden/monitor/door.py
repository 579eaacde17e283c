"""How the dashboard and the command line reach a running monitor.

Over loopback, so that it works on a full disk and with a busy database. The port and a token stand
in a file that only the monitor's own account can read.
"""

import json
import os
import re
import secrets
import socket
import socketserver
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from cellwarden.errors import InputError
from cellwarden.monitor.status import Command, Status
from cellwarden.workspace.folder import Workspace, is_locked

_MOST_BYTES = 4096
ANSWER_S = 3.0
_ACTIONS = {
    "reset": "reset",
    "maintenance on": "maintenance",
    "maintenance off": "maintenance",
    "trigger": "trigger cycle",
    "restart": "start monitor",
    "end": "start monitor",
}


class NoAnswer(InputError):
    """The monitor has ended, or hangs."""


def running_folder(workspace: Workspace) -> Path:
    return workspace.folder / "live" / "running"


class Door:
    """The monitor's side. `answer` is called from other threads."""

    def __init__(
        self,
        workspace: Workspace,
        session: str,
        name: str,
        answer: Callable[[dict[str, Any]], bytes],
    ) -> None:
        token = secrets.token_hex(16)

        class Handler(socketserver.StreamRequestHandler):
            timeout = ANSWER_S

            def handle(self) -> None:
                with suppress(OSError, ValueError, RecursionError):
                    given, _, asked = self.rfile.readline(_MOST_BYTES).partition(b" ")
                    if secrets.compare_digest(given, token.encode()):
                        self.wfile.write(answer(json.loads(asked)))

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads = True
        threading.Thread(target=self._server.serve_forever, args=[0.2], daemon=True).start()
        self._file = running_folder(workspace) / f"{session}.json"
        self._lock = FileLock(self._file.with_suffix(".lock"))
        with suppress(OSError):  # a full disk costs the page, and not the guard
            self._lock.acquire()
            sign = {"name": name, "port": self._server.server_address[1], "token": token}
            with os.fdopen(os.open(self._file, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                json.dump(sign, file)

    def close(self) -> None:
        self._file.unlink(missing_ok=True)
        self._lock.release()
        self._file.with_suffix(".lock").unlink(missing_ok=True)
        self._server.shutdown()
        self._server.server_close()


def running(workspace: Workspace) -> dict[str, str]:
    """The name of each living monitor, by its session."""
    found = {}
    for file in sorted(running_folder(workspace).glob("*.json")):
        with suppress(OSError, ValueError):
            if is_locked(file.with_suffix(".lock")):
                found[file.stem] = json.loads(file.read_bytes())["name"]
            else:
                file.unlink()
                file.with_suffix(".lock").unlink()
    return found


def find_running(workspace: Workspace, name: str | None = None) -> str:
    """The session of the monitor of this name, or of the only one."""
    alive = running(workspace)
    found = [session for session, its_name in alive.items() if name in (None, its_name, session)]
    if len(found) != 1:
        wrong = (
            "Name one monitor"
            if found
            else f"No monitor{f' named {name!r}' * bool(name)} is running"
        )
        raise NoAnswer(f"{wrong}. Running: {', '.join(alive.values()) or 'none'}.")
    return found[0]


def get_status(workspace: Workspace, session: str) -> Status:
    return Status.model_validate_json(_ask(workspace, session, {"for": "status"}))


def get_picture(workspace: Workspace, session: str, source: int, *, heat: bool) -> bytes:
    """A JPEG of the frame that was judged last. Empty where there is none."""
    asked = {"for": "picture", "source": source, "heat": heat}
    return _ask(workspace, session, asked).removeprefix(b"=")


def command(workspace: Workspace, session: str, do: str, reason: str = "") -> str:
    """In the name of the workspace's user. Returns why the monitor refused, or nothing."""
    try:
        asked = Command.model_validate({"do": do, "by": workspace.user, "reason": reason})
    except ValueError:
        raise InputError(
            f"A command is one of {', '.join(_ACTIONS)}, with a reason of up to 500 characters."
        ) from None
    workspace.allow(_ACTIONS[do])
    return json.loads(_ask(workspace, session, {"for": "command", "command": asked.model_dump()}))


def _ask(workspace: Workspace, session: str, asked: dict[str, Any]) -> bytes:
    file = running_folder(workspace) / f"{session}.json"
    with suppress(OSError, ValueError):
        if re.fullmatch("[0-9a-f]{32}", session) and is_locked(file.with_suffix(".lock")):
            sign = json.loads(file.read_bytes())
            with socket.create_connection(("127.0.0.1", sign["port"]), ANSWER_S) as link:
                link.sendall(f"{sign['token']} {json.dumps(asked, ensure_ascii=False)}\n".encode())
                if answer := b"".join(iter(lambda: link.recv(2**20), b"")):
                    return answer
    raise NoAnswer("The monitor does not answer.")
