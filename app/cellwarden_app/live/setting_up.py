"""Saving, starting and ending monitors."""

import shlex

import streamlit as st

from cellwarden.monitor import door
from cellwarden.monitor.addresses import names_a_file
from cellwarden.monitor.launching import restart_monitor
from cellwarden.monitor.setups import Setup, forget_setup, save_setup
from cellwarden.registry import get_channel
from cellwarden_app import served
from cellwarden_app.in_hand import await_
from cellwarden_app.live.panel import setups, start_button
from cellwarden_app.navigation import go_to
from cellwarden_app.widgets.actions import done
from cellwarden_app.widgets.words import answer

_LIMITS = {
    "late_s": "A verdict is late after (s)",
    "lost_s": "A source is lost after (s)",
    "camera_delay_s": "The camera's own delay (s)",
    "keep_days": "Keep pictures (days)",
    "disk_cap_mb": "Disk cap for pictures (MB)",
}


def set_up(name: str | None, session: str | None) -> None:
    saved = setups().get(name or "")
    if name:
        answer(f"'{name}' is {'running' if session else 'saved, and not running'}.")
        _controls(name, session, saved)
    else:
        answer("Choose the runs, their sources and the PLC, and save them under a name.")
    if saved:
        with st.expander("Change it"):
            _form(name or "", saved)
    with st.expander("A new monitor", expanded=not name):
        _form("", Setup(runs=(), sources=()))


def _controls(name: str, session: str | None, saved: Setup | None) -> None:
    workspace = served.workspace()
    with st.container(horizontal=True, vertical_alignment="bottom", key="touch controls"):
        if not session:
            start_button(name)
            if st.button("Forget"):
                forget_setup(workspace, name)
                st.rerun()
        elif saved and st.button("Restart", help="To take up a change. The line stops."):
            restart_monitor(workspace, session)
            go_to("live", monitor=name)
        if session and st.button("End", help="The line stops."):
            door.command(workspace, session, "end")
            go_to("live", monitor=name)
    if saved:
        st.caption("To run it as a service, with no dashboard:")
        words = ["cellwarden", "-w", str(workspace.folder), "monitor", "--saved", name]
        st.code(shlex.join(words), language="bash", wrap_lines=True)


def _form(name: str, setup: Setup) -> None:
    runs = [n for n, run in served.runs().items() if get_channel(run.dataset.channel).live]
    with st.form(f"monitor {name}", border=False):
        called = st.text_input("Name", name, max_chars=100, disabled=bool(name))
        active = st.multiselect(
            "Runs",
            runs,
            list(dict.fromkeys(setup.runs)),
            help="The line stops if any of them says so.",
        )
        sources = st.text_area(
            "Sources, one a line",
            "\n".join(setup.sources),
            placeholder="rtsp://user:${CELLWARDEN_SECRET}@camera.local/stream",
            help="A file, `usb:0`, `rtsp://…`, `tcp://HOST:PORT` or `serial:///dev/ttyUSB0`. "
            "One for all runs, or one for each. A password is given as an environment variable.",
        )
        plc = st.text_input(
            "PLC",
            setup.plc or "",
            placeholder="s7://HOST, modbus://HOST, opc.tcp://HOST or simulated",
        )
        modes = {"continuous": "Any frame", "triggered": "Only the view at a cycle's start"}
        mode = st.radio(
            "What stops the line",
            list(modes),
            list(modes).index(setup.mode),
            format_func=modes.__getitem__,
            horizontal=True,
        )
        shadows = st.multiselect("Runs in shadow", runs, setup.shadows, help="They stop nothing.")
        with st.container(horizontal=True):
            limits = {
                field: st.number_input(label, 0.0, value=float(getattr(setup, field)), format="%g")
                for field, label in _LIMITS.items()
            }
            metrics = st.text_input("Prometheus port", setup.metrics or "")
        loop = st.toggle("Play files again and again", setup.loop)
        if st.form_submit_button("Save", type="primary"):
            typed = [line.strip() for line in sources.splitlines() if line.strip()]
            chosen = Setup.read(
                runs=setup.runs if set(active) == set(setup.runs) else active,
                sources=[_allowed(source, setup) for source in typed],
                plc=plc.strip() or None,
                mode=mode,
                shadows=shadows,
                loop=loop,
                metrics=metrics.strip() or None,
                **limits,
            )
            save_setup(served.workspace(), called, chosen)
            await_("monitor", " ".join(called.split()))
            done(f"'{called}' is saved. A running monitor takes it at its next start.")


def _allowed(source: str, before: Setup) -> str:
    if not names_a_file(source):
        return source
    return str(
        served.workspace().folder / source
        if source in before.sources
        else served.server_path(source)
    )
