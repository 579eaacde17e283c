"""The form that exports a dataset, and how the page reports on its work."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.formats.contents import safe_name
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset, provenance
from cellwarden.workspace.labels import list_boxes
from cellwarden_annotations.classes import by_boxes
from cellwarden_annotations.exporting import WITH_BOXES_ONLY, export
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import plain

_FORMATS = {
    "folders": ("Class folders", "A folder for each split and label, for classifiers"),
    "csv": ("CSV", "One table of labels, boxes, points and times, for spreadsheets"),
    "yolo": ("YOLO", "A text file of boxes for each frame, with data.yaml"),
    "coco": ("COCO", "A JSON file of boxes for each split"),
    "voc": ("Pascal VOC", "An XML file of boxes for each frame, in whole pixels"),
}
# The server holds a download in its memory.
_LARGEST_DOWNLOAD = 2**30


@lru_cache(8)
def _drawn(dataset: Dataset) -> tuple[int, int]:
    """How many frames have been drawn on or marked as empty, and how many boxes they hold."""
    boxes = list_boxes(served.workspace(), dataset)
    return len(boxes), sum(map(len, boxes.values()))


@lru_cache(8)
def _bytes(dataset: Dataset) -> int:
    workspace = served.workspace()
    videos = {came.video for came in provenance(workspace, dataset).values() if came.video}
    files = [*(item.sha256 for item in served.items(dataset).values()), *videos]
    return sum(workspace.media.path(sha256).stat().st_size for sha256 in files)


def holdings(dataset: Dataset) -> str:
    counts, (drawn, boxes) = served.counts(dataset), _drawn(dataset)
    frames = sum(count.frames for count in counts)
    labelled = drawn if by_boxes(dataset) else sum(c.frames for c in counts if c.label)
    held = f", with {boxes:,} {'box' if boxes == 1 else 'boxes'}" if boxes else ""
    return f"{labelled:,} of {counted(frames, 'frame')} are labelled{held}."


def export_view(dataset: Dataset, formats: Mapping[str, tuple[str, str]] = _FORMATS) -> None:
    """`formats` gives each one's title and use."""
    left, right = st.columns(2, gap="large")
    names = list(formats)
    format_ = left.radio(
        "Format",
        names,
        names.index("yolo") if by_boxes(dataset) else 0,
        format_func=lambda name: formats[name][0],
        captions=[use for _, use in formats.values()],
    )
    name = f"{safe_name(dataset.name)}-{format_}"
    with right:
        out = st.text_input(
            "Folder on this machine",
            str(served.workspace().folder.parent / name),
            help="A new or an empty folder. Nothing is ever written over.",
        ).strip()
        with st.container(horizontal=True):
            asked = st.button("Export", type="primary", icon=":material/drive_file_move:")
            size = _bytes(dataset)
            st.download_button(
                f"Download as zip ({max(1, round(size / 2**20)):,} MB)",
                partial(_zipped, dataset, format_),
                f"{name}.zip",
                "application/zip",
                help="Over 1 GB, export to a folder." if size > _LARGEST_DOWNLOAD else None,
                on_click="ignore",
                icon=":material/download:",
                disabled=size > _LARGEST_DOWNLOAD,
            )
        if format_ in WITH_BOXES_ONLY and not _drawn(dataset)[1]:
            st.warning(
                "This format is for boxes, and none are drawn yet. Class folders and CSV show "
                "other tools the frames' labels.",
                icon=":material/warning:",
            )
        key = f"export {dataset.id} {format_}"
        if asked:
            attempt(
                key,
                partial(export, served.workspace(), dataset.name, format_, served.server_path(out)),
            )
        outcome(key)
        if formats is not _FORMATS:
            return
        st.caption(
            "An export holds the original files. In any format, it imports into another "
            "workspace with the same labels, boxes, splits, times and mask."
        )
        link("datasets", "Import labels from another tool", dataset=dataset.name, view="Import")


def _zipped(dataset: Dataset, format_: str) -> bytes:
    with served.workspace().scratch() as scratch:
        done = export(served.workspace(), dataset.name, format_, scratch / "export.zip")
        return Path(done.path).read_bytes()


def attempt(key: str, work: Callable[..., Any]) -> None:
    """Run `work` with a progress bar, and draw the page anew with its result kept under `key`."""
    with progress_bar() as progress:
        try:
            st.session_state[key] = work(progress=progress)
        except InputError as error:
            st.session_state[key] = error
    st.rerun()


def outcome(key: str) -> Any | None:
    """Show how the last attempt ended. Returns its result, if it has one."""
    result = st.session_state.get(key)
    if isinstance(result, InputError):
        st.error(plain(result), icon=":material/error:")
        return None
    if result:
        st.success(plain(result.summary), icon=":material/check_circle:")
    return result
