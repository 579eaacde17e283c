"""Sending frames to Label Studio and fetching annotations.

These are errands: a job's arguments are saved, and the token must not be.
"""

import os
from functools import partial

import streamlit as st

from cellwarden.items import SPLITS
from cellwarden.workspace.datasets import Dataset
from cellwarden_annotations.label_studio import fetch, send
from cellwarden_annotations.label_studio.server import URL_VARIABLE, own_token_for
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.errands import attempt, outcome


def label_studio_view(dataset: Dataset) -> None:
    left, right = st.columns(2, gap="large")
    url = left.text_input(
        "Label Studio's address",
        os.environ.get(URL_VARIABLE, "http://127.0.0.1:8080"),
        key="label studio address",
        help="To fetch from a project that you made yourself, give the address of its page. "
        "`make label-studio` starts a server on this machine.",
    )
    # The server's own token goes to its own Label Studio, and to no address that a visitor types.
    known = own_token_for(url)
    typed = right.text_input(
        "Access token",
        type="password",
        key="label studio token",
        autocomplete="off",
        placeholder="Set on this server" if known else "Account & Settings, Personal Access Token",
        help="It is kept for this visit only.",
    )
    given = (served.workspace(), dataset.name, url, None if known and not typed else typed)

    left, right = st.columns(2, gap="large", border=True)
    with left:
        st.subheader("1. Send frames", anchor=False)
        st.caption("The first time, this makes the project. No frame is sent twice.")
        runs = [
            run.name for run in served.runs().values() if run.dataset.channel == dataset.channel
        ]
        with st.container(horizontal=True):
            splits = st.multiselect("Splits", SPLITS, placeholder="All")
            run = st.selectbox(
                "Suggestions from",
                runs,
                None,
                placeholder="No run",
                disabled=not runs,
                help="Test frames go without, unless the dataset's labelling is set up otherwise.",
            )
        only = st.checkbox("Only frames that have no label yet")
        key = f"send {dataset.id}"
        if st.button("Send", type="primary", icon=":material/upload:"):
            attempt(key, partial(send, *given, run=run, splits=splits, only_unlabelled=only))
        if sent := outcome(key):
            st.link_button("Open the project", sent.url, icon=":material/open_in_new:")
    with right:
        st.subheader("2. Fetch annotations", anchor=False)
        st.caption(
            "Each is recorded once, under its author's name. Where people disagree, the frame "
            "waits for a review."
        )
        new_labels = st.checkbox("Accept labels that this dataset does not have")
        key = f"fetch {dataset.id}"
        if st.button("Fetch", type="primary", icon=":material/download:"):
            attempt(key, partial(fetch, *given, new_labels=new_labels))
        if (fetched := outcome(key)) and fetched.annotations:
            link("review", "Review them", dataset=dataset.name)
    link(
        "datasets",
        "No server at hand? Import Label Studio's JSON export",
        dataset=dataset.name,
        view="Import",
    )
