"""The live record: what each monitor did, as the audited workspace holds it."""

import uuid
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Kept, Ledger

Kind = Literal[
    "start",
    "end",
    "stop",
    "fault",
    "reset",
    "reset refused",
    "maintenance",
    "override",
    "change",
    "drift",
    "shadow stop",
]


def now() -> datetime:
    return datetime.now(UTC)


class RunInUse(BaseModel, frozen=True):
    name: str
    site: str
    sha256: str
    threshold: float
    signed_off: bool
    layout: str = ""
    """The SHA-256 of a thermal run's zones and gaps, which can change with no new training."""


class Event(BaseModel, frozen=True):
    """A `stop` is an unsafe view that stopped the line; a `fault` may find it stopped already."""

    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    time: datetime = Field(default_factory=now)
    kind: Kind
    reason: str = ""
    by: str = ""
    """The person who asked for it, or `PLC`. Empty for what the monitor did by itself."""
    runs: dict[str, str] = {}
    """The runs that it concerns, each with its SHA-256."""
    monitor: str = ""
    session: str = ""
    stopped: bool = False
    """It took the permit away. Such an event keeps its frames."""
    source: int | None = None
    """Which of the session's sources showed it."""
    index: int | None = None
    score: float | None = None


class Session(BaseModel, frozen=True):
    """One monitor's process, from its start to its end."""

    id: str
    monitor: str
    runs: list[RunInUse]
    shadows: list[RunInUse] = []
    sources: list[str]
    plc: str | None
    on_a_line: bool
    """It watches a live source. Otherwise it plays files, which is a rehearsal."""
    started: datetime
    seen: datetime
    """When these figures were written."""
    ended: bool = False
    held: bool = True
    maintenance: bool = False
    watched_s: float = 0.0
    """The time in which it gave verdicts and had no fault."""
    frames: int = 0
    worst_response_s: float | None = None
    """The longest that an intrusion would have taken to reach the output, while the permit was on:
    the wait for a judged frame, the camera's delay, the verdict, the k-of-n rule and the write."""


class Mark(BaseModel, frozen=True):
    """A person's word on a stop."""

    true: bool
    dataset: str | None = None
    """Where its frames went to be labelled."""
    item: int | None = None


# Keyed by the day in UTC, so that one day is read without the others.
EVENTS = Ledger("live event", Event)
SESSIONS = Ledger("live session", Session)
MARKS = Ledger("stop mark", Mark)


@dataclass(frozen=True)
class LiveRecord:
    sessions: list[Session]
    events: list[Event]
    """Oldest first."""
    marks: dict[str, Kept[Mark]]
    """By the id of the event."""

    @property
    def counts(self) -> Counter[Kind]:
        return Counter(event.kind for event in self.events)

    @property
    def true_stops(self) -> int:
        return sum(kept.value.true for kept in self.marks.values())

    @property
    def false_stops(self) -> int:
        return len(self.marks) - self.true_stops

    @property
    def watched_s(self) -> float:
        return sum(session.watched_s for session in self.sessions)

    @property
    def worst_response_s(self) -> float | None:
        measured = (session.worst_response_s for session in self.sessions)
        return max((seconds for seconds in measured if seconds is not None), default=None)


def live_record(
    workspace: Workspace,
    *,
    run: str | None = None,
    site: str | None = None,
    rehearsals: bool = True,
) -> LiveRecord:
    """All that monitors did with a run, or at a site. `rehearsals` are sessions on files."""
    with workspace.read():
        sessions = SESSIONS.values(workspace).values()
        events = _events(workspace, list(EVENTS.kept(workspace)))
        marks = MARKS.kept(workspace)

    def chosen(session: Session) -> set[str]:
        return {r.name for r in session.runs if run in (None, r.name) and site in (None, r.site)}

    names = {s.id: chosen(s) for s in sessions if rehearsals or s.on_a_line}
    events = [
        event
        for event in events
        if names.get(event.session)
        and (event.kind == "shadow stop" or names[event.session] & event.runs.keys())
    ]
    return LiveRecord(
        [session for session in sessions if names.get(session.id)],
        events,
        {event.id: marks[event.id] for event in events if event.id in marks},
    )


def runs_in_use(workspace: Workspace) -> dict[str, list[RunInUse]]:
    """By site: the runs of each monitor's latest session.

    Rehearsals count only at a site where no monitor has watched a live source.
    """
    latest = {session.monitor: session for session in SESSIONS.values(workspace).values()}
    lines = {run.site for session in latest.values() if session.on_a_line for run in session.runs}
    sites: dict[str, dict[str, RunInUse]] = {}
    for session in sorted(latest.values(), key=lambda session: session.started):
        for run in session.runs:
            if session.on_a_line or run.site not in lines:
                sites.setdefault(run.site, {})[run.name] = run
    return {site: list(runs.values()) for site, runs in sites.items()}


def events_of(workspace: Workspace, day: date) -> list[Event]:
    """Those of one day by this machine's clock, oldest first."""
    with workspace.read():
        near = _events(workspace, [str(day + timedelta(days)) for days in (-1, 0, 1)])
    return [event for event in near if event.time.astimezone().date() == day]


def _events(workspace: Workspace, days: Iterable[str]) -> list[Event]:
    # An event is written twice if its writer dies between the write and striking it off.
    kept = (kept.value for day in days for kept in EVENTS.history(workspace, day))
    return sorted({event.id: event for event in kept if event}.values(), key=lambda e: e.time)
