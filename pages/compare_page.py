"""Which run to use, how sure that is, and what it costs."""

import streamlit as st

from cellwarden_app import served
from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import dataset_page
from cellwarden_app.navigation import nothing_yet
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.words import answer

dataset = dataset_page("Compare")
if runs := served.runs_of(dataset):
    views_of(dataset.channel).compare(dataset, runs, st.container())
else:
    answer("No run is trained on this dataset yet, so there is nothing to compare.", dataset)
    show_jobs("train", "demo", quiet=True)
    nothing_yet(dataset.name)
