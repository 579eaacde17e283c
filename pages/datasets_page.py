"""Import, and what a dataset holds."""

import streamlit as st

from cellwarden_app import served
from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import dataset_page, heading, views
from cellwarden_app.navigation import link
from cellwarden_app.widgets.importer import pick_channel
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.words import answer

dataset = None
if served.datasets():
    dataset = dataset_page("Datasets")
    own = views_of(dataset.channel)
    answer(own.contents(dataset), dataset)
    show_jobs("import")
    shown = own.dataset_views()
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        view = views([*shown, *["Import"] * served.may("import")])
        with st.container(horizontal=True, width="content"):
            link("label", "Label it", dataset=dataset.name)
            link("train", "Train on it", dataset=dataset.name)
    if view in shown:
        shown[view](dataset)
        st.stop()
else:
    heading("Datasets")
    if not served.may("import"):
        answer("There is no data yet. An engineer can import some.")
        st.stop()
    answer("There is no data yet. Choose a channel, and import some normal work.")
    show_jobs("import", "demo")

channel, name = pick_channel(dataset)
views_of(channel).import_form(channel, name, st.query_params.get("split"))
