"""The form that brings footage in."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.importing.files import BOXED_FPS, DEFAULT_FPS
from cellwarden.importing.greying import RawOptions
from cellwarden.items import KO, OK, SPLITS, TEST, TRAIN, VAL, clean_name
from cellwarden.jobs.records import new_job
from cellwarden.jobs.running import keep_upload, start_job
from cellwarden.registry import CHANNELS
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.in_hand import await_
from cellwarden_app.widgets.files import Brought, pick_files
from cellwarden_app.widgets.jobs import step
from cellwarden_app.widgets.settings_form import settings_inputs

_FOLDERS, _OBJECT = "As its folders or label files say, else not labelled", "An object"
_SHOWS = {
    _FOLDERS: None,
    "Normal work only (Ok)": OK,
    "A person in the cell (Ko)": KO,
    _OBJECT: None,
}


def pick_channel(dataset: Dataset | None) -> tuple[str, str]:
    """The channel to import into, and the dataset name to offer."""
    names, wanted = list(CHANNELS), st.query_params.get("channel") or (dataset and dataset.channel)
    channel = st.radio(
        "Channel",
        names,
        names.index(wanted) if wanted in names else 0,
        format_func=str.capitalize,
        captions=[channel.question for channel in CHANNELS.values()],
        horizontal=True,
        label_visibility="collapsed",
    )
    if dataset and dataset.channel == channel:
        return channel, dataset.name
    return channel, "" if channel in served.datasets() else channel


def dataset_name(offered: str) -> str:
    return st.text_input("Dataset name", offered, help="A new name makes a new dataset.")


def pick_split(
    wanted: str | None, unit: str, splits: Sequence[str] = (TRAIN, VAL, TEST)
) -> str | None:
    """None leaves it to the folders, or else to a split by `unit`."""
    at = splits.index(wanted) if wanted in splits else None
    return st.selectbox("Split", splits, at, placeholder=f"As the folders say, else by {unit}")


def import_form_key() -> str:
    """A new one after each import, which empties the form."""
    return f"import {st.session_state.get('imports', 0)}"


def footage_form(channel: str, dataset: str, split: str | None) -> None:
    with st.form(import_form_key(), border=False):
        left, right = st.columns(2, gap="large")
        with left:
            brought = pick_files(
                "pictures, videos, label files or zips",
                "Folders may be laid out as [SPLIT/]LABEL/…, such as train/ok and test/ko, "
                "or hold labels as YOLO, COCO, VOC, CSV or Label Studio's JSON.",
            )
            name = dataset_name(dataset)
        shows, kind = _FOLDERS, ""
        if CHANNELS[channel].labelled_by_boxes:
            right.caption(
                "Boxes come from YOLO, COCO, VOC, CSV or Label Studio files beside the pictures. "
                "Frames that have none can be labelled here afterwards."
            )
        else:
            shows = right.radio("The footage shows", list(_SHOWS))
            kind = right.text_input("Object type", placeholder="For an object: drill, box, …")
        with right:
            split = pick_split(split, "recording", SPLITS)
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
        raise InputError("Name the type of object.")
    start_import(
        channel,
        name,
        brought,
        label=kind if shows == _OBJECT else _SHOWS[shows],
        split=split,
        fps=fps,
        stills_fps=stills_fps,
        classes=classes.split(",") if classes else [],
        skip_missing=skip_missing,
        options=options,
    )


def start_import(channel: str, name: str, brought: Brought, **arguments: Any) -> None:
    """`arguments` are those of `import_files`."""
    if not brought:
        raise InputError("Bring a file first.")
    name, workspace = clean_name(name, "dataset"), served.workspace()
    paths = [str(served.server_path(brought.path))] if brought.path else []
    job = new_job(workspace, f"Import into {name}", [])
    paths += [keep_upload(workspace, job, file.name, file.getbuffer()) for file in brought.uploads]
    job.steps.append(step("import", channel=channel, paths=paths, name=name, **arguments))
    start_job(workspace, job)
    st.session_state["imports"] += 1
    await_("dataset", name)
    st.query_params.pop("view", None)
    st.rerun()
