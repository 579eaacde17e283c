"""Progress of work that the page itself does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from cellwarden.progress import Progress
from cellwarden.prose import duration
from cellwarden_app.widgets.words import plain

_EVERY_S = 0.25


def stage_sentence(stage: str, done: int, total: int, seconds_left: float | None) -> str:
    left = "" if seconds_left is None else f", about {duration(max(1, seconds_left))} left"
    return stage + f": {done:,} of {total:,}" * bool(total) + left


class Pace(Progress):
    """Keeps where the work stands, for a bar to show."""

    def __init__(self) -> None:
        self._at, self._since = ("Starting", 0, 0), time.monotonic()

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        if stage != self._at[0]:
            self._since = time.monotonic()
        self._at = stage, done, total

    @property
    def share(self) -> float:
        _, done, total = self._at
        return min(1.0, done / total) if total else 0.0

    @property
    def said(self) -> str:
        share, spent = self.share, time.monotonic() - self._since
        return stage_sentence(*self._at, spent / share - spent if share else None)


class _Bar(Pace):
    def __init__(self) -> None:
        super().__init__()
        self.slot, self._shown = st.empty(), time.monotonic()

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        super().step(stage, done, total)
        if time.monotonic() - self._shown > _EVERY_S:
            self._shown = time.monotonic()
            self.slot.progress(self.share, plain(self.said))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Quick work shows none, and it is gone afterwards."""
    bar = _Bar()
    yield bar
    bar.slot.empty()
