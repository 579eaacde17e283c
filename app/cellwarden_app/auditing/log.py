"""The audit log, a page of entries at a time."""

import json
import math

import streamlit as st

import cellwarden
from cellwarden.prose import counted
from cellwarden.workspace import audit
from cellwarden.workspace.verifying import CANNOT_PROVE
from cellwarden_app import served
from cellwarden_app.widgets.charts import show_rows
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import answer

_PER_PAGE = 100


@served.until_changed
def _choices() -> tuple[list[str], list[str]]:
    return audit.authors_and_actions(served.workspace())


def log_view() -> None:
    workspace, top, (authors, actions) = served.workspace(), st.container(), _choices()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = audit.Search(
            tuple(st.multiselect("Who", authors, placeholder="Anyone", key="who")),
            tuple(st.multiselect("Did", actions, placeholder="Anything", key="did")),
            st.text_input("With", placeholder="A run, a dataset, 2027-01").strip(),
        )
        page = st.number_input("Page", 1, 10**9, key=f"page of {search}", width=130)
    with workspace.read():
        [last], count = audit.latest_entries(workspace, 1), audit.count_entries(workspace, search)
        pages = max(1, math.ceil(count / _PER_PAGE))
        page = min(page, pages)
        entries = audit.latest_entries(workspace, _PER_PAGE, search, (page - 1) * _PER_PAGE)
    with top:
        answer(f"The log holds {counted(last.seq, 'write')}, each chained to the one before it.")
    show_rows(
        [
            {
                "Entry": entry.seq,
                "Time (UTC)": entry.time[:19].replace("T", " "),
                "Who": entry.author,
                "Did": entry.action,
                "Detail": ", ".join(f"{k}: {v}" for k, v in json.loads(entry.detail).items()),
                "Hash": entry.hash[:12],
            }
            for entry in entries
        ],
        height=520 if len(entries) > 14 else "auto",
    )
    st.caption(
        f"Page {page:,} of {pages:,} of the entries that fit. The last hash is `{last.hash}`."
    )
    if served.may("verify") and st.button("Verify the workspace", icon=":material/verified:"):
        with progress_bar() as progress:
            faults = cellwarden.verify(workspace, progress)
        if faults:
            st.error(f"{counted(len(faults), 'difference')} from the record.")
            st.text("\n".join(faults[:200]))
        else:
            st.success("Every entry, row, picture and model matches the record.")
    st.caption(CANNOT_PROVE)
