"""Where the intruders are, over the cell's picture."""

from functools import lru_cache

import streamlit as st

from cellwarden.analysis.locating import Locations, locate_intruders
from cellwarden.evaluation.coverage import REACH, location_map
from cellwarden.items import KO, OK
from cellwarden.media.images import shrink
from cellwarden.media.overlays import with_mask
from cellwarden.prose import label_name, percent
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.derived import derived_stamp
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import chart
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.words import plain


@lru_cache(2)
def _located(dataset: Dataset, run: str | None, _stamps: object) -> Locations:
    frames = list(served.items(dataset).values())
    return locate_intruders(served.workspace(), dataset, frames, served.runs().get(run or ""))


def locations_view(dataset: Dataset, run: str | None) -> None:
    workspace, frames = served.workspace(), served.items(dataset)
    found = _located(dataset, run, (workspace.stamp(), derived_stamp(workspace)))
    if not found.positions:
        st.markdown(
            "No intruder has a position yet. Mark points or boxes on unsafe frames, or evaluate a "
            "run, whose heatmaps give estimates."
        )
        link("label", "Mark intruders", dataset=dataset.name)
        link("train", "Train a run", dataset=dataset.name)
        return
    labels = sorted({p.frame.label for p in found.positions}, key=lambda k: (k != KO, k or ""))
    label = st.pills(
        "Object type",
        ["", *labels],
        default="",
        required=True,
        format_func=lambda name: plain(label_name(name)) if name else "All",
        key=f"object type {dataset.id}",
    )
    own = [position for position in found.positions if label in ("", position.frame.label)]
    st.markdown(f"**{plain(found.coverage(label or None))}** {plain(found.sources)}")
    backdrop = next((frame for frame in frames.values() if frame.label == OK), own[0].frame)
    picture = with_mask(shrink(workspace.media.picture(backdrop.sha256), FULL), found.mask)
    figure = location_map(picture, own, labels, found.untested(label or None)[0])
    chosen = chart(figure, f"locations {dataset.version} {label}")
    st.caption(
        f"Hatched: further than {percent(REACH)} of the picture's height from every test intruder; "
        "walk or leave objects there for the next test. The lines enclose the densest 50 to 99% of "
        "the positions, from all splits. Hollow marks are estimates. Click or lasso marks to see "
        "their frames."
    )
    if chosen:
        gallery(dataset, [frames[item] for item in chosen], "located", run=run, per_page=10)
