"""What is here, and what to do next."""

import streamlit as st

from cellwarden.prose import counted
from cellwarden_app import served
from cellwarden_app.in_hand import heading
from cellwarden_app.navigation import link
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.overview import WRAPPING, dataset_card
from cellwarden_app.widgets.words import answer

heading("Home")
st.html(WRAPPING)
datasets, runs = served.datasets(), served.runs()
if datasets:
    held = f"{counted(len(datasets), 'dataset')} and {counted(len(runs), 'trained run')}"
    answer(f"This workspace holds {held}.")
else:
    answer("This workspace is empty. A few minutes of a cell at normal work are enough to begin.")
busy = show_jobs()

for dataset in reversed(datasets.values()):
    dataset_card(dataset)
if not datasets and not busy:
    link("datasets", "**1. Import footage** of the cell at normal work, and draw the area to watch")
    link("train", "**2. Train a monitor.** It needs no pictures of people or objects")
    link("evaluate", "**3. Evaluate it,** to see how far it can be trusted")
    st.caption("To look around first, run `cellwarden demo`.")
