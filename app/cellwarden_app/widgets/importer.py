"""The form that brings footage in."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cellwarden.errors import InputError
from cellwarden.importing.files import BOXED_FPS, DEFAULT_FPS
from cellwarden.importing.greying import RawOptions
from cellwarden.items import KO, OK, SPLITS, clean_name
from cellwarden.jobs.records import new_job
from cellwarden.jobs.running import keep_upload, start_job
from cellwarden.registry import CHANNELS
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.in_hand import await_
from cellwarden_app.widgets.jobs import step
from cellwarden_app.widgets.settings_form import settings_inputs

_FOLDERS, _OBJECT = "As its folders or label files say, else not labelled", "An object"
_SHOWS = {
    _FOLDERS: None,
    "Normal work only (Ok)": OK,
    "A person in the cell (Ko)": KO,
    _OBJECT: None,
}
_AUTOMATIC = "As its folders say, else by recording"


def pick_channel(dataset: Dataset | None) -> tuple[str, str]:
    """The channel to import into, and the dataset name to offer."""
    names = list(CHANNELS)
    channel = st.radio(
        "Channel",
        names,
        names.index(dataset.channel) if dataset else 0,
        format_func=str.capitalize,
        captions=[channel.question for channel in CHANNELS.values()],
        horizontal=True,
        label_visibility="collapsed",
    )
    if dataset and dataset.channel == channel:
        return channel, dataset.name
    return channel, "" if channel in served.datasets() else channel


def pick_files(kinds: str, layout: str) -> tuple[list[UploadedFile], str]:
    """Uploads, and a path on the server. `layout` says how a folder may be laid out."""
    # A new key empties the uploader, and frees the uploads that it holds in memory.
    key = f"uploads {st.session_state.setdefault('imports', 0)}"
    uploads = st.file_uploader(f"Upload {kinds}", accept_multiple_files=True, key=key)
    path = st.text_input(
        "Or a file or folder on this machine",
        placeholder="/data/cell-3",
        help=layout,
        key=f"path of {key}",
    )
    return uploads, path.strip()


def footage_form(channel: str, dataset: str, split: str | None) -> None:
    with st.form(f"import {st.session_state.get('imports', 0)}", border=False):
        left, right = st.columns(2, gap="large")
        with left:
            uploads, path = pick_files(
                "pictures, videos, label files or zips",
                "Folders may be laid out as [SPLIT/]LABEL/…, such as train/ok and test/ko, "
                "or hold labels as YOLO, COCO, VOC, CSV or Label Studio's JSON.",
            )
        name = left.text_input("Dataset name", dataset, help="A new name makes a new dataset.")
        shows, kind = _FOLDERS, ""
        if CHANNELS[channel].labelled_by_boxes:
            right.caption(
                "Boxes come from YOLO, COCO, VOC, CSV or Label Studio files beside the pictures. "
                "Frames that have none can be labelled here afterwards."
            )
        else:
            shows = right.radio("The footage shows", list(_SHOWS))
            kind = right.text_input("Object type", placeholder="For an object: drill, box, …")
        splits = [_AUTOMATIC, *SPLITS]
        chosen = right.selectbox("Split", splits, splits.index(split) if split in splits else 0)
        boxed = CHANNELS[channel].labelled_by_boxes
        with right.container(horizontal=True):
            usual = BOXED_FPS if boxed else DEFAULT_FPS
            fps = st.number_input(
                "Video frames a second", 0.01, 1000.0, usual, 1.0, "%g", width=150
            )
            stills_fps = st.number_input(
                "Stills a second",
                0.001,
                1000.0,
                None,
                1.0,
                "%g",
                help="The rate at which the numbers in the file names count. It gives stills "
                "times, and so false stops per hour.",
                placeholder="Unknown",
                width=150,
            )
        with right.expander("Label files"):
            classes = st.text_input(
                "YOLO classes",
                placeholder="person, robot",
                help="In the order of their ids. Needed only where no file names them.",
            ).strip()
            skip_missing = st.checkbox("Skip labels whose pictures are missing")
        options = {}
        if boxed:
            with right.expander("Raw values"):
                st.caption("For 16-bit and FLIR files. The first import fixes them for good.")
                options = settings_inputs(RawOptions, "raw", RawOptions.model_fields)
        if not st.form_submit_button("Import", type="primary", icon=":material/upload:"):
            return
    if shows == _OBJECT and not kind.strip():
        st.error("Name the type of object.", icon=":material/error:")
        return
    start_import(
        channel,
        name,
        uploads,
        path,
        label=kind if shows == _OBJECT else _SHOWS[shows],
        split=None if chosen == _AUTOMATIC else chosen,
        fps=fps,
        stills_fps=stills_fps,
        classes=classes.split(",") if classes else [],
        skip_missing=skip_missing,
        options=options,
    )


def start_import(
    channel: str, name: str, uploads: Sequence[UploadedFile], path: str, **arguments: Any
) -> None:
    """`arguments` are those of `import_files`."""
    if not uploads and not path:
        raise InputError("Upload a file, or give a path.")
    name, workspace = clean_name(name, "dataset"), served.workspace()
    paths = [str(served.server_path(path))] if path else []
    job = new_job(workspace, f"Import into {name}", [])
    paths += [keep_upload(workspace, job, upload.name, upload.getbuffer()) for upload in uploads]
    job.steps.append(step("import", channel=channel, paths=paths, name=name, **arguments))
    start_job(workspace, job)
    st.session_state["imports"] += 1
    await_("dataset", name)
    st.rerun()
