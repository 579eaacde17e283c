"""The monitor's own loop. It only decides: models, the database and output all work elsewhere."""

import json
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from cellwarden.monitor.bookkeeping import Books
from cellwarden.monitor.deciding import Decider, Decision, Happening
from cellwarden.monitor.door import ANSWER_S
from cellwarden.monitor.messages import Keep, Report, Reset, Shadowed, Trigger
from cellwarden.monitor.output import CONNECTING, Output
from cellwarden.monitor.planning import Plan
from cellwarden.monitor.plc.link import Edge, LinkState, Written
from cellwarden.monitor.posts import Post
from cellwarden.monitor.status import Command, Line, Status
from cellwarden.workspace.folder import Workspace

_TICK_S = 0.05
# So that the workers of several files start them together.
_START_IN_S = 0.02
# A person's command that could not be dealt with at once may no longer be wanted.
_STALE_S = 2.0


@dataclass(frozen=True)
class _Stamp:
    decoded: float
    blind_since: float | None
    """The earliest that an intruder whom this verdict stops can have come in."""


class Supervisor:
    def __init__(self, workspace: Workspace, plan: Plan, say: Callable[[Line], None]) -> None:
        self.plan, self._say = plan, say
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self.output = Output(plan, self._inbox.put)
        self.books = Books(workspace, plan)
        delay_s = plan.setup.camera_delay_s
        self.posts = [
            Post(task, delay_s, lambda *heard: self._inbox.put(heard)) for task in plan.tasks
        ]
        self.decider = Decider(
            [post.input for post in self.posts],
            self.happened,
            triggered=plan.setup.mode == "triggered",
            held=plan.held,
            maintenance=bool(plan.held and plan.previous and plan.previous.maintenance),
        )
        self.ending: Command | None = None
        self._decision, self._decided = Decision(), time.monotonic()
        self._going = False

    def run(self) -> None:
        self._say(Line(time.time(), None, "fault", True, self._decision.reason))
        self.output.start()
        while not self.ending and not all(post.finished for post in self.posts):
            left = self._decision.fresh_until - time.monotonic()
            try:
                message = self._inbox.get(timeout=min(_TICK_S, left) if left > 0 else _TICK_S)
            except Empty:
                message = None
            now = time.monotonic()
            self._decide(now, *self._hear(message, now))
            for post in self.posts:
                post.tend(now)
            if (
                not self._going
                and self.output.link_fault != CONNECTING
                and all(p.ready for p in self.posts)
            ):
                self._going = True
                for post in self.posts:
                    post.go(now + _START_IN_S)

    def ask(self, work: Callable[[float], Any]) -> Any:
        """From another thread: has the loop call `work` with the time."""
        result: Future[Any] = Future()
        self._inbox.put((work, result, time.monotonic()))
        return result.result(ANSWER_S)

    def answer(self, asked: dict[str, Any]) -> bytes:
        """For the door."""
        if asked["for"] == "picture":
            known = asked["source"] in range(len(self.posts))
            return b"=" + (
                self.posts[asked["source"]].picture(heat=asked["heat"]) if known else b""
            )
        if asked["for"] == "command":
            command = Command.model_validate(asked["command"])
            return json.dumps(self.ask(lambda now: self.obey(command, now))).encode()
        return self.ask(self.status).model_dump_json().encode()

    def obey(self, command: Command, now: float) -> str:
        """Returns why not, or nothing."""
        if command.do == "reset":
            return self._reset(command.by, now)
        if command.do == "trigger":
            if self.plan.plc:
                return "Triggers come from the PLC"
            self._trigger(now)
        elif command.do == "restart" and not self.plan.saved:
            return "Only a saved monitor can be restarted"
        elif command.do in ("restart", "end"):
            self.ending = command
        else:
            self.decider.set_maintenance(command.do == "maintenance on", command.by, command.reason)
        return ""

    def happened(self, happening: Happening) -> None:
        event = self.books.record(happening, self.decider)
        if happening.stopped or happening.kind == "shadow stop":
            for post in self.posts:
                if report := post.input.report:
                    run = happening.finding.run if happening.finding else None
                    post.child.send(Keep(event.id, report.taken, run))

    def status(self, now: float) -> Status:
        plan, books, decision = self.plan, self.books, self._decision
        median_ms, p99_ms = books.latencies.quantiles()
        notes = [books.trouble, *(note for post in self.posts for note in post.notes.values())]
        return Status(
            session=books.id,
            name=plan.name,
            saved=plan.saved,
            mode=plan.setup.mode,
            synthetic=any(run.dataset.synthetic for run in plan.runs.values()),
            state=decision.state,
            stop=decision.stop,
            reason=decision.reason,
            held=self.decider.held,
            maintenance=self.decider.maintenance,
            answer=decision.answer,
            sources=[post.status(now) for post in self.posts],
            runs=[
                t.status(signed_off=plan.in_use[t.run.name].signed_off)
                for t in books.trends.values()
            ],
            shadows=[tally.status() for tally in books.shadows.values()],
            plc=self.output.status(now),
            median_ms=median_ms,
            p99_ms=p99_ms,
            worst_response_s=books.latencies.worst_response_s,
            frames=books.frames,
            watched_s=books.watched_s,
            events=dict(books.counts),
            notes=[note for note in notes if note],
        )

    def _hear(self, message: Any, now: float) -> tuple[Post | None, Report | None]:
        """Returns the post that has just reported, and its report before this one."""
        match message:
            case (Post() as post, child, Shadowed() as seen):
                at = post.task.number
                if self.books.shadows[at, seen.finding.run].add(seen, now):
                    self.happened(
                        Happening("shadow stop", seen.finding.reason, "", False, at, seen.finding)
                    )
            case (Post() as post, child, heard) if child is post.child:
                before = post.input.report
                post.hear(heard, now)
                if isinstance(heard, Report):
                    return post, before
            case (work, Future() as result, asked) if now - asked < _STALE_S:
                self._decide(now)
                result.set_result(work(now))
            case LinkState(fault):
                self.output.link_fault = fault
            case Edge("reset", True, at) if now - at < _STALE_S:
                self._reset("PLC", now)
            case Edge("trigger", True, at):
                self._trigger(at)
            case Edge("trigger", False):
                self.decider.withdraw()
            case Written(_Stamp(decoded, blind_since), at):
                self.books.latencies.add((at - decoded) * 1000, blind_since and at - blind_since)
        return None, None

    def _decide(self, now: float, post: Post | None = None, before: Report | None = None) -> None:
        self.decider.link_fault = self.output.fault(now) if self._going else ""
        old, decision = self._decision, self.decider.decide(now)
        report = post.input.report if post else None
        stamp = None
        if post and report:
            rules = (self.plan.runs[run].record.rule for run in post.task.runs)
            delay_s = post.input.delay_s + max(rule.delay_s * (rule.n > 1) for rule in rules)
            stamp = _Stamp(
                report.decoded, before.taken - delay_s if before and not old.stop else None
            )
        self.output.publish(decision, stamp, now)
        if old.state != "fault":
            self.books.watched(max(0.0, min(now, old.fresh_until) - self._decided), self.decider)
        self._decision, self._decided = decision, now
        said = decision.state, decision.stop, decision.reason
        if post and report:
            self._count(post, report, now)
        elif (*said, decision.answer) != (old.state, old.stop, old.reason, old.answer):
            self._say(Line(time.time(), None, *said, answer=decision.answer))

    def _count(self, post: Post, report: Report, now: float) -> None:
        decision, at, trends = self._decision, post.task.number, self.books.trends
        worst = max(report.findings, key=lambda f: (f.unsafe, trends[at, f.run].level(f.score)))
        self._say(
            Line(
                time.time(),
                report.index,
                decision.state,
                decision.stop,
                decision.reason,
                worst.score,
                round((now - report.decoded) * 1000, 3),
                post.input.name,
                round(report.time_s, 6),
                worst.unsafe,
                {finding.run: finding.score for finding in report.findings},
                decision.answer,
            )
        )
        self.books.frames += 1
        for finding in report.findings:
            if trends[at, finding.run].add(finding, now, sound=not report.fault):
                said = "Ok scores have drifted over halfway to the threshold"
                self.happened(Happening("drift", said, "", False, at, finding))

    def _reset(self, by: str, now: float) -> str:
        refusal = self.decider.reset(by, now)
        for post in self.posts:
            post.order(Reset(self.decider.resets))
        return refusal

    def _trigger(self, at: float) -> None:
        number = self.decider.ask()
        for post in self.posts:
            post.order(Trigger(number, at + post.input.delay_s))
