"""Starting a saved monitor in a process that outlives the one that asked."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

from cellwarden.errors import InputError
from cellwarden.monitor.door import command, get_status, running
from cellwarden.monitor.guarding import guard
from cellwarden.monitor.planning import Plan
from cellwarden.workspace.folder import Workspace

_STARTING_S = 60.0


def start_monitor(workspace: Workspace, name: str, *, override: str | None = None) -> str:
    """Returns its session, once it answers."""
    workspace.allow("start monitor")
    plan = Plan.of(workspace, name)
    plan.check_override(workspace, override)
    before = running(workspace)
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                __name__,
                workspace.folder,
                workspace.user,
                plan.name,
                override or "",
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        deadline = time.monotonic() + _STARTING_S
        while waiter.is_alive() and time.monotonic() < deadline:
            for session, its_name in running(workspace).items():
                if its_name == plan.name and session not in before:
                    return session
            waiter.join(0.1)
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise InputError(said or f"'{plan.name}' has not started yet.")


def restart_monitor(workspace: Workspace, session: str) -> None:
    """Have it read its saved set-up again, unless it could not start with that."""
    status = get_status(workspace, session)
    if status.saved and (unsigned := Plan.of(workspace, status.name).unsigned):
        raise InputError(
            f"'{unsigned[0]}' is not signed off, so the monitor goes on as it was. To drive the "
            "PLC with it, end the monitor and start it with an override."
        )
    if refusal := command(workspace, session, "restart"):
        raise InputError(f"{refusal}.")


def take_precedence() -> None:
    """Over the dashboard and training, where the system allows it. Workers inherit it."""
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.nice(-5 if os.nice(0) == 0 else 0)


if __name__ == "__main__":
    _, folder, user, name, override = sys.argv
    take_precedence()
    try:
        guard(Workspace(folder, user), name, override=override)
    except InputError as error:
        sys.exit(str(error))
