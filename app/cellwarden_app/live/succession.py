"""Trying a retrained run before it takes over: on past stops, and in shadow."""

import streamlit as st

from cellwarden.monitor import door
from cellwarden.monitor.launching import restart_monitor
from cellwarden.monitor.reviewing import REPLAYS, Replay
from cellwarden.monitor.setups import add_shadow, take_over
from cellwarden.monitor.status import Status
from cellwarden.prose import counted
from cellwarden.registry import get_channel
from cellwarden_app import served
from cellwarden_app.in_hand import pick
from cellwarden_app.live.panel import setups
from cellwarden_app.navigation import nothing_yet
from cellwarden_app.widgets.actions import button
from cellwarden_app.widgets.charts import show_rows
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.words import answer, plain


@served.until_changed
def _replays() -> dict[str, Replay]:
    return REPLAYS.values(served.workspace())


def next_run(name: str | None, session: str | None) -> None:
    runs, saved = served.runs(), setups().get(name or "")
    status = door.get_status(served.workspace(), session) if session else None
    active = [run.name for run in status.runs] if status else saved.runs if saved else ()
    channels = {runs[run].dataset.channel for run in active}
    others = [
        other
        for other, run in runs.items()
        if other not in active
        and (run.dataset.channel in channels if active else get_channel(run.dataset.channel).live)
    ]
    if not others:
        answer("There is no other run to try.")
        nothing_yet()
        return
    opening = st.container()
    run = pick(
        "next",
        "The run to try",
        others,
        saved.shadows[0] if saved and set(saved.shadows) & set(others) else others[-1],
    )
    st.subheader("On past stops", anchor=False)
    show_jobs("replay", quiet=True)
    replay = _replays().get(run)
    with opening:
        answer(replay.summary if replay else f"'{run}' has not been replayed on past stops yet.")
    job_button("Replay", f"Replay {run}", step("replay", run=run), key="touch replay")
    if replay and replay.stops:
        _replayed(replay)
    st.subheader("In shadow", anchor=False)
    _shadow(run, name, status)


def _replayed(replay: Replay) -> None:
    rows = [
        {
            "Stop": f"{one.event.time.astimezone():%Y-%m-%d %H:%M:%S}",
            "Marked": {True: "true", False: "false", None: ""}[one.true],
            "This run": ("stops" if one.stops else "MISSES IT" if one.true else "lets it pass"),
            f"Highest score (threshold {replay.threshold:.3g})": f"{one.highest:.3g}",
            "Trained on it": "yes" if one.learned else "",
        }
        for one in reversed(replay.stops)
    ]
    show_rows(rows)


def _shadow(run: str, name: str | None, status: Status | None) -> None:
    for tally in (shadow for shadow in status.shadows if shadow.name == run) if status else ():
        st.markdown(
            plain(
                f"In {counted(tally.frames, 'frame')} beside '{tally.beside}', both called for a "
                f"stop in {tally.both:,}, only '{tally.beside}' in {tally.only_active:,}, and only "
                f"'{run}' in {tally.only_shadow:,}. Its own stops stand among the day's events."
            )
        )
    if not name or name not in setups():
        st.caption(
            "Save a monitor to run it in shadow there, or give `monitor` the option `--shadow`."
        )
        return
    shadowing = run in setups()[name].shadows
    st.caption("A running monitor restarts for this, and the line stops meanwhile.")
    label = "Take over" if shadowing else "Run in shadow"
    if button(label, "save monitor", key="touch shadow"):
        workspace = served.workspace()
        (take_over if shadowing else add_shadow)(workspace, name, run)
        if status:
            restart_monitor(workspace, status.session)
        st.query_params["view"] = "Now"
        st.rerun()
