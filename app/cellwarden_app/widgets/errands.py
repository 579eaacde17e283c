"""Long work that is no job, since its arguments may not be saved or its result is the page's own.

It runs in a thread of the server, so a click, a reload or another page does not cut it short.
"""

import threading
from collections.abc import Callable
from typing import Any

import streamlit as st

from cellwarden.errors import InputError
from cellwarden_app import served
from cellwarden_app.widgets.progress_bar import Pace
from cellwarden_app.widgets.words import plain, refuse

# Work that ends this soon shows no progress.
_BRIEF_S = 0.4


class _Errand(Pace):
    def __init__(self, work: Callable[..., Any]) -> None:
        super().__init__()
        self.result: Any = None
        self.cancelled = threading.Event()
        self.thread = threading.Thread(target=self._do, args=[work], daemon=True)
        self.thread.start()

    def _do(self, work: Callable[..., Any]) -> None:
        try:
            self.result = work(progress=self)
        except KeyboardInterrupt:
            self.result = InputError("Cancelled.")
        except Exception as error:
            self.result = error

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        if self.cancelled.is_set():
            raise KeyboardInterrupt  # as a job's cancel does, so that the same clean-up runs
        super().step(stage, done, total)


_errands: dict[tuple[str, str], _Errand] = {}


def attempt(key: str, work: Callable[..., Any]) -> None:
    """Start `work`, which takes `progress`, unless this user's errand `key` is under way."""
    own = served.workspace().user, key
    if own not in _errands:
        _errands[own] = _Errand(work)
        _errands[own].thread.join(_BRIEF_S)


def outcome(key: str) -> Any | None:
    """Show the errand's progress, or how it ended. Returns its result, once it has one."""
    own = served.workspace().user, key
    if (errand := _errands.get(own)) and errand.thread.is_alive():
        _watch(errand, key)
        return None
    if errand:
        st.session_state[key] = errand.result
        _errands.pop(own, None)
    result = st.session_state.get(key)
    if isinstance(result, Exception):
        refuse(result)
        return None
    if result:
        st.success(plain(result.summary), icon=":material/check_circle:")
    return result


@st.fragment(run_every=0.5)
def _watch(errand: _Errand, key: str) -> None:
    if not errand.thread.is_alive():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(errand.share, plain(errand.said))
        st.button(
            "Cancel", key=f"cancel {key}", icon=":material/stop:", on_click=errand.cancelled.set
        )
