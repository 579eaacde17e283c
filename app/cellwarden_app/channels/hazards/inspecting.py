"""The Inspect page: estimates for a typed description, a sheet, or the unrated hazards."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.hazards.estimate import Estimate
from cellwarden.hazards.hazard import MAX_CHARACTERS, Hazard
from cellwarden.hazards.scoring import estimate_hazards, estimate_rows
from cellwarden.hazards.writing import as_workbook
from cellwarden.media.tables import TABLES
from cellwarden.prose import counted
from cellwarden.scoring import score
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.hazards import listing
from cellwarden_app.channels.hazards.estimate import show_estimate
from cellwarden_app.channels.hazards.importing import column_input, first_sheets, on_disk
from cellwarden_app.in_hand import views
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import answer

_UNRATED_AT_ONCE = 200


def inspect_view(run: Run) -> None:
    top = st.container()
    if served.is_out_of_date(run.name):
        st.caption("The register has changed since this run was trained. Train again to use that.")
    shown = {"A description": _typed, "A sheet": _sheet, "Not yet rated": _unrated}
    shown[views(list(shown))](run, top)


def _say(top: DeltaGenerator, run: Run, sentence: str) -> None:
    with top:
        answer(sentence, run.dataset)


def _typed(run: Run, top: DeltaGenerator) -> None:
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
    [estimate] = estimate_hazards(listing.monitor(run), [hazard])
    _say(top, run, estimate.summary)
    show_estimate(run, hazard, estimate)


def _sheet(run: Run, top: DeltaGenerator) -> None:
    left, right = st.columns([3, 1])
    upload = left.file_uploader(
        "A CSV or Excel file, with a description in each row", sorted(TABLES)
    )
    if not upload:
        _say(top, run, "Bring a sheet, to get an estimate for each row. It is not imported.")
        return
    sheets, key = first_sheets([upload])
    with right:
        columns = column_input(sheets[0], "description", key)
    key = f"{run.id} {key} {columns}"
    if st.session_state.get("sheet scored", ("",))[0] != key:
        with on_disk([upload]) as (paths, _), progress_bar() as progress:
            monitor = listing.monitor(run)
            rows = list(
                score(served.workspace(), monitor, paths, columns=columns, progress=progress)
            )
        st.session_state["sheet scored"] = key, rows
    rows = st.session_state["sheet scored"][1]
    _many(run, top, [row.hazard for row in rows], [row.estimate for row in rows], key)


def _unrated(run: Run, top: DeltaGenerator) -> None:
    dataset = served.datasets()[run.dataset.name]
    unrated = [h for h in listing.hazards(dataset).values() if not h.risk_index]
    if not unrated:
        _say(top, run, "Every hazard in the register has a rating.")
        return
    if len(unrated) > _UNRATED_AT_ONCE:
        st.caption(f"The first {_UNRATED_AT_ONCE} of {len(unrated):,}.")
    key, some = f"{run.id} {dataset.version}", unrated[:_UNRATED_AT_ONCE]
    if st.session_state.get("unrated scored", ("",))[0] != key:
        st.session_state["unrated scored"] = key, estimate_hazards(listing.monitor(run), some)
    _many(run, top, some, st.session_state["unrated scored"][1], key)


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
        st.download_button(
            "Excel",
            lambda: as_workbook({"Estimates": table}),
            "estimates.xlsx",
            on_click="ignore",
            icon=":material/download:",
        )
    if at is not None:
        st.subheader(estimates[at].summary, anchor=False)
        show_estimate(run, hazards[at], estimates[at])
