"""Bringing a sheet: its columns are shown, and can be mapped, before anything is saved."""

import streamlit as st

from cellwarden.hazards.cells import FIELDS, WORDING
from cellwarden.hazards.sheets import Sheet, open_sheets
from cellwarden.media.sources import find_sources
from cellwarden.media.tables import TABLES
from cellwarden_app.widgets.files import Brought, pick_files, remembered
from cellwarden_app.widgets.importer import dataset_name, start_import

_NONE = "(none)"
_PREVIEWED = 4
_ACROSS = 6


def first_sheets(brought: Brought) -> list[Sheet]:
    """Those of the first file, read once."""

    def read() -> list[Sheet]:
        with brought.first.on_disk() as (paths, scratch):
            return open_sheets(find_sources(paths, scratch, TABLES).sources[0], {})

    return remembered("sheets read", brought.key, read)


def column_input(sheet: Sheet, field: str, key: str) -> dict[str, str]:
    """The user's choice, where it is not what the header suggests."""
    guess = sheet.headers[sheet.columns[field]] if field in sheet.columns else _NONE
    options = [_NONE, *sheet.headers]
    chosen = st.selectbox(FIELDS[field], options, options.index(guess), key=f"column {field} {key}")
    return {} if chosen == guess else {field: "" if chosen == _NONE else chosen}


def import_form(channel: str, dataset: str, split: str | None) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        brought = pick_files("CSV or Excel files", "A sheet, or a folder or zip of sheets.")
    with right:
        name = dataset_name(dataset)
    right.caption(
        "A sheet needs a description, and for training a risk index or S, F, O and A. "
        "Importing it again adds nothing twice. Changed rows are updated, and keep their history."
    )
    as_test = right.checkbox("Keep these hazards for testing only", split == "test")
    if not brought:
        return
    sheets, key = first_sheets(brought), brought.key
    options: dict[str, str] = {}
    sheet = max(sheets, key=lambda sheet: len(sheet.columns))
    if len(sheets) > 1:
        by_name = {own.table.sheet or "": own for own in sheets}
        if only := right.selectbox("Sheet", list(by_name), None, placeholder="All"):
            sheet, options = by_name[only], {"sheet": only}
    st.subheader("Which column is which", anchor=False)
    preview = {header: sheet.texts(at)[:_PREVIEWED] for at, header in enumerate(sheet.headers)}
    st.dataframe(preview, hide_index=True)
    for at, field in enumerate(FIELDS):
        if at % _ACROSS == 0:
            columns = st.columns(_ACROSS)
        with columns[at % _ACROSS]:
            options |= column_input(sheet, field, f"{key} {sheet.table.sheet}")
    st.caption("Columns that are none of these are kept among each hazard's notes.")
    if wordless := not any(options.get(field, field in sheet.columns) for field in WORDING):
        st.warning("Choose the column that has the description.", icon=":material/warning:")
    if st.button("Import", type="primary", icon=":material/upload:", disabled=wordless):
        start_import(channel, name, brought, split="test" if as_test else None, options=options)
