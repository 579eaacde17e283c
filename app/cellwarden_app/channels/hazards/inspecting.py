"""The Inspect page: estimates for a typed description, a sheet, or the unrated hazards."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.hazards.estimate import Estimate
from cellwarden.hazards.hazard import MAX_CHARACTERS, Hazard
from cellwarden.hazards.scoring import estimate_hazards, estimate_rows
from cellwarden.hazards.writing import as_workbook
from cellwarden.prose import counted
from cellwarden.scoring import score
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.hazards import listing
from cellwarden_app.channels.hazards.estimate import show_estimate
from cellwarden_app.channels.hazards.importing import column_input, first_sheets
from cellwarden_app.widgets.actions import download
from cellwarden_app.widgets.files import pick_files, remembered
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import answer, plain

_UNRATED_AT_ONCE = 200


def _say(top: DeltaGenerator, run: Run, sentence: str) -> None:
    with top:
        answer(sentence, run.dataset)


def typed_view(run: Run, top: DeltaGenerator) -> None:
    register = listing.hazards(served.datasets()[run.dataset.name])
    there = register.get(st.query_params.get("hazard", ""))
    with st.form("description", border=False):
        text = st.text_area(
            "Describe the hazard",
            there.text if there else "",
            max_chars=MAX_CHARACTERS,
            placeholder="The phase, the task, the machine's state, the person, and the harm.",
        )
        st.form_submit_button("Estimate", type="primary")
    if not text.strip():
        _say(top, run, "Describe a hazard, to see how like ones were rated.")
        return
    hazard = there if there and there.text == text else Hazard(description=text)
    [estimate] = estimate_hazards(served.viewer(run.name).monitor, [hazard])
    _say(top, run, estimate.summary)
    show_estimate(run, hazard, estimate)


def sheet_view(run: Run, top: DeltaGenerator) -> None:
    left, right = st.columns([3, 1])
    with left:
        brought = pick_files("a CSV or Excel file, with a description in each row", several=False)
    if not brought:
        _say(top, run, "Bring a sheet, to get an estimate for each row. Nothing is imported.")
        return
    with right:
        columns = column_input(first_sheets(brought)[0], "description", brought.key)

    def estimate() -> list[Any]:
        workspace, monitor = served.workspace(), served.viewer(run.name).monitor
        with brought.on_disk() as (paths, _), progress_bar() as progress:
            return list(score(workspace, monitor, paths, columns=columns, progress=progress))

    key = f"{run.id} {brought.key} {columns}"
    rows = remembered("sheet scored", key, estimate)
    _many(run, top, [row.hazard for row in rows], [row.estimate for row in rows], key)


def unrated_view(run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
    unrated = [h for h in listing.hazards(dataset).values() if not h.risk_index]
    if not unrated:
        _say(top, run, "Every hazard in the register has a rating.")
        return
    if len(unrated) > _UNRATED_AT_ONCE:
        st.caption(f"The first {_UNRATED_AT_ONCE} of {len(unrated):,}.")
    key, some = f"{run.id} {dataset.version}", unrated[:_UNRATED_AT_ONCE]
    monitor = served.viewer(run.name).monitor
    _many(run, top, some, remembered("unrated", key, lambda: estimate_hazards(monitor, some)), key)


def _many(
    run: Run,
    top: DeltaGenerator,
    hazards: Sequence[Hazard],
    estimates: Sequence[Estimate],
    key: str,
) -> None:
    referred = sum(estimate.needs_assessor for estimate in estimates)
    _say(
        top, run, f"{counted(len(estimates), 'estimate')}; an assessor is needed for {referred:,}."
    )
    header, *rows = table = estimate_rows(estimates)
    at = listing.pick_row([dict(zip(map(str, header), row, strict=True)) for row in rows], key)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click a row to see its grounds, and to accept or override it.", width="stretch")
        download("Excel", lambda: as_workbook({"Estimates": table}), "estimates.xlsx")
    if at is not None:
        st.subheader(plain(estimates[at].summary), anchor=False)
        show_estimate(run, hazards[at], estimates[at])
