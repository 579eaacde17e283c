"""The views of the Register page."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from cellwarden.hazards.consistency import findings_sentence
from cellwarden.hazards.exchange import FORMATS, register_file
from cellwarden.hazards.hazard import Hazard
from cellwarden.hazards.rating import INDICES
from cellwarden.hazards.register import CHANNEL, Change, hazard_history
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.channels.hazards import listing
from cellwarden_app.channels.hazards.form import hazard_form
from cellwarden_app.channels.hazards.importing import import_form
from cellwarden_app.in_hand import views
from cellwarden_app.navigation import link
from cellwarden_app.widgets.actions import download
from cellwarden_app.widgets.charts import show_rows
from cellwarden_app.widgets.jobs import show_jobs
from cellwarden_app.widgets.words import answer, plain

_FINDINGS_SHOWN = 40
_UNRATED = "Not rated"


def register_view(dataset: Dataset) -> None:
    answer(f"{listing.contents(dataset)} {findings_sentence(listing.findings(dataset))}", dataset)
    shown: dict[str, Callable[[Dataset], None]] = {
        "Hazards": _hazards,
        "Inconsistencies": _inconsistencies,
        "New hazard": lambda own: hazard_form(own.name, None),
        "History": lambda own: _history(hazard_history(served.workspace(), own.name), own),
    }
    if not served.may("edit register"):
        del shown["New hazard"]
    with st.container(horizontal=True, vertical_alignment="center"):
        view = views(list(shown))
        st.space("stretch")
        link("datasets", "Import a sheet", dataset=dataset.name, view="Import")
        downloads(dataset)
    shown[view](dataset)


def start_view() -> None:
    """Where there is no register yet."""
    if not served.may("edit register"):
        answer("There is no risk register yet. An engineer can start one.")
        return
    answer("There is no risk register yet. Import a sheet, or enter the first hazard.")
    show_jobs("import")
    if views(["Import a sheet", "New hazard"]) == "Import a sheet":
        import_form(CHANNEL, CHANNEL, None)
    else:
        hazard_form(st.text_input("Register name", CHANNEL, width=260), None)


def downloads(dataset: Dataset) -> None:
    for format_, name in FORMATS.items():
        made = partial(register_file, served.workspace(), dataset, format_)
        download(name, made, f"register.{format_}")


def _hazards(dataset: Dataset) -> None:
    every = listing.hazards(dataset)
    with st.container(horizontal=True):
        machines = sorted({hazard.machine for hazard in every.values()} - {""})
        machine = st.selectbox("Machine", machines, None, placeholder="All", width=240)
        index = st.selectbox("Risk index", [*INDICES, _UNRATED], None, placeholder="Any", width=150)
        words = st.text_input("Search").casefold()
    listed = [
        hazard
        for hazard in every.values()
        if machine in (None, hazard.machine)
        and index in (None, hazard.risk_index or _UNRATED)
        and words in f"{hazard.key} {hazard.text} {hazard.measures} {hazard.notes}".casefold()
    ]
    flagged = {key for finding in listing.findings(dataset) for key in finding.keys}
    rows = [{"Check": "⚠" * (hazard.key in flagged)} | listing.row_of(hazard) for hazard in listed]
    # A new key drops the selection, whose row would now be another hazard.
    table = f"register {dataset.version} {machine} {index} {words}"
    if not rows:
        st.caption("No hazard matches.")
    elif (at := listing.pick_row(rows, table)) is not None:
        st.query_params["hazard"] = listed[at].key
    if opened := every.get(st.query_params.get("hazard", "")):
        _one(dataset, opened)
    elif rows:
        st.caption("Click a hazard to open it, with its history.")


def _one(dataset: Dataset, hazard: Hazard) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(plain(hazard.key), anchor=False, width="stretch")
            if served.runs_of(dataset) and not hazard.risk_index:
                link("inspect", "Estimate its risk index", dataset=dataset.name, hazard=hazard.key)
        for finding in listing.findings(dataset):
            if hazard.key in finding.keys:
                st.warning(plain(finding.said), icon=":material/warning:")
        hazard_form(dataset.name, hazard)
        _history(hazard_history(served.workspace(), dataset.name, hazard.key))


def _history(changes: Sequence[Change], dataset: Dataset | None = None) -> None:
    """With `dataset`, a row opens its hazard."""
    rows: list[dict[str, object]] = [
        {"ID": c.key, "When (UTC)": c.time[:16].replace("T", " "), "Who": c.author}
        | {"Change": c.what, "Reason": c.reason}
        for c in reversed(changes)
    ]
    if dataset:
        listing.linked_rows(dataset, rows, f"history {dataset.version}")
    else:
        show_rows(rows, column_config={"ID": None})


def _inconsistencies(dataset: Dataset) -> None:
    every, found = listing.hazards(dataset), listing.findings(dataset)
    if not found:
        st.caption("Every index fits its S, F, O and A, and like hazards have like ratings.")
    for finding in found[:_FINDINGS_SHOWN]:
        with st.container(border=True):
            st.markdown(f":material/warning: **{plain(finding.said)}**")
            for column, key in zip(st.columns(len(finding.keys)), finding.keys, strict=True):
                with column:
                    st.text(every[key].text)
                    where = plain(" · ".join(filter(None, [key, every[key].machine])))
                    link("register", f"Open {where}", dataset=dataset.name, hazard=key)
    if len(found) > _FINDINGS_SHOWN:
        st.caption(f"The first {_FINDINGS_SHOWN} of {len(found):,}. The others follow as you go.")
