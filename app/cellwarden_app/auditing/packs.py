"""Making an evidence pack, and checking one."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

import cellwarden
from cellwarden.evidence.assurance import Assurance
from cellwarden.evidence.pack.run_files import Pictures
from cellwarden.media.uploads import without_folder
from cellwarden_app import served
from cellwarden_app.widgets.actions import download
from cellwarden_app.widgets.files import Brought
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import plain

_PICTURES: dict[Pictures, str] = {
    "whole": "As they are",
    "blurred": "Blurred, so that no face shows",
    "none": "Left out",
}


def pack_view(found: Assurance) -> None:
    left, right = st.columns(2, gap="large", border=True)
    with left:
        st.subheader("Make a pack", anchor=False)
        st.caption("One signed zip: the report, a PDF to file, cards, scores, frames and the log.")
        if served.may("evidence"):
            _make(found)
        else:
            st.caption("An engineer or an auditor can make one.")
    with right:
        st.subheader("Check a pack", anchor=False)
        _check()


def _make(found: Assurance) -> None:
    site = [run.name for run in served.runs().values() if run.dataset.site == found.dataset.site]
    runs = st.multiselect("Runs", site, found.run.name)
    pictures = st.radio("Pictures", list(_PICTURES), format_func=_PICTURES.__getitem__)
    if st.button("Make the pack", type="primary", disabled=not runs):
        workspace = served.workspace()
        with progress_bar() as progress, workspace.scratch() as scratch:
            out = scratch / "evidence.zip"
            packed = cellwarden.write_pack(
                workspace, runs, out, pictures=pictures, progress=progress
            )
            data = Path(packed.path).read_bytes()
        st.success(plain(replace(packed, path=out.name).summary))
        download("Download", data, out.name)


def _check() -> None:
    upload = st.file_uploader("A pack", "zip")
    key = st.text_input("The fingerprint that its key must have", placeholder="Any").strip()
    if not upload:
        return
    with Brought([upload]).on_disk() as (paths, scratch):
        checked = cellwarden.verify_pack(paths[0], key or None)
    if checked.faults:
        st.error("This pack does not verify.", icon=":material/gpp_bad:")
        st.text(without_folder("\n".join(checked.faults[:200]), scratch))
    else:
        st.success(
            "The pack is whole, and its figures follow from its scores. It is signed by the key "
            f"`{checked.fingerprint}`.",
            icon=":material/verified:",
        )
