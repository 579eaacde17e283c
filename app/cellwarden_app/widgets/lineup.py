"""Runs side by side, and a report's headline figures."""

from collections.abc import Sequence

import streamlit as st

from cellwarden.analysis.lineup import line_up
from cellwarden.evaluation.headline import Figure
from cellwarden.evaluation.lineup_figures import figure_by_run
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import go_to, link
from cellwarden_app.widgets.charts import chart, table
from cellwarden_app.widgets.jobs import launch, show_jobs, step
from cellwarden_app.widgets.words import answer, plain


def figure_cards(figures: Sequence[Figure]) -> None:
    with st.container(horizontal=True):
        for figure in figures:
            shown, detail = figure.show(figure.value), figure.interval or None
            st.metric(plain(figure.title), shown, detail, "off", delta_arrow="off", border=True)


def lineup_view(dataset: Dataset, runs: list[Run]) -> None:
    top = st.container()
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
        if lineup.to_evaluate and not busy and st.button(f"Evaluate {due}", type="primary"):
            launch(f"Compare {dataset.name}", step("line up", dataset=dataset.name))
        if len(runs) == 1:
            link("train", "Train another run to compare with", dataset=dataset.name)

    by_title: dict[str, dict[str, Figure]] = {}
    for name, report in lineup.reports.items():
        for figure in report.headline.figures:
            if figure.value is not None:
                by_title.setdefault(figure.title, {})[name] = figure
    if by_title:
        shown = by_title[st.selectbox("On the test", list(by_title), width=320)]
        for at in chart(figure_by_run(shown), f"lineup {dataset.id}"):
            go_to("evaluate", run=list(shown)[at])
    if (row := table(lineup.rows(), f"lineup rows {dataset.id}")) is not None:
        go_to("evaluate", run=lineup.runs[row].name)
    st.caption("Click a run to open its evaluation.")
