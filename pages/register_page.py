"""The risk register: hazards by machine, their ratings, and their history."""

import streamlit as st

from cellwarden_app import served
from cellwarden_app.channels.hazards.register import register_view, start_view
from cellwarden_app.in_hand import dataset_page, heading

if not any(dataset.channel == "hazards" for dataset in served.datasets().values()):
    heading("Register")
    start_view()
    st.stop()
register_view(dataset_page("Register", ["hazards"]))
