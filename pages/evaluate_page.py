"""How far a run can be trusted."""

import streamlit as st

from cellwarden_app import served
from cellwarden_app.auditing import cached
from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import run_page
from cellwarden_app.widgets.cards import figure_cards, leaks_warning, standing
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.training import run_warnings
from cellwarden_app.widgets.words import answer

run = run_page("Evaluate")
report = served.reports().get(run.id)
answer(report.summary if report else "This run has not been evaluated yet.", run.dataset)
busy = show_jobs("evaluate", "demo", quiet=True)
run_warnings(run)

version = served.datasets()[run.dataset.name].version
if not busy and (report is None or report.dataset_version != version):
    if report:
        st.caption("The dataset has changed since this evaluation.")
    label = "Evaluate again" if report else "Evaluate"
    job_button(label, f"Evaluate {run.name}", step("evaluate", run=run.name))
if report:
    own, whole = views_of(run.dataset.channel), served.report(run.name)
    figure_cards(*own.figures(whole))
    standing(cached.judgements(run.name), own.cautions(whole))
    leaks_warning(report.leaks)
    own.evaluation(run)
