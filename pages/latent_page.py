"""Where a contrastive run puts each frame, and how far that is from normal work."""

import streamlit as st

from cellwarden.analysis.latent_store import members
from cellwarden_app import served
from cellwarden_app.in_hand import heading, held, pick_run, views
from cellwarden_app.navigation import nothing_yet
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.latent_space import distances_view, planes_view, spaces_of
from cellwarden_app.widgets.training import run_warnings
from cellwarden_app.widgets.words import answer, plain

row = heading("Latent space")
runs = [run for run in served.runs().values() if members(run)]
if not runs:
    answer("No run has a latent space yet: that takes a contrastive or a hybrid model.")
    show_jobs("train", "demo", quiet=True)
    nothing_yet()
    st.stop()

came_with = held("run")
with row:
    run = pick_run(runs)
spaces = spaces_of(run)
answer(spaces[-1].summary, run.dataset)
if came_with in served.runs() and not members(served.runs()[came_with]):
    st.toast(
        plain(f"'{came_with}' has no latent space, so this is another run."), icon=":material/info:"
    )
run_warnings(run)
shown = {"Plane": planes_view, "Distances": distances_view}
shown[views(list(shown))](run, spaces)
