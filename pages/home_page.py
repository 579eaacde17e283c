"""What is here, and what to do next."""

import streamlit as st

from cellwarden.prose import counted
from cellwarden.registry import CHANNELS
from cellwarden_app import served
from cellwarden_app.in_hand import heading
from cellwarden_app.navigation import link, nothing_yet
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.overview import dataset_card
from cellwarden_app.widgets.words import answer

heading("Home")
datasets, runs = served.datasets(), served.runs()
if datasets:
    held = f"{counted(len(datasets), 'dataset')} and {counted(len(runs), 'trained run')}"
    answer(f"This workspace holds {held}.")
else:
    answer("This workspace is empty. A few minutes of a cell at normal work are enough to begin.")
busy = show_jobs(quiet=True)

# In the order of the channels, and within each the newest first.
for dataset in sorted(datasets.values(), key=lambda d: (list(CHANNELS).index(d.channel), -d.id)):
    dataset_card(dataset)
if not datasets and not served.may("import"):
    nothing_yet()
elif not datasets and not busy:
    link("datasets", "**1. Import footage** of the cell at normal work, and draw the area to watch")
    link("train", "**2. Train a run.** It needs no pictures of people or objects")
    link("evaluate", "**3. Evaluate it,** to see how far it can be trusted")
    st.caption("To look around first, run `cellwarden demo`.")
