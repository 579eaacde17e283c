"""The paper's ranking of the sensors, and its contamination experiment."""

import streamlit as st

from cellwarden.prose import percent
from cellwarden.signals.contamination import Study, latest_study
from cellwarden.signals.figures import ranking_bars, top_two
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.channels.signals import held
from cellwarden_app.navigation import go_to, may_open
from cellwarden_app.widgets.charts import PLOTLY, chart
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.words import plain


def study_view(dataset: Dataset) -> None:
    busy = show_jobs("study sensors", quiet=True)
    study = latest_study(served.workspace(), dataset)
    found = study.contamination if study else None
    st.markdown(
        plain(study.summary)
        if study
        else "Rank the sensors by Laplacian score, and see whether the paper's detectors find an "
        "unusual repetition that is hidden in their training rows."
    )
    if study and study.dataset_version != dataset.version:
        st.caption("The dataset has changed since this study.")
    unusual = [name for name, stretch in held.stretches(dataset).items() if stretch.intervals]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        at = unusual.index(found.recording) if found and found.recording in unusual else 0
        hidden = st.selectbox("Recording to hide", unusual, at, width=340)
        share = st.number_input("Rows to flag (%)", 0.1, 50.0, 5.0, 1.0, "%g", width=150) / 100
        work = step("study sensors", dataset=dataset.name, recording=hidden, share=share)
        kind = "secondary" if study else "primary"
        job_button("Run the study", f"Study {dataset.name}", work, type=kind, disabled=busy)
    if not study:
        return
    left, right = st.columns([2, 3], gap="large")
    left.plotly_chart(ranking_bars(study), config=PLOTLY)
    with right:
        _scatter(dataset, study, by_votes=False)
    if not found:
        st.caption("Label an unusual interval, and the study adds the contamination experiment.")
        return
    left, right = st.columns([2, 3], gap="large")
    left.markdown(
        f"**Contamination:** {found.hidden_rows:,} rows hidden among {found.normal_rows:,}"
    )
    left.dataframe([finding.row() for finding in found.findings], hide_index=True)
    left.markdown("**Agreement:** of the rows that either flags, both flag")
    pairs = [{"Detectors": f"{a}, {b}", "Both": percent(both)} for a, b, both in found.overlaps]
    left.dataframe(pairs, hide_index=True)
    with right:
        _scatter(dataset, study, by_votes=True)


def _scatter(dataset: Dataset, study: Study, *, by_votes: bool) -> None:
    chosen = chart(top_two(study, by_votes=by_votes), f"study {dataset.id} {by_votes}")
    if chosen and study.recordings and may_open("label"):
        go_to("label", dataset=dataset.name, recording=study.recordings[chosen[0]])
