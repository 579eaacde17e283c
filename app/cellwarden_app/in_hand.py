"""The dataset and run in hand. They stand in the URL, and follow the user from page to page."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.words import answer


def held(key: str) -> str | None:
    return st.query_params.get(key) or st.session_state.get(f"in hand: {key}")


def hold(key: str, name: str) -> None:
    st.session_state[f"in hand: {key}"] = name
    if st.query_params.get(key) != name:
        st.query_params[key] = name


def await_(key: str, name: str) -> None:
    """Take `name` in hand once the job that makes it has done so."""
    st.session_state[f"awaited {key}"] = name


def pick(key: str, label: str, names: Sequence[str], default: str, width: int = 260) -> str:
    widget = f"pick {key}"
    if st.session_state.get(f"awaited {key}") in names:
        hold(key, st.session_state.pop(f"awaited {key}"))
    st.session_state[widget] = held(key) if held(key) in names else default

    def changed() -> None:
        hold(key, st.session_state[widget])

    chosen = st.selectbox(label, names, key=widget, on_change=changed, width=width)
    hold(key, chosen)
    return chosen


def heading(title: str) -> DeltaGenerator:
    """The page's title, with room beside it for what is in hand."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.title(title, anchor=False, width="stretch")
    return row


def pick_dataset() -> Dataset:
    datasets = served.datasets()
    return datasets[pick("dataset", "Dataset", list(datasets), next(reversed(datasets)))]


def pick_run(among: Sequence[Run]) -> Run:
    """The one in hand; else the dataset's newest, of the default model if it has one."""
    runs = {run.name: run for run in among}
    own = [run.name for run in among if run.dataset.name == held("dataset")] or list(runs)
    usual = [
        n for n in own if runs[n].record.model == get_channel(runs[n].dataset.channel).default_model
    ]
    first = (usual or own)[-1]
    if "run" not in st.query_params and held("run") not in own:
        hold("run", first)
    run = runs[pick("run", "Run", list(runs), first)]
    hold("dataset", run.dataset.name)
    return run


def dataset_page(title: str) -> Dataset:
    """Open a page about one dataset. Where there is none, the page ends here."""
    row = heading(title)
    if not served.datasets():
        answer("There is no footage yet.")
        link("datasets", "Import footage of the cell at normal work")
        st.stop()
    with row:
        return pick_dataset()


def run_page(title: str) -> Run:
    """Open a page about one run. Where there is none, the page ends here."""
    row = heading(title)
    if not served.runs():
        answer("There is no trained run yet.")
        link(
            *(("train", "Train a monitor") if served.datasets() else ("datasets", "Import footage"))
        )
        st.stop()
    with row:
        return pick_run(list(served.runs().values()))


def views(names: Sequence[str]) -> str:
    """Tabs, of which only the open one is drawn. It stands in the URL."""
    key, wanted = f"view {names[0]}", st.query_params.get("view")
    st.session_state[key] = wanted if wanted in names else names[0]

    def changed() -> None:
        st.query_params["view"] = st.session_state[key]

    st.segmented_control(
        "View", names, key=key, on_change=changed, required=True, label_visibility="collapsed"
    )
    return st.session_state[key]
