"""The workspace that this server shows, and what is worth keeping in memory from it.

A `Dataset` names one version and a run never changes, so they are sound keys. What can change is
keyed by the database's stamp.
"""

import threading
from collections.abc import Callable, Mapping
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from cellwarden import evaluating, masking, roles
from cellwarden.access.accounts import Access, get_access
from cellwarden.access.folders import allowed_path
from cellwarden.cell.evaluating import Evaluation, latest_evaluation
from cellwarden.evaluation.headline import BaseReport
from cellwarden.items import KO, Item
from cellwarden.media.images import Mask
from cellwarden.viewing import Viewer
from cellwarden.workspace import datasets as stored
from cellwarden.workspace import runs as stored_runs
from cellwarden.workspace.datasets import Count, Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run
from cellwarden_app.signin.visits import VISITS

P = ParamSpec("P")
R = TypeVar("R")

_workspace: Workspace
_guarded = False
_loading = threading.Lock()


def use(workspace: Workspace) -> None:
    global _workspace
    _workspace = workspace


def access() -> Access:
    return get_access(_workspace)


def needs_sign_in() -> bool:
    """Once it has, it does until the server ends: a lost file must not open the door."""
    global _guarded
    _guarded = _guarded or bool(access().accounts)
    return _guarded


def workspace() -> Workspace:
    """As the user whose page or request is being answered. Nobody's has no role."""
    if not needs_sign_in():
        return _workspace
    account = VISITS.account(access(), VISITS.token())
    return _workspace.acting_as(*(account.name, account.roles) if account else ("nobody", ()))


def may(action: str) -> bool:
    return roles.may(workspace().roles, action)


def server_path(typed: str) -> Path:
    """A path on this machine that a browser's user typed, to read from or to write to."""
    return allowed_path(workspace(), typed)


def until_changed(function: Callable[P, R]) -> Callable[P, R]:
    """Keep the latest results until the database changes."""

    @lru_cache(8)
    def at(_stamp: object, *args: P.args, **kwargs: P.kwargs) -> R:
        return function(*args, **kwargs)

    @wraps(function)
    def now(*args: P.args, **kwargs: P.kwargs) -> R:
        return at(_workspace.stamp(), *args, **kwargs)  # type: ignore[arg-type]

    return now


@until_changed
def datasets() -> dict[str, Dataset]:
    return {dataset.name: dataset for dataset in stored.list_datasets(_workspace)}


@until_changed
def runs() -> dict[str, Run]:
    return _runs(_workspace, stored_runs.count_runs(_workspace))


@lru_cache(1)
def _runs(workspace: Workspace, _count: int) -> dict[str, Run]:
    return {run.name: run for run in stored_runs.list_runs(workspace)}


def runs_of(dataset: Dataset) -> list[Run]:
    return [run for run in runs().values() if run.dataset.id == dataset.id]


@until_changed
def reports() -> dict[int, BaseReport]:
    return evaluating.latest_reports(_workspace)


@until_changed
def report(run: str) -> Any:
    """The channel's whole report, or None."""
    return evaluating.latest_report(_workspace, runs()[run])


@until_changed
def evaluation(run: str) -> Evaluation | None:
    """Of a run of the cell."""
    return latest_evaluation(_workspace, runs()[run])


@until_changed
def is_out_of_date(run: str) -> bool:
    return stored_runs.is_out_of_date(_workspace, runs()[run])


@lru_cache(64)
def counts(dataset: Dataset) -> list[Count]:
    return stored.count_items(_workspace, dataset)


@lru_cache(3)
def items(dataset: Dataset) -> Mapping[int, Item]:
    """By id, in recording order."""
    return stored.items_by_id(_workspace, dataset)


@lru_cache(8)
def mask(dataset: Dataset) -> Mask | None:
    return masking.get_mask(_workspace, dataset)


def forget() -> None:
    """An erasure changes even the old versions of a dataset."""
    counts.cache_clear()
    items.cache_clear()


def viewer(run: str) -> Viewer:
    with _loading:  # a gallery asks for many heatmaps at once, and one load serves them all
        return _viewer(run)


@lru_cache(4)
def _viewer(run: str) -> Viewer:
    return Viewer(_workspace, run)


@until_changed
def cover(dataset: Dataset) -> tuple[str, str | None]:
    """A picture that stands for the dataset, and the run whose heatmap it is to carry."""
    drawn = dataset.channel in ("cell", "thermal")
    run = next((run.name for run in runs_of(dataset) if drawn), None)
    people = stored.list_items(_workspace, dataset, labels=[KO], limit=20)
    frames = people or stored.list_items(_workspace, dataset, limit=1)
    return frames[len(frames) // 2].sha256, run
