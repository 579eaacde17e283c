"""A run's scores and alerts along one recording."""

from functools import lru_cache

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.media.uploads import named_as_uploaded, save_upload, without_folder
from cellwarden.signals.figures import cause_bars
from cellwarden.signals.scoring import read_rows, setup_of, watch
from cellwarden.signals.stretches import Stretch
from cellwarden.signals.traces import Trace, axis_of, trace_figure
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.signals import held
from cellwarden_app.in_hand import views
from cellwarden_app.widgets.charts import PLOTLY
from cellwarden_app.widgets.words import answer

_MOST_LISTED = 200


@lru_cache(2)
def _trace(run: str, stretch: Stretch) -> Trace:
    monitor = served.viewer(run).monitor
    recording = held.recording(stretch, setup_of(monitor).sensors)
    return Trace.of(recording, watch(monitor).judge(recording), monitor.rule)


def inspect_view(run: Run) -> None:
    top = st.container()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        own = views(["Dataset recordings", "New tables"]) == "Dataset recordings"
    if not own:
        _new_tables(run, top)
        return
    dataset = served.datasets()[run.dataset.name]
    with row:
        stretch = held.pick_stretch(dataset)
    trace = _trace(run.name, stretch)
    with top:
        answer(trace.summary, dataset)
    _show(trace, f"{run.id} {stretch.item.id}")


def _new_tables(run: Run, top: DeltaGenerator) -> None:
    left, right = st.columns([3, 2])
    uploads = left.file_uploader("Upload CSV or Excel tables", accept_multiple_files=True)
    path = right.text_input("Or a file or folder on this machine").strip()
    if not uploads and not path:
        with top:
            answer("Bring a table to see this run's verdicts. Nothing is imported.")
        return
    asked = run.id, [upload.file_id for upload in uploads], path
    if st.session_state.get("judged tables", [None])[0] != asked:
        monitor = served.viewer(run.name).monitor
        with served.workspace().scratch() as scratch, named_as_uploaded(scratch):
            paths = [save_upload(scratch, upload.name, upload.getbuffer()) for upload in uploads]
            found = read_rows(monitor, paths + ([served.server_path(path)] if path else []))
        traces = {
            without_folder(r.name, scratch)
            + f", from row {r.first_row}" * bool(r.first_row): Trace.of(
                r, watch(monitor).judge(r), monitor.rule
            )
            for r in found
        }
        st.session_state["judged tables"] = asked, traces
    traces = st.session_state["judged tables"][1]
    name = right.selectbox("Table", list(traces))
    with top:
        answer(traces[name].summary)
    _show(traces[name], f"{asked} {name}")


@st.fragment
def _show(trace: Trace, name: str) -> None:
    """Each zoom thins the rows anew, so that the browser never holds more than a screenful."""
    count, zoom = len(trace.recording), f"zoom {name}"
    start, end = st.session_state.get(zoom, (0, count))
    plot, listed = f"trace {name} {start} {end}", f"alerts {name}"
    clock, _ = axis_of(trace.recording)

    def show(first: int, last: int) -> None:
        first = min(max(0, first), max(0, count - 8))
        st.session_state[zoom] = first, min(count, max(last, first + 8))

    def boxed() -> None:
        for box in st.session_state[plot]["selection"]["box"]:
            show(*np.searchsorted(clock, sorted(box["x"])).tolist())

    def picked() -> None:
        for row, _ in st.session_state[listed]["selection"]["cells"]:
            first, last = trace.alerts[row]
            margin = max(40, (last - first) // 3)
            show(first - margin, last + margin)

    span, whole = end - start, (start, end) == (0, count)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"Rows {start:,} to {end - 1:,}. Drag across the traces to zoom, or click an alert.",
            width="stretch",
        )
        earlier, later = max(0, start - span // 2), min(count, end + span // 2)
        st.button("Earlier", on_click=show, args=(earlier, earlier + span), disabled=not start)
        st.button("Later", on_click=show, args=(later - span, later), disabled=end == count)
        st.button("Show all", on_click=show, args=(0, count), disabled=whole)
    figure = trace_figure(trace.recording, start, end, trace)
    st.plotly_chart(figure, key=plot, on_select=boxed, selection_mode="box", config=PLOTLY)
    if not trace.alerts:
        return
    left, right = st.columns([3, 2], gap="large")
    left.markdown("**Alerts**" + f", the first {_MOST_LISTED}" * (len(trace.alerts) > _MOST_LISTED))
    rows = [trace.described(alert) for alert in trace.alerts[:_MOST_LISTED]]
    left.dataframe(
        rows, key=listed, hide_index=True, on_select=picked, selection_mode="single-cell"
    )
    if (trace.verdicts.unsafe[start:end] & (trace.verdicts.faults[start:end] == 0)).any():
        right.markdown("**Sensors behind the unusual rows in view**")
        bars = cause_bars(trace.recording.sensors, trace.causes(start, end))
        right.plotly_chart(bars, config=PLOTLY)
