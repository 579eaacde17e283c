"""What the commands share: the workspace, progress on standard error, and output."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cellwarden.errors import InputError
from cellwarden.progress import Progress

if TYPE_CHECKING:
    import rich.progress

    from cellwarden.workspace.folder import Workspace

DEFAULT_WORKSPACE = "cellwarden-workspace"
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


@dataclass(frozen=True)
class Choices:
    workspace: Path | None
    user: str | None


def set_option(meaning: str) -> Any:
    return typer.Option("--set", metavar="NAME=VALUE", help=meaning)


def read_pairs(pairs: Sequence[str] | None) -> dict[str, str]:
    """The values of `--set`, by name."""
    read = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set {pair}: expected NAME=VALUE.")
        read[key.strip().replace("-", "_")] = value.strip()
    return read


def open_workspace(context: typer.Context, default: str = DEFAULT_WORKSPACE) -> "Workspace":
    from cellwarden.workspace.folder import Workspace

    return Workspace(context.obj.workspace or default, context.obj.user)


def run_step(workspace: "Workspace", title: str, kind: str, **arguments: Any) -> Any:
    """Long work runs as a job, so that the dashboard shows it too."""
    from cellwarden.jobs.records import Step
    from cellwarden.jobs.running import run_here

    with shown_progress() as progress:
        return run_here(workspace, title, Step(kind=kind, arguments=arguments), progress)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(str, row))
    # Users' names are text, not markup; in a pipe, a row stays on one line.
    Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 400).print(table)


def print_rows(rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))


@contextmanager
def shown_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        yield _Bar(bar)


class _Lines(Progress):
    """For a log: a line every few seconds, and none for quick work."""

    _EVERY_S = 3.0

    def __init__(self) -> None:
        self._last = time.monotonic()

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        if time.monotonic() - self._last > self._EVERY_S:
            self._last = time.monotonic()
            print(f"{stage}: {done} of {total}" if total else stage, file=sys.stderr)


class _Bar(Progress):
    def __init__(self, bar: "rich.progress.Progress") -> None:
        self._bar = bar
        self._task = bar.add_task("Starting", total=None)

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        if stage != self._bar.tasks[0].description:
            self._bar.remove_task(self._task)
            self._task = self._bar.add_task(stage, total=total or None)
        self._bar.update(self._task, completed=done)
