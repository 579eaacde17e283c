"""The procedure channel's part of each shared page."""

from collections import Counter

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.items import LEARNING_SPLITS, OK, TEST, TRAIN, VAL
from cellwarden.procedure.judgement import FEWEST_CYCLES
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.procedure import held
from cellwarden_app.channels.procedure.editor import editor_view
from cellwarden_app.channels.procedure.inspection import inspect_view
from cellwarden_app.channels.procedure.results import evaluation_view, spans_view
from cellwarden_app.channels.views import ChannelViews, View
from cellwarden_app.in_hand import views
from cellwarden_app.navigation import go_to, link
from cellwarden_app.widgets.charts import table
from cellwarden_app.widgets.importer import pick_files, start_import
from cellwarden_app.widgets.mask_editor import mask_view

_FOLDERS, _CORRECT, _FAULT = "As its folders say, else not labelled", "Correct work", "A fault"
_AUTOMATIC = "As its folders say, else by cycle"


class Views(ChannelViews):
    first_settings = ("size", "span", *ChannelViews.first_settings)

    def contents(self, dataset: Dataset) -> str:
        names = {OK: "correct", None: "not labelled"}
        kinds = Counter(names.get(cycle.label, "faulty") for cycle in held.cycles(dataset))
        listed = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))
        return f"{counted(kinds.total(), 'work cycle')}: {listed}."

    def lessons(self, dataset: Dataset) -> str | None:
        correct = sum(c.label == OK and c.split in LEARNING_SPLITS for c in held.cycles(dataset))
        return counted(correct, "correct cycle") if correct >= FEWEST_CYCLES else None

    def next_step(self, dataset: Dataset, run: Run | None) -> None:
        if run or self.lessons(dataset):
            super().next_step(dataset, run)
        else:
            wanted = f"Cut and label cycles: it takes {FEWEST_CYCLES} correct ones"
            link("label", wanted, dataset=dataset.name)

    def import_form(self, channel: str, dataset: str, split: str | None) -> None:
        with st.form(f"import {st.session_state.get('imports', 0)}", border=False):
            left, right = st.columns(2, gap="large")
            with left:
                layout = "Folders may be laid out as [SPLIT/]LABEL/…: train/ok, test/missing."
                uploads, path = pick_files("videos or zips", layout)
            name = left.text_input("Dataset name", dataset, help="A new name makes a new dataset.")
            shows = right.radio("The videos show", [_FOLDERS, _CORRECT, _FAULT])
            fault = right.text_input("Type of fault", "missing", help="For videos of a fault.")
            splits = [_AUTOMATIC, TRAIN, VAL, TEST]
            chosen = right.selectbox("Split", splits, splits.index(split) if split in splits else 0)
            right.caption("One video a cycle, or a long recording to cut on the Label page.")
            if not st.form_submit_button("Import", type="primary", icon=":material/upload:"):
                return
        label, split = (
            {_CORRECT: OK, _FAULT: fault}.get(shows),
            None if chosen == _AUTOMATIC else chosen,
        )
        start_import(channel, name, uploads, path, label=label, split=split)

    def dataset_views(self) -> dict[str, View]:
        return {"Cycles": _cycles_view, **super().dataset_views(), "Mask": mask_view}

    def label(self, dataset: Dataset, heading: DeltaGenerator) -> None:
        editor_view(dataset, heading)

    def run_details(self, run: Run) -> None:
        sequences = served.viewer(run.name).monitor.model.sequences
        rows = [
            {"Sequence": number, "Cycles": len(own), "The most typical first": ", ".join(own)}
            for number, own in enumerate(sequences, 1)
        ]
        if rows:
            st.dataframe(rows, hide_index=True)

    def evaluation(self, run: Run) -> None:
        evaluation_view(run)

    def inspect(self, run: Run) -> None:
        inspect_view(run)

    def compare(self, dataset: Dataset, runs: list[Run]) -> None:
        if views(["Runs", "Prediction spans"]) == "Runs":
            super().compare(dataset, runs)
        else:
            spans_view(dataset)


def _cycles_view(dataset: Dataset) -> None:
    cycles = held.cycles(dataset)
    if (row := table([cycle.row() for cycle in cycles], f"cycles {dataset.id}")) is not None:
        cycle = cycles[row]
        go_to("label", dataset=dataset.name, recording=cycle.recording, frame=cycle.frames[0].id)
    st.caption("Click a cycle to watch, cut or label it.")
