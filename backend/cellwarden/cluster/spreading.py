"""Independent pieces of work: here one after another, or on a cluster side by side."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from cellwarden.progress import SILENT, Progress
from cellwarden.workspace.store import MediaStore

T = TypeVar("T")
R = TypeVar("R")

# In the environment, so that the jobs which a dashboard starts inherit it.
ADDRESS = "CELLWARDEN_CLUSTER"


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Trainings and repeats within the block run on the Ray cluster at HOST:PORT."""
    before = os.environ.get(ADDRESS, "")
    os.environ[ADDRESS] = address
    try:
        yield
    finally:
        os.environ[ADDRESS] = before


def spread(
    work: Callable[[T, Progress], R],
    units: Sequence[T],
    stage: str,
    progress: Progress,
    media: MediaStore,
) -> list[R]:
    """The results, in order. A lone unit reports its own progress; several are counted."""
    if address := os.environ.get(ADDRESS):
        from cellwarden.cluster.tasks import on_ray

        return on_ray(address, work, units, stage, progress, media)
    if len(units) == 1:
        return [work(units[0], progress)]
    return [work(unit, SILENT) for unit in progress.track(stage, units)]
