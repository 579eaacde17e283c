"""Drawing the region mask on a frame, or bringing it as an image."""

import base64

import streamlit as st

import cellwarden
from cellwarden.items import OK
from cellwarden.masking import draw_mask
from cellwarden.media.images import shrink, to_jpeg
from cellwarden.media.overlays import with_mask
from cellwarden.media.uploads import named_as_uploaded, save_upload
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.assets import component


def mask_view(dataset: Dataset) -> None:
    workspace, mask = served.workspace(), served.mask(dataset)
    items = served.items(dataset).values()
    frame = next((item for item in items if item.label == OK), next(iter(items)))
    left, right = st.columns([3, 1], gap="medium")

    picture = with_mask(shrink(workspace.media.picture(frame.sha256), FULL), mask)
    with left:
        drawn = component("mask_editor")(
            data={
                "picture": f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(picture)).decode()}"
            },
            key=f"mask {dataset.id} {dataset.version}",
            on_saved_change=lambda: None,
        ).saved
    if drawn:
        region = draw_mask(drawn["watch"], drawn["ignore"], frame.width, frame.height)
        cellwarden.set_mask(workspace, dataset.name, region)
        st.rerun()

    with right:
        if mask is None:
            st.markdown("**No mask:** the whole picture counts.")
        else:
            st.markdown(f"**{mask.mean():.0%} of the picture counts.** The dark part does not.")
        st.caption(
            "Leave out walkways and whatever else lies beyond the fence. A person outside the mask "
            "is never seen. A saved drawing replaces the mask; trained runs keep theirs."
        )
        upload = st.file_uploader(
            "Or bring an image: white counts", key=f"mask file {dataset.version}"
        )
        if upload and st.button("Use this image", type="primary"):
            with workspace.scratch() as scratch, named_as_uploaded(scratch):
                path = save_upload(scratch, upload.name, upload.getbuffer())
                cellwarden.set_mask(workspace, dataset.name, path)
            st.rerun()
        if mask is not None and st.button("Remove the mask"):
            cellwarden.set_mask(workspace, dataset.name, None)
            st.rerun()
