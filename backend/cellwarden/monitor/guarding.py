"""Running a monitor, from its checks to its orderly end."""

import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from cellwarden.monitor.deciding import Happening
from cellwarden.monitor.door import Door
from cellwarden.monitor.journal import Entry, store
from cellwarden.monitor.planning import Plan
from cellwarden.monitor.setups import Setup
from cellwarden.monitor.status import Command, Line
from cellwarden.monitor.supervising import Supervisor
from cellwarden.monitor.tray import Tray
from cellwarden.workspace.folder import Workspace

# Five minutes of frames. A reader that falls further behind loses the oldest lines.
_MOST_LINES_WAITING = 10_000
_CLOSING_S = 10.0


def guard(
    workspace: Workspace,
    setup: Setup | str,
    heard: Callable[[Line], None] = lambda line: None,
    *,
    override: str | None = None,
) -> None:
    """Run a monitor, or the one saved under this name, until its files end or it is told to end.

    `heard` is called with each line, in a thread of its own, so it delays no decision.
    `override` is the reason for driving a real PLC with a run that is not signed off.
    """
    workspace.allow("start monitor")
    while _guard_once(workspace, Plan.of(workspace, setup), heard, override):
        override = None  # it was given for the runs of that start


def _guard_once(
    workspace: Workspace, plan: Plan, heard: Callable[[Line], None], override: str | None
) -> bool:
    """Returns whether it is to start again."""
    plan.check_override(workspace, override)
    with plan.claimed(workspace), _told_to(heard) as say, ExitStack() as closing:
        supervisor = Supervisor(workspace, plan, say)
        books, decider = supervisor.books, supervisor.decider
        closing.callback(books.close, _CLOSING_S)
        closing.callback(_dismiss, supervisor)
        if plan.setup.metrics:
            from cellwarden.monitor.metrics import serve_metrics

            closing.callback(
                serve_metrics(plan.setup.metrics, lambda: supervisor.ask(supervisor.status))
            )
        if unsigned := plan.unsigned:
            # In the record before the PLC hears anything.
            reason = f"Not signed off: {', '.join(unsigned)}. {override}"
            event = books.event(Happening("override", reason, workspace.user), decider)
            store(workspace, [Entry(session=books.session(decider), event=event)])
        closing.callback(Door(workspace, books.id, plan.name, supervisor.answer).close)
        lacking = ", ".join(run for run in plan.active if not plan.in_use[run].signed_off)
        supervisor.happened(
            Happening("start", lacking and f"Not signed off: {lacking}", workspace.user)
        )
        for change in plan.changes():
            supervisor.happened(Happening("change", change, workspace.user))
        try:
            with _undisturbed(supervisor, workspace.user):
                supervisor.run()
        except BaseException:
            decider.held = decider.held or ("The monitor failed" if books.frames else "")
            raise
        finally:
            supervisor.output.close()
            ending = supervisor.ending
            reason = "To restart" if ending and ending.do == "restart" else ""
            supervisor.happened(Happening("end", reason, ending.by if ending else ""))
    return bool(ending and ending.do == "restart")


def _dismiss(supervisor: Supervisor) -> None:
    """Workers save the last stop's frames first."""
    for post in supervisor.posts:
        post.child.dismiss()
    for post in supervisor.posts:
        if not post.ready or not post.child.wait(_CLOSING_S):
            post.child.kill()


@contextmanager
def _told_to(heard: Callable[[Line], None]) -> Iterator[Callable[[Line], None]]:
    lines: Tray[Line] = Tray(_MOST_LINES_WAITING)

    def tell() -> None:
        while line := lines.take():
            with suppress(OSError):  # a closed pipe or a full disk
                heard(line)

    teller = threading.Thread(target=tell, daemon=True)
    teller.start()
    try:
        yield lines.put
    finally:
        lines.close()
        teller.join()


@contextmanager
def _undisturbed(supervisor: Supervisor, user: str) -> Iterator[None]:
    """No collection or other thread's turn delays a heartbeat, and a signal ends it in order."""

    def end(*_: object) -> None:
        supervisor.ending = Command(do="end", by=user)

    in_main = threading.current_thread() is threading.main_thread()
    before = {kind: signal.signal(kind, end) for kind in (signal.SIGINT, signal.SIGTERM) * in_main}
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.001)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)
        for kind, handler in before.items():
            signal.signal(kind, handler)
