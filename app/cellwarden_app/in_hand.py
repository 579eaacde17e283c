"""The dataset and run in hand. They stand in the URL, and follow the user from page to page."""

from collections.abc import Collection, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.registry import CHANNELS, get_channel
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import link, nothing_yet
from cellwarden_app.widgets.words import answer, plain


def held(key: str) -> str | None:
    return st.query_params.get(key) or st.session_state.get(f"in hand: {key}")


def hold(key: str, name: str) -> None:
    st.session_state[f"in hand: {key}"] = name
    if st.query_params.get(key) != name:
        st.query_params[key] = name


def await_(key: str, name: str) -> None:
    """Take `name` in hand once the job that makes it has done so."""
    st.session_state[f"awaited {key}"] = name


def pick(key: str, label: str, names: Sequence[str], default: str, width: int = 290) -> str:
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
    row = st.container(horizontal=True, vertical_alignment="center", key="heading")
    row.title(title, anchor=False, width="stretch")
    return row


def pick_dataset(channels: Collection[str] = CHANNELS) -> Dataset:
    datasets = {name: own for name, own in served.datasets().items() if own.channel in channels}
    # The newest, but a cell before any other: it is where most work starts.
    _explain_change(channels)
    first = min(reversed(datasets), key=lambda name: datasets[name].channel != "cell")
    return datasets[pick("dataset", "Dataset", list(datasets), first)]


def usual_run(among: Sequence[Run]) -> Run:
    """The newest of its channel's default model, or else the newest."""
    usual = [r for r in among if r.record.model == get_channel(r.dataset.channel).default_model]
    return (usual or among)[-1]


def pick_run(among: Sequence[Run]) -> Run:
    """The one in hand; else the usual one of the dataset in hand, or of a cell."""
    runs, dataset = {run.name: run for run in among}, held("dataset")
    own = [run for run in among if run.dataset.name == dataset]
    own = own or [run for run in among if run.dataset.channel == "cell"] or list(among)
    first = usual_run(own).name
    if "run" not in st.query_params and held("run") not in [run.name for run in own]:
        hold("run", first)
    run = runs[pick("run", "Run", list(runs), first)]
    hold("dataset", run.dataset.name)
    return run


def need_dataset(title: str, channels: Collection[str] = CHANNELS) -> DeltaGenerator:
    """Open a page, and return its title row. Where no dataset suits it, the page ends here."""
    row = heading(title)
    if not any(dataset.channel in channels for dataset in served.datasets().values()):
        answer(f"There is no {_kinds(channels)}data yet.")
        wanted = {"view": "Import", "channel": next(iter(channels))}
        link("datasets", "Import data", "An engineer can import data.", **wanted)
        st.stop()
    return row


def dataset_page(title: str, channels: Collection[str] = CHANNELS) -> Dataset:
    """Open a page about one dataset."""
    with need_dataset(title, channels):
        return pick_dataset(channels)


def run_page(title: str, channels: Collection[str] = CHANNELS) -> Run:
    """Open a page about one run. Where none suits it, the page ends here."""
    row = heading(title)
    runs = [run for run in served.runs().values() if run.dataset.channel in channels]
    if not runs:
        answer(f"There is no trained {_kinds(channels)}run yet.")
        nothing_yet()
        st.stop()
    _explain_change(channels)
    with row:
        return pick_run(runs)


def _explain_change(channels: Collection[str]) -> None:
    dataset = served.datasets().get(held("dataset") or "")
    if dataset and dataset.channel not in channels:
        said = f"This page is for {_kinds(channels)}data, so it does not show '{dataset.name}'."
        st.toast(plain(said), icon=":material/info:")


def _kinds(channels: Collection[str]) -> str:
    return "" if len(channels) == len(CHANNELS) else " or ".join(channels) + " "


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
