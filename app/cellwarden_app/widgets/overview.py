"""What a workspace holds, and what to do next."""

import streamlit as st

from cellwarden.items import OK, TEST
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.routes import picture_url
from cellwarden_app.widgets.dataset import contents
from cellwarden_app.widgets.words import plain

_NEWEST_RUNS = 4


def dataset_card(dataset: Dataset) -> None:
    runs = [run for run in served.runs().values() if run.dataset.id == dataset.id]
    reports = served.reports()
    with st.container(border=True):
        left, right = st.columns([2, 3], gap="medium")
        cover, run = served.cover(dataset)
        left.html(
            f'<img src="{picture_url(cover, 720, run)}" alt="A frame of this dataset" '
            'style="width:100%;max-height:320px;object-fit:contain;border-radius:6px">'
        )
        with right:
            badge = " :violet-badge[:material/science: synthetic]" * dataset.synthetic
            st.subheader(plain(dataset.name) + badge, anchor=False)
            link("datasets", plain(contents(dataset)), dataset=dataset.name)
            for shown in reversed(runs[-_NEWEST_RUNS:]):
                said = reports[shown.id].summary if shown.id in reports else "Not evaluated yet."
                link("evaluate", f"**{plain(shown.name)}** · {plain(said)}", run=shown.name)
            st.caption("Next")
            _next_step(dataset, runs[-1].name if runs else None)


def _next_step(dataset: Dataset, run: str | None) -> None:
    counts = served.counts(dataset)
    if not get_channel(dataset.channel).models or all(count.label is None for count in counts):
        link("label", "Label its frames", dataset=dataset.name)
    elif not any(count.label == OK and count.split != TEST for count in counts):
        link(
            "datasets", "Import footage of normal work, as Ok", dataset=dataset.name, view="Import"
        )
    elif run is None:
        link("train", "Train a monitor on its Ok frames", dataset=dataset.name)
    elif not any(count.label not in (OK, None) and count.split == TEST for count in counts):
        link("evaluate", "Record a walk test: the miss rate is still unknown", run=run)
    else:
        link("inspect", "See the verdicts and heatmaps, frame by frame", run=run)
