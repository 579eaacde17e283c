"""Views of one dataset: its frames and its splits."""

from collections import Counter
from functools import lru_cache

import streamlit as st

import cellwarden
from cellwarden.evaluation.figures import split_sizes
from cellwarden.evaluation.splits import Leak, find_leaks
from cellwarden.items import GAP, OK, SPLITS, Item
from cellwarden.prose import counted, label_name
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.widgets.cards import leaks_warning
from cellwarden_app.widgets.charts import chart, table
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.held import boxes_of


def contents(dataset: Dataset) -> str:
    counts, labels = served.counts(dataset), Counter[str | None]()
    for count in counts:
        labels[count.label] += count.frames
    recordings = counted(len({count.recording for count in counts}), "recording")
    ok, unlabelled = labels[OK], labels[None]
    kinds = {"Ok": ok, "unsafe": labels.total() - ok - unlabelled, "not labelled": unlabelled}
    if get_channel(dataset.channel).labelled_by_boxes:
        drawn = len(boxes_of(dataset))
        kinds = {"labelled with boxes": drawn, "not labelled": labels.total() - drawn}
    listed = ", ".join(f"{frames:,} {kind}" for kind, frames in kinds.items() if frames)
    return f"{counted(labels.total(), 'frame')} in {recordings}: {listed}."


def frames_view(dataset: Dataset) -> None:
    counts = served.counts(dataset)
    with st.container(horizontal=True):
        labels = st.multiselect(
            "Label",
            list(dict.fromkeys(c.label for c in counts)),
            format_func=lambda label: label_name(label, dataset.channel),
            placeholder="All",
        )
        splits = st.multiselect("Split", [*SPLITS, GAP], placeholder="All")
        recordings = st.multiselect(
            "Recording", list(dict.fromkeys(c.recording for c in counts)), placeholder="All"
        )
    frames = [
        item
        for item in served.items(dataset).values()
        if (not labels or item.label in labels)
        and (not splits or item.split in splits)
        and (not recordings or item.recording in recordings)
    ]
    if frames:
        gallery(dataset, frames, "frames")
    else:
        st.caption("No frame fits all of these.")


@lru_cache(4)
def _leaks(dataset: Dataset) -> list[Leak]:
    return find_leaks(list(served.items(dataset).values()))


def splits_view(dataset: Dataset) -> None:
    counts, sizes = served.counts(dataset), Counter[tuple[str | None, str | None]]()
    recordings: dict[str, Counter[str | None]] = {}
    for count in counts:
        sizes[count.split, count.label] += count.frames
        recordings.setdefault(count.recording, Counter())[count.split] += count.frames
    st.caption(
        "Neighbouring frames are near copies, so a recording stays in one split. "
        + "Where there are too few, each is cut in time, and the frames in the gaps are not used. "
        * (get_channel(dataset.channel).unit == "frame")
        + "Click a bar or a recording to see its frames."
    )
    bars = {
        list(sizes)[at]
        for at in chart(split_sizes(sizes, dataset.channel), f"splits {dataset.version}")
    }
    leaks_warning(_leaks(dataset))
    rows = [
        {"Recording": name} | {s: own[s] for s in (*SPLITS, GAP)}
        for name, own in recordings.items()
    ]
    row = table(rows, "recordings")
    recording = None if row is None else list(recordings)[row]
    if bars or recording:
        items: list[Item] = list(served.items(dataset).values())
        opened = [i for i in items if (i.split, i.label) in bars or i.recording == recording]
        gallery(dataset, opened, "split frames", per_page=10)
    if not served.may("split"):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        moved = st.selectbox("Move the recording", list(recordings), row or 0)
        split = st.selectbox("To", SPLITS, width=180)
        if st.button("Move"):
            cellwarden.move_recording(served.workspace(), dataset.name, moved, split)
            st.rerun()
        if st.button("Split again", help="By today's labels. Splits that you chose are kept."):
            if cellwarden.split_again(served.workspace(), dataset.name):
                st.rerun()
            st.toast("No frame had to move.")
