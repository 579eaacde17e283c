"""Events on their way into the database, which may be busy. This process waits; the monitor never.

Each entry goes into a journal file first, so a power cut or a locked database loses none.
"""

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.monitor.children import Parent
from cellwarden.monitor.clips import prune
from cellwarden.monitor.record import EVENTS, SESSIONS, Event, Session, now
from cellwarden.workspace.folder import Workspace

ACTION = "live record"
_RETRY_S, _PRUNE_S = 1.0, 600.0
# Once the monitor has ended, what the database has not taken by then is left for the next one.
_LAST_TRY_S = 30.0


class Entry(BaseModel, frozen=True):
    session: Session
    event: Event | None = None


def previous_session(workspace: Workspace, monitor: str) -> Session | None:
    """The monitor's last, whether or not the database has it yet."""
    waiting = [entry.session for file in _journals(workspace.folder) for entry in _read(file)]
    sessions = [*SESSIONS.values(workspace).values(), *waiting]
    own = (session for session in sessions if session.monitor == monitor)
    return max(own, key=lambda session: (session.started, session.seen), default=None)


def store(workspace: Workspace, entries: Sequence[Entry]) -> None:
    """A person's reset or maintenance is written under their own name."""
    for entry in entries:
        event = entry.event
        asked = event and event.by and event.kind in ("reset", "maintenance", "override")
        author = workspace.acting_as(event.by) if event and asked else workspace
        action = (
            {"override": "override sign-off"}.get(event.kind, event.kind)
            if event and asked
            else ACTION
        )
        with author.write(action) as write:
            SESSIONS.put(write, {entry.session.id: entry.session})
            write.detail = {"monitor": entry.session.monitor}
            if event:
                EVENTS.put(write, {str(event.time.date()): event})
                write.detail |= {"event": event.kind, "reason": event.reason}


def _journals(folder: Path) -> list[Path]:
    return sorted((folder / "live" / "journal").glob("*.jsonl"))


def _read(file: Path) -> list[Entry]:
    entries = []
    with suppress(OSError):
        for line in file.read_bytes().splitlines():
            with suppress(ValueError):  # the line that a power cut tore
                entries.append(Entry.model_validate_json(line))
    return entries


class Journal:
    def __init__(self, folder: Path, user: str, session: str) -> None:
        self._folder, self._user = folder, user
        self._file = folder / "live" / "journal" / f"{session}.jsonl"
        self._lock = FileLock(self._file.with_suffix(".lock"), thread_local=False)
        self._waiting: list[Entry] = []
        self._turn = threading.Lock()
        self._workspace: Workspace | None = None
        with suppress(OSError):
            self._lock.acquire()

    def add(self, entry: Entry) -> None:
        with self._turn:
            self._waiting.append(entry)
            with (
                suppress(OSError),
                self._file.open("ab") as file,
            ):  # on a full disk, memory holds it
                file.write(entry.model_dump_json().encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())

    def flush(self) -> str:
        """Returns why the database did not take everything, or nothing."""
        try:
            if self._workspace is None:
                workspace = Workspace(self._folder, self._user)
                self._adopt(workspace)
                self._workspace = workspace
            while self._waiting:
                store(self._workspace, self._waiting[:1])
                with self._turn:
                    del self._waiting[0]
                    if not self._waiting:
                        self._file.unlink(missing_ok=True)
        except (OSError, InputError) as error:
            return f"Events are waiting to be recorded: {getattr(error, 'strerror', None) or error}"
        return ""

    def close(self) -> None:
        self._lock.release()
        self._file.with_suffix(".lock").unlink(missing_ok=True)

    def _adopt(self, workspace: Workspace) -> None:
        """What dead monitors left."""
        for file in set(_journals(self._folder)) - {self._file}:
            with suppress(Timeout), FileLock(file.with_suffix(".lock"), blocking=False):
                store(workspace, _read(file))
                file.unlink(missing_ok=True)
                file.with_suffix(".lock").unlink(missing_ok=True)


def cut_short(last: Session) -> Entry:
    """For a monitor that died. Its session stays open, so the next start holds a stop."""
    event = Event(
        kind="fault",
        reason="The monitor's process died",
        runs={run.name: run.sha256 for run in last.runs},
        monitor=last.monitor,
        session=last.id,
    )
    return Entry(session=last.model_copy(update={"seen": now(), "held": True}), event=event)


def main() -> None:
    parent = Parent()
    folder, user, session = next(parent.messages)
    if sys.platform != "win32":
        os.nice(5 - min(5, os.nice(0)))
    journal, wanted, done = Journal(folder, user, session), threading.Event(), threading.Event()

    def write() -> None:
        while True:
            last_round = done.is_set()
            wanted.clear()
            parent.send(trouble := journal.flush())
            if last_round and not trouble:
                return
            if not wanted.wait(_RETRY_S if trouble else _PRUNE_S):
                prune(folder)

    prune(folder)
    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    last = None
    for line in parent.messages:
        journal.add(last := Entry.model_validate_json(line))
        wanted.set()
    if last and not last.session.ended:
        journal.add(cut_short(last.session))
    done.set()
    wanted.set()
    writer.join(_LAST_TRY_S)
    journal.close()
    os._exit(0)


if __name__ == "__main__":
    main()
