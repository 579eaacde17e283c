"""The procedure channel's part of each shared page."""

from collections import Counter

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.items import LEARNING_SPLITS, OK
from cellwarden.procedure.judgement import FEWEST_CYCLES
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.procedure import held
from cellwarden_app.channels.procedure.editor import editor_view
from cellwarden_app.channels.procedure.inspection import cycle_view, new_video_view
from cellwarden_app.channels.procedure.results import evaluation_view, spans_view
from cellwarden_app.channels.views import ChannelViews, View
from cellwarden_app.in_hand import views
from cellwarden_app.navigation import go_to, link, may_open
from cellwarden_app.widgets.charts import show_rows, table
from cellwarden_app.widgets.files import pick_files
from cellwarden_app.widgets.importer import dataset_name, import_form_key, pick_split, start_import
from cellwarden_app.widgets.mask_editor import mask_view

_FOLDERS, _CORRECT, _FAULT = "As its folders say, else not labelled", "Correct work", "A fault"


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
        with st.form(import_form_key(), border=False):
            left, right = st.columns(2, gap="large")
            with left:
                layout = "Folders may be laid out as [SPLIT/]LABEL/…: train/ok, test/missing."
                brought = pick_files("videos or zips", layout)
                name = dataset_name(dataset)
            shows = right.radio("The videos show", [_FOLDERS, _CORRECT, _FAULT])
            fault = right.text_input("Type of fault", "missing", help="For videos of a fault.")
            with right:
                split = pick_split(split, "cycle")
            right.caption("One video a cycle, or a long recording to cut on the Label page.")
            if not st.form_submit_button("Import", type="primary", icon=":material/upload:"):
                return
        label = {_CORRECT: OK, _FAULT: fault}.get(shows)
        start_import(channel, name, brought, label=label, split=split)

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
            show_rows(rows)

    def evaluation(self, run: Run) -> None:
        evaluation_view(run)

    def inspect_own(self, run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
        cycle_view(run, dataset, top)

    def inspect_new(self, run: Run, top: DeltaGenerator) -> None:
        new_video_view(run, top)

    def compare(self, dataset: Dataset, runs: list[Run], top: DeltaGenerator) -> None:
        if views(["Runs", "Prediction spans"]) == "Runs":
            super().compare(dataset, runs, top)
        else:
            spans_view(dataset, top)


def _cycles_view(dataset: Dataset) -> None:
    cycles = held.cycles(dataset)
    if (row := table([cycle.row() for cycle in cycles], f"cycles {dataset.id}")) is not None:
        cycle = cycles[row]
        to = "label" if may_open("label") else "inspect"
        go_to(to, dataset=dataset.name, recording=cycle.recording, frame=cycle.frames[0].id)
    st.caption("Click a cycle to open it.")
