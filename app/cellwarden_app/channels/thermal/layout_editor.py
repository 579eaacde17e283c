"""Drawing floor points, robots' places and zones on a frame."""

import streamlit as st

import cellwarden
from cellwarden.errors import InputError
from cellwarden.thermal import figures
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.routes import FULL, picture_url
from cellwarden_app.widgets.assets import component
from cellwarden_app.widgets.charts import PLOTLY
from cellwarden_app.widgets.words import plain


def layout_view(dataset: Dataset) -> None:
    layout = cellwarden.get_layout(served.workspace(), dataset.name)
    frame = next(iter(served.items(dataset).values()))
    if not served.may("set layout"):
        st.markdown(plain(layout.describe()))
        picture = served.workspace().media.picture(frame.sha256)
        figure = figures.frame_figure(picture, size := (frame.width, frame.height))
        figures.add_zones(figure, layout, size)
        st.plotly_chart(figure, config=PLOTLY)
        return
    left, right = st.columns([5, 2])
    with left:
        saved = component("layout_editor")(
            data={"picture": picture_url(frame.sha256, FULL), "layout": layout.model_dump()},
            key=f"layout of {dataset.id}",
            on_saved_change=lambda: None,
        ).saved
    with right:
        if saved:
            try:
                layout = cellwarden.set_layout(served.workspace(), dataset.name, dict(saved))
                st.success("Saved. Every run of this dataset judges by it from its next start.")
            except InputError as error:
                st.error(f"Not saved. {plain(error)}", icon=":material/error:")
        st.markdown(plain(layout.describe()))
        st.caption(
            "**Floor points:** four marks on the floor whose places you have measured, far apart. "
            "They give the gap between each person and each robot.\n\n"
            "**Robot places:** the floor under each fixed robot's base. A robot on a table needs "
            "one, or it is taken to stand further back.\n\n"
            "**Zones** lie on the floor. With no floor points, any part of a person's box counts."
        )
