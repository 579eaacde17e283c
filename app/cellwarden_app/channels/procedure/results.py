"""The Evaluate and Compare pages."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.procedure import figures
from cellwarden.procedure.convlstm.settings import AHEAD, LOSS
from cellwarden.procedure.evaluating import Report
from cellwarden.procedure.spans import list_spans
from cellwarden.prose import label_name
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.procedure import held
from cellwarden_app.navigation import go_to, link
from cellwarden_app.widgets.charts import PLOTLY, chart, table
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.words import answer


def evaluation_view(run: Run) -> None:
    report: Report = served.report(run.name)
    outcomes, labels = held.outcomes(run.name), list(report.categories)
    if not outcomes:
        link(
            "datasets",
            "Import cycles to test with",
            dataset=run.dataset.name,
            view="Import",
            split="test",
        )
        return
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Cycles, by label and verdict**")
        cells = chart(figures.confusion_matrix(outcomes, labels), f"confusion {run.id}")
    with right:
        st.markdown("**Error rate by type**")
        kinds = chart(figures.error_rates(outcomes, report.categories), f"errors {run.id}")
    chosen = {(outcomes[at].label, outcomes[at].fault) for at in cells}
    types = {outcomes[at].label for at in kinds}
    listed = [o for o in outcomes if (o.label, o.fault) in chosen or o.label in types] or outcomes
    listed = sorted(listed, key=lambda outcome: outcome.right)
    rows = [
        {
            "Cycle": outcome.name,
            "Verdict": "right" if outcome.right else "WRONG",
            "Labelled": label_name(outcome.label, "procedure") + _since(outcome.fault_s),
            "Judged": (outcome.fault or "Ok") + _since(outcome.at_s),
            "Score": round(outcome.score, 2),
        }
        for outcome in listed
    ]
    st.caption("Click a cell or a point above to list its cycles, and a cycle to watch it.")
    if (row := table(rows, f"cycles {run.id} {cells} {kinds}")) is not None:
        go_to("inspect", run=run.name, frame=listed[row].item)
    scores = figures.cycle_scores(outcomes, labels, run.record.rule.threshold)
    for at in chart(scores, f"scores {run.id}"):
        go_to("inspect", run=run.name, frame=outcomes[at].item)


def _since(time_s: float | None) -> str:
    return "" if time_s is None else f" from {time_s:.1f} s"


def spans_view(dataset: Dataset, top: DeltaGenerator) -> None:
    busy = show_jobs("spans", "train", "demo", quiet=True)
    spans = list_spans(served.workspace(), dataset.name)
    with top:
        answer(spans.summary, dataset)
        st.caption("A longer span covers more of a step, but is harder to learn and more blurred.")
    if spans.runs:
        curves = {LOSS: "Training steps", AHEAD: "Frames ahead"}
        for column, (curve, x) in zip(st.columns(2), curves.items(), strict=True):
            column.plotly_chart(figures.span_curves(spans.runs, curve, x), key=x, config=PLOTLY)
        if (row := table(spans.rows(), f"spans {dataset.id}")) is not None:
            go_to("inspect", run=spans.runs[row].name)
    if not busy:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            minutes = st.number_input("Minutes for each", 0.1, 10_000.0, 3.0, 1.0, "%g", width=160)
            work = step("spans", dataset=dataset.name, minutes=minutes)
            job_button("Train 30, 50 and 70 frames", f"Spans of {dataset.name}", work)
