"""Runs of the cell, ranked on the test and recommended without it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden_app.in_hand import views
from cellwarden_app.navigation import link
from cellwarden_app.widgets.comparison import current_comparison, ranking_view, validation_view
from cellwarden_app.widgets.hybrids import pair_matrix_view
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.words import answer, plain

# More than this cannot be told apart in one figure.
_MOST_RUNS = 10


def compare_view(dataset: Dataset, names: list[str], top: DeltaGenerator) -> None:
    # Before the results are read: a job that ends in between would leave them stale.
    busy = show_jobs("compare", "evaluate", "demo", quiet=True)
    with st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"
    ):
        view = views(["On the test", "Why this run", "Pairs of encoders"])
        usual = names[-_MOST_RUNS:]
        unchosen = f"{'All' if usual == names else 'The newest'} {len(usual)}"
        key = f"compared {dataset.id}"
        chosen = st.multiselect("Runs", names, placeholder=unchosen, key=key, width=320) or usual
    comparison = current_comparison(dataset, chosen)

    with top:
        answer(comparison.summary, dataset)
        if comparison.recommendation and len(comparison.runs) > 1:
            st.caption("Chosen on pasted, synthetic objects and people. The test had no say.")
        if not busy and (due := {*comparison.to_evaluate, *comparison.to_validate}):
            if comparison.to_evaluate:
                listed = ", ".join(comparison.to_evaluate)
                st.caption(plain(f"Not evaluated on the test as it stands: {listed}."))
            job_button(
                f"Evaluate and validate {counted(len(due), 'run')}",
                f"Compare {dataset.name}",
                step("compare", dataset=dataset.name, runs=chosen),
            )
        if len(names) == 1:
            link("train", "Train another run to compare with", dataset=dataset.name)

    if view == "Pairs of encoders":
        pair_matrix_view(comparison.runs)
    else:
        (ranking_view if view == "On the test" else validation_view)(comparison)
