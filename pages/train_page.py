"""Start a training, watch it, and see what a run learned."""

import streamlit as st

from cellwarden.items import OK
from cellwarden.prose import counted
from cellwarden.registry import get_channel
from cellwarden.training import LEARNING_SPLITS
from cellwarden_app import served
from cellwarden_app.in_hand import dataset_page, pick_run
from cellwarden_app.navigation import link
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.training import run_details, training_form
from cellwarden_app.widgets.words import answer

dataset = dataset_page("Train")
if not get_channel(dataset.channel).models:
    answer(f"There is no model for {dataset.channel} frames. They can be labelled and exported.")
    link("label", "Label them", dataset=dataset.name)
    st.stop()
ok = sum(c.frames for c in served.counts(dataset) if c.label == OK and c.split in LEARNING_SPLITS)
runs = [run for run in served.runs().values() if run.dataset.id == dataset.id]
answer(
    f"{counted(ok, 'Ok frame')} to learn from; {counted(len(runs), 'run')} trained so far.", dataset
)
show_jobs("train", "demo", quiet=True)

if ok:
    training_form(dataset)
else:
    link("datasets", "Import footage of normal work, as Ok", dataset=dataset.name, view="Import")

if runs:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = pick_run(runs)
        link("evaluate", "See its evaluation", run=run.name)
        link("inspect", "See its verdicts", run=run.name)
    run_details(run)
