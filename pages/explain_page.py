"""Where in a frame a run's verdict comes from, and whether that is the right place."""

import streamlit as st

from cellwarden_app import served
from cellwarden_app.in_hand import run_page, views
from cellwarden_app.widgets.explanation_checks import checks_view, region_view
from cellwarden_app.widgets.explanations import maps_view
from cellwarden_app.widgets.inspector import pick_frame

run = run_page("Explain", ("cell",))
top = st.container()
view = views(["Maps", "Mark a region", "How often it is right"])
if view == "How often it is right":
    checks_view(run, top)
else:
    frames, at = pick_frame(served.datasets()[run.dataset.name], run)
    (maps_view if view == "Maps" else region_view)(run, frames[at], top)
