"""A run's verdict on anything in its dataset, or on new files."""

import streamlit as st

from cellwarden.registry import get_channel
from cellwarden_app import served
from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import dataset_page, held, run_page
from cellwarden_app.navigation import nothing_yet
from cellwarden_app.widgets import inspector
from cellwarden_app.widgets.training import run_warnings
from cellwarden_app.widgets.words import answer

trained = {run.dataset.name for run in served.runs().values()}
untrained = held("dataset") in served.datasets().keys() - trained and "run" not in st.query_params
if trained and not untrained:
    run = run_page("Inspect")
    top = st.container()
    run_warnings(run)
    views_of(run.dataset.channel).inspect(run, top)
    st.stop()

dataset = dataset_page("Inspect")
answer("No run is trained on this dataset yet, so there is no verdict.", dataset)
nothing_yet(dataset.name)
if not get_channel(dataset.channel).tables:
    frames, at = inspector.pick_frame(dataset, None)
    views_of(dataset.channel).frame(dataset, frames[at])
