"""Import, gallery, splits and mask."""

import streamlit as st

from cellwarden.registry import get_channel
from cellwarden_app import served
from cellwarden_app.in_hand import dataset_page, heading, views
from cellwarden_app.navigation import link
from cellwarden_app.widgets.dataset import contents, frames_view, splits_view
from cellwarden_app.widgets.importer import import_form
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.mask_editor import mask_view
from cellwarden_app.widgets.words import answer

if not served.datasets():
    heading("Datasets")
    answer("There is no footage yet. Import the cell at normal work.")
    show_jobs("import", "demo")
    import_form("cell")
    st.stop()

dataset = dataset_page("Datasets")
answer(contents(dataset), dataset)
show_jobs("import")
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    view = views(["Frames", "Splits", "Mask", "Import"])
    with st.container(horizontal=True, width="content"):
        link("label", "Label it", dataset=dataset.name)
        if get_channel(dataset.channel).models:
            link("train", "Train a monitor on it", dataset=dataset.name)

if view == "Import":
    import_form(dataset.name, st.query_params.get("split"))
else:
    {"Frames": frames_view, "Splits": splits_view, "Mask": mask_view}[view](dataset)
