"""A dataset's recordings, and its choice of sensors."""

import streamlit as st

import cellwarden
from cellwarden.items import TEST, TRAIN, VAL
from cellwarden.signals.recording import key
from cellwarden.signals.stretches import choose_sensors
from cellwarden.signals.traces import trace_figure
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.channels.signals import held
from cellwarden_app.navigation import link
from cellwarden_app.widgets.actions import button, submit
from cellwarden_app.widgets.charts import PLOTLY, table
from cellwarden_app.widgets.words import plain


def recordings_view(dataset: Dataset) -> None:
    stretches = list(held.stretches(dataset).values())
    rows = [stretch.described() for stretch in stretches]
    at = table(rows, f"recordings {dataset.id}", height=min(38 + 35 * len(rows), 320))
    stretch = stretches[at or 0]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(stretch.name)}**", width="stretch")
        link("label", "Label its intervals", dataset=dataset.name, recording=stretch.name)
        for split in (TRAIN, VAL, TEST):
            if split != stretch.item.split and button(f"Move to {split}", "split"):
                cellwarden.move_recording(served.workspace(), dataset.name, stretch.name, split)
                st.rerun()
    figure = trace_figure(held.recording(stretch, held.sensors(dataset)), 0, stretch.rows)
    st.plotly_chart(figure.update_layout(dragmode="zoom"), config=PLOTLY)


def sensors_view(dataset: Dataset) -> None:
    stretches = list(held.stretches(dataset).values())
    everywhere = set.intersection(*({*map(key, stretch.about.columns)} for stretch in stretches))
    names = {key(name): name for name in (*stretches[0].about.columns, *held.sensors(dataset))}
    offered = [name for found, name in names.items() if found in everywhere]
    with st.form(f"sensors {dataset.id} {dataset.version}", border=False):
        chosen = st.multiselect("Columns taken as sensors", offered, held.sensors(dataset))
        st.caption("Any column of numbers that every table has. Trained runs keep their own.")
        if submit("Save", "choose sensors", type="primary"):
            choose_sensors(served.workspace(), dataset.name, chosen)
            st.rerun()
