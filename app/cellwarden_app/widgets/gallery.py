"""Frames as a grid of pictures, each of which opens in Inspect."""

import math
from collections.abc import Mapping, Sequence
from urllib.parse import urlencode

import streamlit as st

from cellwarden.items import Item
from cellwarden.prose import counted, label_name
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset
from cellwarden_app.navigation import go_to
from cellwarden_app.routes import picture_url
from cellwarden_app.widgets.assets import component
from cellwarden_app.widgets.words import place_of


@st.fragment
def gallery(
    dataset: Dataset,
    frames: Sequence[Item],
    key: str,
    *,
    run: str | None = None,
    scores: Mapping[int, float] | None = None,
    per_page: int = 20,
) -> None:
    """With `run`, the pictures carry its heatmaps."""
    grid, pages = st.container(), math.ceil(len(frames) / per_page)
    page = 1
    if pages > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            page = st.pagination(pages, key=f"{key} page of {pages}")
            st.caption(counted(len(frames), "frame"), width="content")
    query = {"dataset": dataset.name} | ({"run": run} if run else {})
    by_boxes = get_channel(dataset.channel).labelled_by_boxes
    tiles = [
        {
            "id": frame.id,
            "picture": picture_url(frame.sha256, run=run),
            "shape": f"{frame.width} / {frame.height}",
            "href": f"/inspect?{urlencode(query | {'frame': frame.id})}",
            "title": "" if by_boxes else label_name(frame.label, dataset.channel),
            "aside": f"{scores[frame.id]:.3g}" if scores else frame.split,
            "place": place_of(frame),
        }
        for frame in frames[(page - 1) * per_page : page * per_page]
    ]
    with grid:
        opened = component("gallery")(data=tiles, key=key, on_opened_change=lambda: None).opened
    if opened is not None:
        go_to("inspect", **query, frame=opened)
