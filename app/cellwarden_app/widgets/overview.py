"""What a workspace holds, and what to do next."""

import streamlit as st

from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import usual_run
from cellwarden_app.navigation import link
from cellwarden_app.widgets.words import badges, plain


def dataset_card(dataset: Dataset) -> None:
    runs, reports, own = served.runs_of(dataset), served.reports(), views_of(dataset.channel)
    with st.container(border=True):
        left, right = st.columns([1, 2], gap="medium")
        with left:
            own.cover(dataset)
        with right:
            st.subheader(badges(dataset), anchor=False)
            link("datasets", plain(own.contents(dataset)), dataset=dataset.name)
            for shown in _worth_showing(runs):
                said = reports[shown.id].summary if shown.id in reports else "Not evaluated yet."
                link("evaluate", f"**{plain(shown.name)}** · {plain(said)}", run=shown.name)
            if len(runs) > 1:
                link("compare", f"Compare its {len(runs):,} runs", dataset=dataset.name)
            own.next_step(dataset, usual_run(runs) if runs else None)


def _worth_showing(runs: list[Run]) -> list[Run]:
    """The one that other pages open with, and the newest."""
    return list({run.id: run for run in ([usual_run(runs), runs[-1]] if runs else [])}.values())
