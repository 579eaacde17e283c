"""The form that brings sensor tables in, with a preview of their columns."""

from typing import Any

import streamlit as st

from cellwarden.items import OK
from cellwarden.media.uploads import without_folder
from cellwarden.signals.clock import UNITS
from cellwarden.signals.columns import NONE, Choices, classify
from cellwarden.signals.importing import describe
from cellwarden.signals.reading import ANOMALY, Sheet, preview
from cellwarden_app import served
from cellwarden_app.channels.signals import held
from cellwarden_app.widgets.files import Brought, pick_files, remembered
from cellwarden_app.widgets.importer import dataset_name, pick_split, start_import
from cellwarden_app.widgets.words import plain

_SHOWS = {
    "As their label column or folders say, else normal work": None,
    "Normal work": OK,
    "Unusual movement throughout": ANOMALY,
}


def table_form(channel: str, dataset: str, split: str | None) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        brought = pick_files(
            "CSV or Excel tables, or zips",
            "Folders and names may say who did what: train/p01/lift_rep2.csv.",
        )
    with right:
        name = dataset_name(dataset)
        shows = st.radio("The tables show", list(_SHOWS))
        split = pick_split(split, "repetition")
    options = {}
    if first := brought.first:
        options = _columns(*remembered("previewed", first.key, lambda: _preview(first)), name)
    if st.button("Import", type="primary", icon=":material/upload:"):
        start_import(channel, name, brought, label=_SHOWS[shows], split=split, options=options)


def _preview(brought: Brought) -> tuple[Sheet, str]:
    with brought.on_disk() as (paths, scratch):
        sheet = preview(paths[0])
        return sheet, without_folder(sheet.name, scratch)


def _columns(sheet: Sheet, shown: str, dataset: str) -> dict[str, Any]:
    """Only what the user changed, so that the other tables are still read each by itself."""
    st.markdown(f"**Columns of {plain(shown)}** · {len(sheet.table):,} rows")
    left, right = st.columns(2, gap="large")
    names, options = list(dict.fromkeys(sheet.table.names)), dict[str, Any]()
    usual = [column.name for column in sheet.columns if column.role == "sensor"]
    known = served.datasets().get(dataset)
    if known and {*held.sensors(known)} <= {*names}:
        usual = list(held.sensors(known))
    with right:
        if (sensors := st.multiselect("Sensors", names, usual)) != usual:
            options["sensors"] = sensors
        with st.container(horizontal=True):
            for option, role in (("time", "time"), ("labels", "label")):
                found = NONE if (at := sheet.at(role)) is None else sheet.table.names[at]
                offered = [NONE, *names]
                picked = st.selectbox(f"{role.title()} column", offered, offered.index(found))
                if picked != found:
                    options[option] = picked
        with st.container(horizontal=True):
            if unit := st.selectbox("Time unit", list(UNITS), None, placeholder="As it is written"):
                options["time_unit"] = unit
            label, unknown = "Rows a second, with no time column", "Unknown"
            if rate := st.number_input(label, 0.001, 1e6, None, 1.0, "%g", placeholder=unknown):
                options["rate"] = rate
    if not sensors:
        left.warning("Choose at least one sensor.", icon=":material/warning:")
        return options
    choices = Choices.model_validate(options | {"sensors": sensors})
    sheet = Sheet(sheet.source, sheet.table, classify(sheet.table, choices), choices, shown)
    left.dataframe(sheet.described(), hide_index=True)
    right.caption(plain(describe(sheet)))
    return options
