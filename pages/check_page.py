"""Whether a dataset can carry the figures that will be measured on it."""

import streamlit as st

from cellwarden_app.in_hand import dataset_page, views
from cellwarden_app.widgets import data_check
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.locations import locations_view
from cellwarden_app.widgets.words import answer, plain

dataset = dataset_page("Data check", ("cell", "thermal"))
top = st.container()
# Before the results are read: a job that ends in between would leave them stale.
busy = show_jobs("check", "demo", quiet=True)
with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
    shown = {
        "Map": data_check.map_view,
        "Unlike train": data_check.resemblance_view,
        "Near copies": data_check.copies_view,
        "Wrong labels": data_check.labels_view,
    }
    view = views([*shown, "Locations"])
    with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        run = data_check.pick_source(dataset)
        actions = st.container(width="content")
check = data_check.current_check(dataset, run)

with top:
    waiting = (
        f"'{run}' has not mapped these frames yet." if run else "These frames are not checked yet."
    )
    answer(check.summary if check else waiting, dataset)
    if check:
        data_check.concerns(check)
    if check and check.out_of_date:
        st.warning(plain(check.out_of_date), icon=":material/update:")
fresh = bool(check and not check.out_of_date)
with actions:
    job_button(
        "Check again" if check else "Check the data",
        f"Check {dataset.name}",
        step("check", dataset=dataset.name, run=run, again=fresh),
        type="secondary" if fresh else "primary",
        disabled=busy,
    )

if view == "Locations":
    locations_view(dataset, run)
elif check:
    shown[view](check)
elif not busy:
    st.caption(
        "The check maps the frames, says whether the test resembles train, and "
        "looks for near copies across splits and for wrong labels."
    )
