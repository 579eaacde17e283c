"""Progress of work that the page itself does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from cellwarden.progress import Progress
from cellwarden.prose import duration
from cellwarden_app.widgets.words import plain

_EVERY_S = 0.25


class _Bar(Progress):
    def __init__(self) -> None:
        self.slot = st.empty()
        self._stage = ""
        self._since = self._shown = time.monotonic()

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._since = stage, now
        if now - self._shown > _EVERY_S:
            self._shown, said = now, stage
            if done and total:
                left = duration(max(1, (now - self._since) / done * (total - done)))
                said += f": {done:,} of {total:,}, about {left} left"
            self.slot.progress(min(1.0, done / total) if total else 0.0, plain(said))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Quick work shows none, and it is gone afterwards."""
    bar = _Bar()
    yield bar
    bar.slot.empty()
