"""Start a training, watch it, and see what a run learned."""

import streamlit as st

from cellwarden.prose import counted
from cellwarden_app import served
from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import dataset_page, pick_run
from cellwarden_app.navigation import link
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.training import run_details, training_form
from cellwarden_app.widgets.words import answer

dataset = dataset_page("Train")
own, runs = views_of(dataset.channel), served.runs_of(dataset)
lessons = own.lessons(dataset)
answer(
    f"{lessons or 'Nothing'} to learn from; {counted(len(runs), 'run')} trained so far.", dataset
)
show_jobs("train", "demo", quiet=True)

if lessons:
    training_form(dataset)
else:
    own.next_step(dataset, None)

if runs:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = pick_run(runs)
        link("evaluate", "See its evaluation", run=run.name)
        link("inspect", "See its verdicts", run=run.name)
    run_details(run)
