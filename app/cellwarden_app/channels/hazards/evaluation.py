"""The Evaluate page: held-out figures, and the paper's experiments."""

from functools import lru_cache

import plotly.graph_objects as go
import streamlit as st

from cellwarden.evaluating import read_results
from cellwarden.hazards import figures
from cellwarden.hazards.evaluating import Report
from cellwarden.hazards.experiments import (
    DESIGNS,
    MAX_REPEATS,
    REPEATS,
    first_similarities,
    stored_experiments,
)
from cellwarden.hazards.paper.figures import BOXED, box_plots, similarity_heatmap
from cellwarden.hazards.precedents import learned_examples
from cellwarden.workspace.runs import Run, run_folder
from cellwarden_app import served
from cellwarden_app.channels.hazards import listing
from cellwarden_app.in_hand import views
from cellwarden_app.widgets.charts import PLOTLY, chart, show_rows
from cellwarden_app.widgets.jobs import launch, show_jobs, step
from cellwarden_app.widgets.words import plain


def evaluation_view(run: Run) -> None:
    report: Report = served.report(run.name)
    shown = {
        "Mistakes": _mistakes,
        "When to ask an assessor": _coverage,
        "The paper's experiments": _experiments,
        "Similarity": _similarity,
    }
    shown[views(list(shown))](run, report)


def _mistakes(run: Run, report: Report) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        cells = chart(figures.confusion_matrix(report), f"confusion {run.id}")
    with right:
        steps = chart(figures.deviations(report), f"deviations {run.id}")
    results = read_results(served.workspace(), report).to_pylist()
    rows = [
        {"ID": row["key"], "Rated": true, "Estimate": index}
        | {"Needs an assessor": row["reason"], "Description": row["name"]}
        for row in sorted(results, key=lambda row: row["risk_index"] - row["true_index"])
        for true, index in [(row["true_index"], row["risk_index"])]
        if (
            10 * true + index in cells or index - true in steps if cells or steps else index != true
        )
    ]
    picked = "The hazards that you chose." if cells or steps else "The mistakes, too low first."
    st.caption(f"{picked} Click a cell or a bar for its hazards, and a row to open one.")
    listing.linked_rows(run.dataset, rows, f"mistakes {run.id} {cells} {steps}")
    if len(report.by_machine) > 1:
        machines = [{"Machine": name} | own.shown() for name, own in report.by_machine.items()]
        show_rows(machines)


def _coverage(run: Run, report: Report) -> None:
    st.plotly_chart(figures.coverage(report), config=PLOTLY)
    show_rows(report.rows())
    st.caption(
        "An estimate goes to an assessor when the text is no hazard, nothing is similar, or the "
        "closest matches disagree. All wordings of an event were held out together."
    )


def _experiments(run: Run, report: Report) -> None:
    busy = show_jobs("experiments", quiet=True)
    stored = stored_experiments(served.workspace(), run)
    if stored.done:
        st.markdown(f"**{plain(stored.summary)}**")
        shown = st.selectbox("Figure", list(BOXED), format_func=BOXED.__getitem__, width=260)
        st.plotly_chart(box_plots(stored.done, shown), config=PLOTLY)
        show_rows([experiment.row() for experiment in stored.done])
    st.caption(
        "A, B and C put rewordings of one event on both sides of the split, which is where the "
        "paper's 97% comes from. They measure recall of known hazards, not the rating of new ones. "
        "Each repeat trains the model afresh, so 30 take minutes, and with a network up to hours."
    )
    if not busy and served.may("experiments"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            only = st.multiselect("Experiments", list(DESIGNS), list(DESIGNS), width=420)
            repeats = st.number_input("Repeats", 1, MAX_REPEATS, REPEATS, width=140)
            if st.button("Run the experiments", type="primary", disabled=not only):
                work = step("experiments", run=run.name, repeats=repeats, only=only)
                launch(f"Experiments of {run.name}", work)


def _similarity(run: Run, report: Report) -> None:
    for column, name in zip(st.columns(2, gap="large"), "CD", strict=True):
        column.markdown(f"**{name}: {DESIGNS[name].title}**")
        column.plotly_chart(_heatmap(run.name, name), config=PLOTLY, key=f"similarity {name}")
    st.caption(
        "The cosine similarity of each held-out text to each training text, in the first repeat. "
        "In C every row has a dark streak: its own rewordings. Hover on it to read them."
    )


@lru_cache(4)
def _heatmap(run: str, experiment: str) -> go.Figure:
    found = served.runs()[run]
    examples = learned_examples(run_folder(served.workspace(), found) / "model")
    return similarity_heatmap(
        *first_similarities(experiment, examples, found.record.settings["seed"])
    )
