"""What a run of the cell learned."""

import streamlit as st

from cellwarden.prose import counted, duration, per_hour
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.widgets.gallery import gallery


def run_details(run: Run) -> None:
    record, rule = run.record, run.record.rule
    with st.container(horizontal=True):
        st.metric(
            "Threshold", f"{rule.threshold:.4g}", border=True, help="Set from held-out Ok frames."
        )
        st.metric(
            "Stops the line at",
            f"{rule.k} of {rule.n} frames",
            border=True,
            help=f"Counted at {rule.fps:g} frames a second; at another rate, the same time.",
        )
        st.metric("The rule's delay", duration(rule.delay_s), border=True)
    st.caption(
        f"From {counted(rule.held_out_frames, 'held-out Ok frame')}, the rule expects "
        f"{per_hour(rule.false_stops_per_hour)} false stops an hour; you asked for "
        f"{record.alarm.false_stops_per_hour:g}. That is an estimate: showing the rate takes "
        f"{duration(rule.needed_s or 0)} of normal work with no stop."
    )
    if record.suspects:
        st.subheader(f"Left out: {counted(len(record.suspects), 'suspect frame')}", anchor=False)
        st.caption(
            "These are labelled Ok but do not look it, so they were not learned as safe. If they "
            "do show normal work, record more of that work and train again."
        )
        items = served.items(run.dataset)
        gallery(
            run.dataset,
            [items[i] for i in record.suspects if i in items],
            "suspects",
            run=run.name,
            per_page=10,
        )
