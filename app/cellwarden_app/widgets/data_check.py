"""The parts of a data check, each leading to its frames."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from cellwarden.analysis.checking import DataCheck, stored_check
from cellwarden.evaluation.findings import Finding
from cellwarden.items import KO, OK, Item
from cellwarden.prose import counted, label_name
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.derived import derived_stamp
from cellwarden_annotations.labelling import relabel
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.actions import done
from cellwarden_app.widgets.frame_map import COLOURINGS, frame_map
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.words import place_of, plain

_PIXELS = "Pixels (no training)"
# A list longer than this is no way to pick frames; the lasso is.
_MOST_LISTED = 300


def pick_source(dataset: Dataset) -> str | None:
    """The run whose latents are mapped, if any. It stands in the URL."""
    names = [run.name for run in served.runs_of(dataset)]
    key, wanted = f"map of {dataset.id}", st.query_params.get("latents")
    st.session_state[key] = wanted if wanted in names else ""

    def changed() -> None:
        st.query_params["latents"] = st.session_state[key]

    chosen = st.selectbox(
        "Frames as seen by",
        ["", *names],
        format_func=lambda name: name or _PIXELS,
        key=key,
        on_change=changed,
        width=260,
    )
    return chosen or None


def current_check(dataset: Dataset, run: str | None) -> DataCheck | None:
    return _stored(dataset, run, derived_stamp(served.workspace()))


@lru_cache(2)
def _stored(dataset: Dataset, run: str | None, _stamp: object) -> DataCheck | None:
    frames = list(served.items(dataset).values())
    return stored_check(served.workspace(), dataset, served.runs().get(run or ""), frames)


def concerns(check: DataCheck) -> None:
    """What is wrong or cannot be told. The page's sentence has said what is sound."""
    for finding in check.findings.values():
        if finding.sound is None:
            st.caption(f":material/help: {plain(finding.sentence)}")
        elif not finding.sound:
            st.markdown(f":orange[:material/warning:] {plain(finding.sentence)}")


def map_view(check: DataCheck) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Colour by", width="content")
        colouring = st.radio(
            "Colour by", COLOURINGS, horizontal=True, label_visibility="collapsed", width="stretch"
        )
        st.caption("Hover to see a frame. Draw around frames to open them.", width="content")
    key = f"map {check.dataset.id} {check.run and check.run.id} {len(check.frames)}"
    if chosen := frame_map(check, colouring, key):
        st.subheader(f"{counted(len(chosen), 'frame')} chosen", anchor=False)
        _open(check, chosen, "chosen")
        return
    expected = (
        "A run that has learned its task sets the unsafe frames apart from the Ok ones."
        if check.run
        else "Labels and splits should mingle: an island of one label may differ in more than its "
        "intruder, such as in light or the robot's pose, and a model may learn that instead."
    )
    st.caption(
        f"Each point is a frame, and like frames lie together (PaCMAP). {expected} Ctrl with the "
        "wheel zooms, Shift with a drag moves, and a click on the legend hides a group."
    )


def resemblance_view(check: DataCheck) -> None:
    if _has_frames(check.resemblance):
        st.caption("Normal test frames with nothing like them outside the test, most unlike first.")
        gallery(check.dataset, check.resemblance.frames, "unlike train")


def copies_view(check: DataCheck) -> None:
    if _has_frames(check.copies):
        st.caption("Two by two: a frame, then its near copy in another split. Nearest first.")
        link("datasets", "Move a recording to one split", dataset=check.dataset.name, view="Splits")
        gallery(check.dataset, check.copies.frames, "copies")


def labels_view(check: DataCheck) -> None:
    if not _has_frames(check.labels):
        return
    st.caption("These are hints, not verdicts: look at each frame before you change its label.")
    for title, ok in (
        ("Labelled Ok, but look unsafe", True),
        ("Labelled unsafe, but look Ok", False),
    ):
        if frames := [frame for frame in check.labels.frames if (frame.label == OK) == ok]:
            st.subheader(f"{title}: {len(frames):,}", anchor=False)
            _open(check, frames, title)


def _has_frames(finding: Finding) -> bool:
    if finding.sound or not finding.frames:
        st.markdown(plain(finding.sentence))
    return bool(finding.frames)


def _open(check: DataCheck, frames: Sequence[Item], key: str) -> None:
    run = check.run.name if check.run else None
    if served.may("label") and not get_channel(check.dataset.channel).labelled_by_boxes:
        _relabel_form(check.dataset, frames, run, key)
    gallery(check.dataset, frames, key, run=run, per_page=10)


def _relabel_form(dataset: Dataset, frames: Sequence[Item], run: str | None, key: str) -> None:
    labels = dict.fromkeys([OK, KO, *(c.label for c in served.counts(dataset) if c.label)])
    listed = {frame.id: place_of(frame) for frame in frames[:_MOST_LISTED]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        some = st.multiselect(
            "Frames",
            list(listed),
            format_func=listed.__getitem__,
            placeholder=f"All {len(frames):,}",
            key=f"{key} frames {hash(tuple(listed))}",
        )
        label = st.selectbox(
            "New label",
            list(labels),
            None,
            label_name,
            key=f"{key} label",
            placeholder="Choose or type",
            accept_new_options=True,
            width=220,
        )
        ids = some or [frame.id for frame in frames]
        told = f"Relabel {counted(len(ids), 'frame')}"
        if st.button(told, key=f"{key} relabel", type="primary", disabled=not label) and label:
            done(relabel(served.workspace(), dataset.name, ids, label, seen_run=run).summary)
    if run:
        st.caption("A test frame that is relabelled in sight of a run is flagged for review.")
