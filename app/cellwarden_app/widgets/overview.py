"""What a workspace holds, and what to do next."""

import streamlit as st

from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.channels import views_of
from cellwarden_app.navigation import link
from cellwarden_app.widgets.words import plain

_NEWEST_RUNS = 4


# A link is one line unless it is told otherwise, and these are sentences.
WRAPPING = """<style>
[data-testid="stMain"] [data-testid="stPageLink"] :is(a, span, p) { white-space: normal; }
[data-testid="stMain"] [data-testid="stPageLink"] p { line-height: 1.5; }
</style>"""


def dataset_card(dataset: Dataset) -> None:
    runs, reports, own = served.runs_of(dataset), served.reports(), views_of(dataset.channel)
    with st.container(border=True):
        left, right = st.columns([2, 3], gap="medium")
        with left:
            own.cover(dataset)
        with right:
            badges = f" :gray-badge[{dataset.channel}]"
            badges += " :violet-badge[:material/science: synthetic]" * dataset.synthetic
            st.subheader(plain(dataset.name) + badges, anchor=False)
            link("datasets", plain(own.contents(dataset)), dataset=dataset.name)
            for shown in reversed(runs[-_NEWEST_RUNS:]):
                said = reports[shown.id].summary if shown.id in reports else "Not evaluated yet."
                link("evaluate", f"**{plain(shown.name)}** · {plain(said)}", run=shown.name)
            st.caption("Next")
            own.next_step(dataset, runs[-1] if runs else None)
