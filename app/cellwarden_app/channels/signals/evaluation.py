"""How a run did on the test recordings."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from cellwarden.evaluating import read_results
from cellwarden.items import OK
from cellwarden.signals.evaluating import Report
from cellwarden.signals.figures import NORMAL, TRAINING, UNUSUAL, score_edges, score_histograms
from cellwarden.signals.training import TRAINING_SCORES
from cellwarden.workspace.runs import Run, run_folder
from cellwarden_app import served
from cellwarden_app.navigation import go_to
from cellwarden_app.widgets.charts import chart, table


@served.until_changed
def _histograms(name: str) -> tuple[go.Figure, list[set[int]]]:
    """With the recordings that have test rows in each bar."""
    workspace, run = served.workspace(), served.runs()[name]
    results = read_results(workspace, served.report(name))
    scores, normal = results["score"].to_numpy(), results["label"].to_numpy() == OK
    training = np.load(run_folder(workspace, run) / TRAINING_SCORES)
    groups = {TRAINING: training, NORMAL: scores[normal], UNUSUAL: scores[~normal]}
    edges, items = score_edges(groups, run.record.rule.threshold), results["item"].to_numpy()
    bars = np.digitize(scores, edges[1:-1])
    behind = [set(np.unique(items[bars == bar]).tolist()) for bar in range(len(edges) - 1)]
    return score_histograms(groups, run.record.rule.threshold), behind


def evaluation_view(run: Run) -> None:
    report: Report = served.report(run.name)
    figure, behind = _histograms(run.name)
    bars = chart(figure, f"scores {run.id}")
    listed = [r for r in report.repetitions if not bars or any(r.item in behind[b] for b in bars)]
    if not listed:
        st.caption("No test row has such a score.")
        return
    which = "The test recordings with such scores" if bars else "Each test recording"
    st.caption(f"{which}, counted in rows. Click a bar for its recordings, and one for its traces.")
    if (at := table([own.row() for own in listed], f"repetitions {run.id} {bars}")) is not None:
        go_to("inspect", run=run.name, recording=listed[at].name)
