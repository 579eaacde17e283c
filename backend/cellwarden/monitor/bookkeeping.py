"""What a running monitor counts, and hands to its journal."""

import uuid
from collections import Counter
from typing import Any

from cellwarden.monitor.children import Child, Gone
from cellwarden.monitor.deciding import Decider, Happening
from cellwarden.monitor.journal import Entry
from cellwarden.monitor.planning import Plan
from cellwarden.monitor.record import Event, Session, now
from cellwarden.monitor.trends import Latencies, RunTrend, ShadowTally
from cellwarden.workspace.folder import Workspace

# The most watched time that a power cut can take from the record.
_CHECKPOINT_S = 300.0


class Books:
    def __init__(self, workspace: Workspace, plan: Plan) -> None:
        self.id = uuid.uuid4().hex
        self.trends = {
            (task.number, run): RunTrend(plan.runs[run], task.number)
            for task in plan.tasks
            for run in task.runs
        }
        self.shadows = {
            (task.number, run): ShadowTally(run, beside)
            for task in plan.tasks
            for run, beside in task.shadows
        }
        self.latencies = Latencies()
        self.counts: Counter[str] = Counter()
        self.frames, self.watched_s = 0, 0.0
        self.trouble = ""
        """Why events are not reaching the database."""
        self._workspace, self._plan = workspace, plan
        self._started, self._checkpoint = now(), _CHECKPOINT_S
        self._scribe: Child | None = None

    def session(self, decider: Decider, *, ended: bool = False) -> Session:
        plan = self._plan
        return Session(
            id=self.id,
            monitor=plan.name,
            runs=[plan.in_use[run] for run in plan.active],
            shadows=[plan.in_use[run] for run in plan.runs if run not in plan.active],
            sources=[task.address.shown for task in plan.tasks],
            plc=plan.plc.shown if plan.plc else plan.setup.plc,
            on_a_line=plan.on_a_line,
            started=self._started,
            seen=now(),
            ended=ended,
            held=bool(decider.held),
            maintenance=decider.maintenance,
            watched_s=self.watched_s,
            frames=self.frames,
            worst_response_s=self.latencies.worst_response_s,
        )

    def event(self, happening: Happening, decider: Decider) -> Event:
        source, finding = happening.source, happening.finding
        runs = self._plan.active if source is None else self._plan.tasks[source].runs
        report = None if source is None else decider.inputs[source].report
        return Event(
            kind=happening.kind,
            reason=happening.reason,
            by=happening.by,
            runs={run: self._plan.runs[run].sha256 for run in ([finding.run] if finding else runs)},
            monitor=self._plan.name,
            session=self.id,
            stopped=happening.stopped,
            source=source,
            index=report.index if report else None,
            score=finding.score if finding else None,
        )

    def record(self, happening: Happening, decider: Decider) -> Event:
        event = self.event(happening, decider)
        self.counts[event.kind] += 1
        self._send(Entry(session=self.session(decider, ended=event.kind == "end"), event=event))
        return event

    def watched(self, seconds: float, decider: Decider) -> None:
        self.watched_s += seconds
        if self.watched_s >= self._checkpoint:
            self._checkpoint += _CHECKPOINT_S
            self._send(Entry(session=self.session(decider)))

    def close(self, seconds: float) -> None:
        """Waits this long for the database. After that the journal's process goes on by itself."""
        if scribe := self._scribe:
            scribe.dismiss()
            scribe.wait(seconds)

    def _send(self, entry: Entry) -> None:
        if not (scribe := self._scribe):
            scribe = self._scribe = Child("cellwarden.monitor.journal", self._heard, quiet=True)
            scribe.send((self._workspace.folder, self._workspace.user, self.id))
        scribe.send(entry.model_dump_json())

    def _heard(self, scribe: Child, message: Any) -> None:
        if isinstance(message, Gone):
            scribe.dismiss()
            self._scribe = None
        else:
            self.trouble = message
