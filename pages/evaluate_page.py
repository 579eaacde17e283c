"""How far a run can be trusted."""

import streamlit as st

from cellwarden_app import served
from cellwarden_app.in_hand import run_page, views
from cellwarden_app.widgets.jobs import launch, show_jobs, step
from cellwarden_app.widgets.results import Results, headline_figures, trust
from cellwarden_app.widgets.training import run_warnings
from cellwarden_app.widgets.words import answer

run = run_page("Evaluate")
evaluation = served.evaluation(run.name)
answer(
    evaluation.report.summary if evaluation else "This run has not been evaluated yet.", run.dataset
)
busy = show_jobs("evaluate", "demo", quiet=True)
run_warnings(run)

version = served.datasets()[run.dataset.name].version
if not busy and (evaluation is None or evaluation.report.dataset_version != version):
    if evaluation:
        st.caption("The dataset has changed since this evaluation.")
    if st.button("Evaluate again" if evaluation else "Evaluate on the test split", type="primary"):
        launch(f"Evaluate {run.name}", step("evaluate", run=run.name))
if evaluation is None:
    st.stop()

headline_figures(evaluation.report)
trust(evaluation.report)
if evaluation.frames:
    results = Results(run, evaluation)
    shown = {"Scores": results.categories, "Mistakes": results.mistakes, "Curves": results.curves}
    shown[views(list(shown))]()
