"""Progress, who did what, and how far they agree."""

import streamlit as st

from cellwarden.prose import counted, label_name
from cellwarden.workspace.datasets import Dataset, list_items
from cellwarden.workspace.label_history import tally_people
from cellwarden.workspace.label_states import Standing
from cellwarden_annotations.agreement import agreement
from cellwarden_annotations.review import progress, progress_sentence
from cellwarden_app import served
from cellwarden_app.navigation import go_to, link
from cellwarden_app.widgets.charts import show_rows, table
from cellwarden_app.widgets.words import answer, place_of, plain

_MOST_LISTED = 500


@served.until_changed
def _standing(dataset: str) -> Standing:
    return progress(served.workspace(), dataset)


def team_view(dataset: Dataset) -> None:
    standing = _standing(dataset.name)
    answer(progress_sentence(standing), dataset)
    st.progress(standing.labelled / (standing.frames or 1))
    st.subheader("People", anchor=False)
    if people := tally_people(served.workspace(), dataset):
        names = ("Name", "Labelled", "Of those, suggested", "Unsure", "Skipped", "Reviewed")
        show_rows([dict(zip(names, tally, strict=True)) for tally in people])
    else:
        link("label", "No one has labelled a frame yet: open the studio", dataset=dataset.name)
    st.subheader("Agreement", anchor=False)
    _agreement(dataset)


def _agreement(dataset: Dataset) -> None:
    pairs = agreement(served.workspace(), dataset.name)
    if not pairs:
        st.markdown("No frame has been labelled by two people.")
        link("label", "Ask for an overlap under Set up", dataset=dataset.name)
        return
    rows = [
        {
            "Between": f"{pair.first} and {pair.second}",
            "Frames": pair.frames,
            "Disagreements": len(pair.differing),
            "Cohen's kappa": "–" if pair.kappa is None else f"{pair.kappa:.2f}",
            "Mean box IoU": "–" if pair.iou is None else f"{pair.iou:.2f}",
        }
        for pair in pairs
    ]
    pair = pairs[table(rows, f"agreement {dataset.id}") or 0]
    st.caption(
        "By what each said before any review. Kappa is 1 for full agreement and 0 for chance; "
        "it has no value while both have used only one label. A box that only one drew has IoU 0."
    )
    if pair.differing:
        count = counted(len(pair.differing), "frame")
        st.markdown(plain(f"{pair.first} and {pair.second} disagreed on {count}. Click to open."))
        frames = list_items(served.workspace(), dataset, ids=pair.differing[:_MOST_LISTED])
        listed = [
            {"Frame": place_of(f), "Label now": label_name(f.label, dataset.channel)}
            for f in frames
        ]
        if (row := table(listed, f"differing {dataset.id}")) is not None:
            go_to("review", dataset=dataset.name, frame=frames[row].id, view="Frames")
