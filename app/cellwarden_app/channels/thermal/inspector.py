"""One frame with its boxes, zones, gaps and degrees."""

from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from streamlit.delta_generator import DeltaGenerator

from cellwarden.items import TEST, Box, Item
from cellwarden.media.images import Picture, shrink
from cellwarden.thermal import figures, inspecting
from cellwarden.thermal.boxes import NO_BOXES, Boxes
from cellwarden.thermal.scoring import Sighting, layout_of
from cellwarden.verdicts import Verdict
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.originals import temperatures
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.in_hand import hold
from cellwarden_app.navigation import link
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import PLOTLY, show_rows
from cellwarden_app.widgets.inspector import caption_of, frame_in_hand, pick_frame
from cellwarden_app.widgets.words import answer

Celsius = NDArray[np.floating] | None


def frames_view(
    run: Run, dataset: Dataset, boxes: Mapping[int, Sequence[Box]], top: DeltaGenerator
) -> None:
    workspace = served.workspace()
    items = served.items(dataset)
    if frame_in_hand(dataset) is None:
        busiest = max(items.values(), key=lambda i: (i.split == TEST, len(boxes.get(i.id, ()))))
        hold("frame", str(busiest.id))
    frames, at = pick_frame(dataset, run)
    frame = frames[at]
    seen = inspecting.sight(served.viewer(run.name).monitor, frames, at)
    with top:
        answer(inspecting.sentence(seen), dataset)
    picture, truth = workspace.media.picture(frame.sha256), Boxes.drawn(boxes.get(frame.id, ()))
    _show(
        run,
        picture,
        seen,
        caption_of(frame, dataset.channel),
        temperatures(workspace, dataset, frame.sha256),
        truth,
    )


def unjudged_view(dataset: Dataset, frame: Item, boxes: Sequence[Box]) -> None:
    workspace = served.workspace()
    celsius = temperatures(workspace, dataset, frame.sha256)
    picture = shrink(workspace.media.picture(frame.sha256), FULL)
    figure = figures.frame_figure(picture, (frame.width, frame.height), celsius)
    figures.add_labels(figure, Boxes.drawn(boxes))
    st.plotly_chart(figure, config=PLOTLY)
    st.caption(caption_of(frame, dataset.channel) + _degrees(celsius))


def show_new(run: Run, picture: Picture, verdict: Verdict, caption: str) -> None:
    assert isinstance(verdict, Sighting)
    _show(run, picture, verdict, caption, verdict.celsius, NO_BOXES)


def sentence_of(run: Run, verdict: Verdict) -> str:
    assert isinstance(verdict, Sighting)
    return inspecting.sentence(verdict)


def _degrees(celsius: Celsius) -> str:
    return "" if celsius is None else f"  \n{inspecting.degrees(celsius)}. Point to read a pixel."


def _show(
    run: Run, picture: Picture, seen: Sighting, caption: str, celsius: Celsius, truth: Boxes
) -> None:
    layout = layout_of(served.viewer(run.name).monitor)
    figure = figures.frame_figure(shrink(picture, FULL), seen.size, celsius)
    figures.add_labels(figure, truth)
    figures.add_sighting(figure, seen, layout)
    left, right = st.columns([5, 4])
    left.plotly_chart(figure, config=PLOTLY)
    left.caption(f"{caption} · judged in {seen.ms:.0f} ms{_degrees(celsius)}")
    with right:
        if rows := inspecting.box_rows(seen, celsius):
            show_rows(rows)
        st.caption(f"A box counts from a confidence of {run.record.rule.threshold:g}.")
        drawn = "Change the floor and zones" if layout.floor else "Mark the floor, to get metres"
        link("datasets", drawn, dataset=run.dataset.name, view="Floor and zones")
