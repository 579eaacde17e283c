"""From a set-up to all that a monitor needs, checked before anything starts."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from cellwarden.errors import InputError
from cellwarden.evidence.signoffs import is_signed_off
from cellwarden.items import MAX_NAME, clean_name
from cellwarden.monitor.addresses import Address, Url
from cellwarden.monitor.door import running_folder
from cellwarden.monitor.journal import previous_session
from cellwarden.monitor.messages import Task
from cellwarden.monitor.plc.signals import SIMULATED, plc_url
from cellwarden.monitor.record import RunInUse, Session
from cellwarden.monitor.setups import Setup, assign, get_setup, shadowed
from cellwarden.workspace.chain import digest
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, get_run


@dataclass(frozen=True)
class Plan:
    name: str
    """As it was saved or else, after its sources."""
    saved: bool
    setup: Setup
    tasks: list[Task]
    runs: dict[str, Run]
    """The shadows too."""
    in_use: dict[str, RunInUse]
    plc: Url | None
    """None also for the simulated one."""
    previous: Session | None

    @classmethod
    def of(cls, workspace: Workspace, setup: Setup | str) -> Self:
        """`setup` may be the name of a saved one."""
        name = clean_name(setup, "monitor") if isinstance(setup, str) else None
        setup = get_setup(workspace, setup) if isinstance(setup, str) else setup
        folder = workspace.folder if name else Path.cwd()
        sources = [Address.parse(source, folder) for source in setup.sources]
        plc = None if setup.plc in (None, SIMULATED) else plc_url(setup.plc or "")
        with workspace.read():
            active = [get_run(workspace, run) for run in setup.runs]
            shadows = [get_run(workspace, run) for run in dict.fromkeys(setup.shadows)]
        beside = [(shadow.name, shadowed(shadow, active).name) for shadow in shadows]
        tasks: list[Task] = []
        for source, own in zip(sources, assign(active, sources), strict=True):
            if names := tuple(run.name for run in own):
                mine = tuple(pair for pair in beside if pair[1] in names)
                who = workspace.folder, workspace.user, len(tasks)
                limits = setup.late_s, setup.lost_s, setup.keep_days, setup.disk_cap_mb
                tasks.append(Task(*who, source, names, mine, setup.loop, *limits))
        runs = {run.name: run for run in active + shadows}
        called = name or " + ".join(task.address.shown for task in tasks)[:MAX_NAME]
        in_use = {name: _in_use(workspace, run) for name, run in runs.items()}
        previous = previous_session(workspace, called)
        return cls(called, bool(name), setup, tasks, runs, in_use, plc, previous)

    @property
    def active(self) -> list[str]:
        return list(dict.fromkeys(run for task in self.tasks for run in task.runs))

    @property
    def on_a_line(self) -> bool:
        return not all(task.address.is_file for task in self.tasks)

    @property
    def held(self) -> str:
        """A restart is no reset: ending took the permit away. Files always start afresh."""
        if not self.on_a_line or not (last := self.previous):
            return ""
        if not last.ended:
            return "The monitor died"
        return "The monitor was started again" if last.held or last.plc else ""

    @property
    def unsigned(self) -> list[str]:
        """The runs that would drive a real PLC with no sign-off, which takes an override."""
        real = self.plc and not self.plc.is_loopback
        return [run for run in self.active if real and not self.in_use[run].signed_off]

    def check_override(self, workspace: Workspace, reason: str | None) -> None:
        if self.plc and self.unsigned:
            if not (reason or "").strip():
                raise InputError(
                    f"'{self.unsigned[0]}' is not signed off, and {self.plc.shown} is not on this "
                    "machine. Have it signed off, or give --override with a reason."
                )
            workspace.allow("override sign-off")

    def changes(self) -> Iterator[str]:
        """Of model or threshold, since this monitor last ran."""
        before = self.previous.runs if self.previous else []
        old, new = (
            ", ".join(sorted(map(_described, runs)))
            for runs in (before, [self.in_use[name] for name in self.active])
        )
        if before and old != new:
            yield f"From {old} to {new}"

    @contextmanager
    def claimed(self, workspace: Workspace) -> Iterator[None]:
        """Two monitors on one PLC would overwrite each other's stop."""
        claims = (
            {f"A monitor named '{self.name}' is running already.": self.name} if self.saved else {}
        )
        if plc := self.plc:
            place = plc.scheme, plc.host, plc.port, sorted(plc.options.items())
            claims[f"Another monitor is driving {plc.shown}."] = repr(place)
        with ExitStack() as held:
            for refusal, key in claims.items():
                file = (
                    running_folder(workspace) / f"{hashlib.sha256(key.encode()).hexdigest()}.claim"
                )
                with suppress(OSError):
                    try:
                        held.enter_context(FileLock(file, timeout=1))
                    except Timeout:
                        raise InputError(refusal) from None
            yield


def _in_use(workspace: Workspace, run: Run) -> RunInUse:
    layout = ""
    if run.dataset.channel == "thermal":
        from cellwarden.thermal.layout import get_layout

        layout = digest(get_layout(workspace, run.dataset.name).model_dump(mode="json"))
    return RunInUse(
        name=run.name,
        site=run.dataset.site,
        sha256=run.sha256,
        threshold=run.record.rule.threshold,
        signed_off=is_signed_off(workspace, run),
        layout=layout,
    )


def _described(run: RunInUse) -> str:
    layout = run.layout and f", layout {run.layout[:8]}"
    return f"'{run.name}' (threshold {run.threshold:.4g}{layout})"
