"""Buttons that do something. One that the user's roles do not cover is disabled, and says why."""

from typing import Any

import streamlit as st

from cellwarden.roles import NotAllowed
from cellwarden_app import served
from cellwarden_app.widgets.words import plain

_SAID = "said before the rerun"


def button(label: str, action: str, **looks: Any) -> bool:
    """`action` is named as in `cellwarden.roles`. `looks` go to `st.button`."""
    return st.button(label, **looks | _barred(action))


def submit(label: str, action: str, **looks: Any) -> bool:
    """Likewise, for a form."""
    return st.form_submit_button(label, **looks | _barred(action))


def _barred(action: str) -> dict[str, Any]:
    try:
        served.workspace().allow(action)
    except NotAllowed as refusal:
        return {"disabled": True, "help": plain(refusal)}
    return {}


def download(label: str, data: Any, name: str, **looks: Any) -> None:
    st.download_button(label, data, name, on_click="ignore", icon=":material/download:", **looks)


def done(said: str) -> None:
    """Draw the page anew, and then say `said`: a toast before a rerun may never be seen."""
    st.session_state[_SAID] = said
    st.rerun()


def confirm() -> None:
    if said := st.session_state.pop(_SAID, None):
        st.toast(plain(said), icon=":material/check_circle:", duration="long")
