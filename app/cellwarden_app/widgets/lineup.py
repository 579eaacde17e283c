"""Runs side by side."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.analysis.lineup import line_up
from cellwarden.evaluation.headline import Figure
from cellwarden.evaluation.lineup_figures import figure_by_run
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import go_to, link
from cellwarden_app.widgets.charts import chart, table
from cellwarden_app.widgets.glossary import meaning
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.words import answer

# The best on validation data. The table lists all.
_MOST_DRAWN = 12


def lineup_view(dataset: Dataset, runs: list[Run], top: DeltaGenerator) -> None:
    """`top` takes the page's opening sentence."""
    # Before the results are read: a job that ends in between would leave them stale.
    busy = show_jobs("line up", "evaluate", "demo", quiet=True)
    lineup = line_up(served.workspace(), dataset.name)
    with top:
        answer(lineup.summary, dataset)
        st.caption(
            "Without a test split, a register's test and its validation are the same folds."
            if dataset.channel == "hazards"
            else "The test figures below had no say in that."
        )
        due = counted(len(lineup.to_evaluate), "run")
        if lineup.to_evaluate and not busy:
            work = step("line up", dataset=dataset.name)
            job_button(f"Evaluate {due}", f"Compare {dataset.name}", work)
        if len(runs) == 1:
            link("train", "Train another run to compare with", dataset=dataset.name)

    by_title: dict[str, dict[str, Figure]] = {}
    for name in [run.name for run in lineup.runs if run.name in lineup.reports][:_MOST_DRAWN]:
        for figure in lineup.reports[name].headline.figures:
            if figure.value is not None:
                by_title.setdefault(figure.title, {})[name] = figure
    if by_title:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            title = st.selectbox("On the test", list(by_title), width=260)
            st.caption(meaning(title) or "", width="stretch")
        shown = by_title[title]
        for at in chart(figure_by_run(shown), f"lineup {dataset.id}"):
            go_to("evaluate", run=list(shown)[at])
    if (row := table(lineup.rows(), f"lineup rows {dataset.id}")) is not None:
        go_to("evaluate", run=lineup.runs[row].name)
    st.caption("Click a run to open its evaluation.")
