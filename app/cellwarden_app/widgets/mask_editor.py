"""Drawing the region mask on a frame, or bringing it as an image."""

import streamlit as st

import cellwarden
from cellwarden.items import OK
from cellwarden.masking import draw_mask
from cellwarden.media.images import Mask, shrink
from cellwarden.media.overlays import with_mask
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.assets import component, inline
from cellwarden_app.widgets.charts import show_picture
from cellwarden_app.widgets.files import Brought


def mask_view(dataset: Dataset) -> None:
    workspace, mask = served.workspace(), served.mask(dataset)
    items = served.items(dataset).values()
    frame = next((item for item in items if item.label == OK), next(iter(items)))
    picture = with_mask(shrink(workspace.media.picture(frame.sha256), FULL), mask)
    if not served.may("set mask"):
        st.markdown(_extent(mask))
        show_picture(picture)
        return
    left, right = st.columns([3, 1], gap="medium")
    with left:
        drawn = component("mask_editor")(
            data={"picture": inline(picture, FULL)},
            key=f"mask {dataset.id} {dataset.version}",
            on_saved_change=lambda: None,
        ).saved
    if drawn:
        region = draw_mask(drawn["watch"], drawn["ignore"], frame.width, frame.height)
        cellwarden.set_mask(workspace, dataset.name, region)
        st.rerun()

    with right:
        st.markdown(_extent(mask))
        st.caption(
            "Leave out walkways and whatever else lies beyond the fence. A person outside the mask "
            "is never seen. A saved drawing replaces the mask; trained runs keep theirs."
        )
        upload = st.file_uploader(
            "Or bring an image: white counts", key=f"mask file {dataset.version}"
        )
        if upload and st.button("Use this image", type="primary"):
            with Brought([upload]).on_disk() as (paths, _):
                cellwarden.set_mask(workspace, dataset.name, paths[0])
            st.rerun()
        if mask is not None and st.button("Remove the mask"):
            cellwarden.set_mask(workspace, dataset.name, None)
            st.rerun()


def _extent(mask: Mask | None) -> str:
    if mask is None:
        return "**No mask:** the whole picture counts."
    return f"**{mask.mean():.0%} of the picture counts.** The dark part does not."
