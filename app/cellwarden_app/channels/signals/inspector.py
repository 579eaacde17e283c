"""A run's scores and alerts along one recording."""

from functools import lru_cache

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.media.uploads import without_folder
from cellwarden.signals.figures import cause_bars
from cellwarden.signals.scoring import read_rows, setup_of, watch
from cellwarden.signals.stretches import Stretch
from cellwarden.signals.traces import Trace, axis_of, trace_figure
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.signals import held
from cellwarden_app.widgets.charts import PLOTLY
from cellwarden_app.widgets.files import Brought, pick_files, remembered
from cellwarden_app.widgets.words import answer

_MOST_LISTED = 200


@lru_cache(2)
def _trace(run: str, stretch: Stretch) -> Trace:
    monitor = served.viewer(run).monitor
    recording = held.recording(stretch, setup_of(monitor).sensors)
    return Trace.of(recording, watch(monitor).judge(recording), monitor.rule)


def recording_view(run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
    stretch = held.pick_stretch(dataset)
    trace = _trace(run.name, stretch)
    with top:
        answer(trace.summary, dataset)
    _show(trace, f"{run.id} {stretch.item.id}")


def new_tables_view(run: Run, top: DeltaGenerator) -> None:
    if not (brought := pick_files("CSV or Excel tables, or zips")):
        with top:
            answer("Bring a table to see this run's verdicts. Nothing is imported.")
        return
    traces = remembered("judged tables", (run.id, brought.key), lambda: _judged(run, brought))
    name = st.selectbox("Table", list(traces), width=380)
    with top:
        answer(traces[name].summary)
    _show(traces[name], f"{run.id} {brought.key} {name}")


def _judged(run: Run, brought: Brought) -> dict[str, Trace]:
    monitor, traces = served.viewer(run.name).monitor, dict[str, Trace]()
    with st.spinner("Judging the rows"), brought.on_disk() as (paths, scratch):
        for rows in read_rows(monitor, paths):
            name = without_folder(rows.name, scratch)
            name += f", from row {rows.first_row}" * bool(rows.first_row)
            name += f" ({len(traces) + 1})" * (name in traces)
            traces[name] = Trace.of(rows, watch(monitor).judge(rows), monitor.rule)
    return traces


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
