"""How a run did on the test recordings."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from cellwarden.evaluating import read_results
from cellwarden.items import OK
from cellwarden.signals.evaluating import Report
from cellwarden.signals.figures import NORMAL, TRAINING, UNUSUAL, score_histograms
from cellwarden.signals.training import TRAINING_SCORES
from cellwarden.workspace.runs import Run, run_folder
from cellwarden_app import served
from cellwarden_app.navigation import go_to
from cellwarden_app.widgets.charts import PLOTLY, table
from cellwarden_app.widgets.lineup import figure_cards
from cellwarden_app.widgets.words import plain


@served.until_changed
def _histograms(name: str) -> go.Figure:
    workspace, run = served.workspace(), served.runs()[name]
    results = read_results(workspace, served.report(name))
    scores, normal = results["score"].to_numpy(), results["label"].to_numpy() == OK
    training = np.load(run_folder(workspace, run) / TRAINING_SCORES)
    groups = {TRAINING: training, NORMAL: scores[normal], UNUSUAL: scores[~normal]}
    return score_histograms(groups, run.record.rule.threshold)


def evaluation_view(run: Run) -> None:
    report: Report = served.report(run.name)
    figure_cards(report.headline.figures)
    for doubt in [*report.doubts, *report.leaks]:
        st.caption(f":material/info: {plain(doubt)}")
    st.plotly_chart(_histograms(run.name), config=PLOTLY)
    st.markdown("**Confusion by repetition**, in rows. Click one to see its traces.")
    rows = [repetition.row() for repetition in report.repetitions]
    if (at := table(rows, f"repetitions {run.id}")) is not None:
        go_to("inspect", run=run.name, recording=report.repetitions[at].name)
