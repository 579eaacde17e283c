"""A running monitor on the page, or the way to start one."""

import streamlit as st

from cellwarden.monitor.door import running
from cellwarden.monitor.launching import start_monitor
from cellwarden.monitor.planning import Plan
from cellwarden.monitor.setups import Setup, list_setups
from cellwarden_app import served
from cellwarden_app.in_hand import await_
from cellwarden_app.navigation import link, nothing_yet
from cellwarden_app.widgets.assets import component
from cellwarden_app.widgets.words import answer, plain


@served.until_changed
def setups() -> dict[str, Setup]:
    return list_setups(served.workspace())


def sessions() -> dict[str, str]:
    """Of the running monitors, by a name that tells them apart."""
    alive = running(served.workspace())
    names = list(alive.values())
    return {
        name if names.count(name) == 1 else f"{name} ({session[:4]})": session
        for session, name in sorted(alive.items(), key=lambda pair: pair[1])
    }


def panel(session: str | None, around: str) -> None:
    """With no session it shows nothing, and only waits for a monitor to start."""
    may = {action: served.may(action) for action in ("reset", "maintenance", "trigger cycle")}
    component("live")(
        data={"session": session, "may": may, "around": around},
        key="live",
        on_around_change=lambda: None,
    )


def not_running(name: str | None) -> None:
    if name:
        answer(f"'{name}' is not running, so it gives no permit.")
        start_button(name)
    else:
        answer("No monitor is running.")
        if not served.runs():
            nothing_yet()
        elif served.may("save monitor"):
            link("live", "Set one up", view="Set up")
        else:
            st.caption("An engineer can set one up.")


def start_button(name: str) -> None:
    if not served.may("start monitor"):
        st.caption("An engineer can start it.")
        return
    workspace, override = served.workspace(), None
    if setups()[name].plc and (unsigned := Plan.of(workspace, name).unsigned):
        override = st.text_input(
            plain(f"'{unsigned[0]}' is not signed off. Why should it drive a real PLC?"),
            key=f"override {name}",
            max_chars=500,
            help="The override is recorded under your name.",
        )
    if st.button("Start", key=f"touch start {name}", type="primary", icon=":material/play_arrow:"):
        with st.spinner("Starting"):
            start_monitor(workspace, name, override=override)
        await_("monitor", name)
        st.query_params["view"] = "Now"
        st.rerun()
