"""The form that exports a dataset."""

from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.formats.contents import safe_name
from cellwarden.picking import evenly
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden_annotations.classes import by_boxes
from cellwarden_annotations.exporting import WITH_BOXES_ONLY, export
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.actions import download
from cellwarden_app.widgets.errands import attempt, outcome
from cellwarden_app.widgets.files import may_name_paths, whereabouts
from cellwarden_app.widgets.held import boxes_of

_FORMATS = {
    "folders": ("Class folders", "A folder for each split and label, for classifiers"),
    "csv": ("CSV", "One table of labels, boxes, points and times, for spreadsheets"),
    "yolo": ("YOLO", "A text file of boxes for each frame, with data.yaml"),
    "coco": ("COCO", "A JSON file of boxes for each split"),
    "voc": ("Pascal VOC", "An XML file of boxes for each frame, in whole pixels"),
}
# The server holds a download in its memory.
_LARGEST_DOWNLOAD = 2**30
_WEIGHED = 200


@lru_cache(8)
def _bytes(dataset: Dataset) -> float:
    """Of its frames, estimated from a few."""
    media, items = served.workspace().media, list(served.items(dataset).values())
    sizes = [media.path(item.sha256).stat().st_size for item in evenly(items, _WEIGHED)]
    return sum(sizes) * len(items) / (len(sizes) or 1)


def holdings(dataset: Dataset) -> str:
    counts, drawn = served.counts(dataset), boxes_of(dataset)
    boxes = sum(map(len, drawn.values()))
    frames = sum(count.frames for count in counts)
    labelled = len(drawn) if by_boxes(dataset) else sum(c.frames for c in counts if c.label)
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
        out = _folder(name)
        with st.container(horizontal=True):
            asked = out and st.button("Export", type="primary", icon=":material/drive_file_move:")
            size = _bytes(dataset)
            download(
                "Download as zip",
                partial(_zipped, dataset, format_),
                f"{name}.zip",
                help="Over 1 GB, export to a folder." if size > _LARGEST_DOWNLOAD else None,
                disabled=size > _LARGEST_DOWNLOAD,
            )
        if format_ in WITH_BOXES_ONLY and not any(boxes_of(dataset).values()):
            st.warning(
                "This format is for boxes, and none are drawn yet. Class folders and CSV show "
                "other tools the frames' labels.",
                icon=":material/warning:",
            )
        key = f"export {dataset.id}"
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


def _folder(name: str) -> str:
    if not may_name_paths():
        return ""
    allowed = served.access().folders if served.needs_sign_in() else ()
    usual = Path(allowed[0] if allowed else served.workspace().folder.parent) / name
    hint = "A new or an empty folder. Nothing is ever written over."
    return st.text_input(f"Folder {whereabouts()}", str(usual), help=hint).strip()


def _zipped(dataset: Dataset, format_: str) -> bytes:
    with served.workspace().scratch() as scratch:
        done = export(served.workspace(), dataset.name, format_, scratch / "export.zip")
        # The estimate leaves out the videos that frames were taken from.
        if Path(done.path).stat().st_size > 2 * _LARGEST_DOWNLOAD:
            raise InputError("This is too large for a download. Export to a folder.")
        return Path(done.path).read_bytes()
