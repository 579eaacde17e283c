"""The part that sensor tables have in each shared page."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.items import LEARNING_SPLITS
from cellwarden.prose import counted
from cellwarden.signals.exchange import FORMATS
from cellwarden.signals.stretches import held_for_validation
from cellwarden.signals.traces import trace_figure
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app.channels.signals import held
from cellwarden_app.channels.signals.dataset import recordings_view, sensors_view
from cellwarden_app.channels.signals.evaluation import evaluation_view
from cellwarden_app.channels.signals.importer import table_form
from cellwarden_app.channels.signals.inspector import new_tables_view, recording_view
from cellwarden_app.channels.signals.labelling import label_view
from cellwarden_app.channels.signals.study import study_view
from cellwarden_app.channels.views import ChannelViews, View
from cellwarden_app.widgets.exchange import export_view

_COVER_SENSORS = 6


class Views(ChannelViews):
    first_settings = ("threshold", "window_rows")

    def contents(self, dataset: Dataset) -> str:
        stretches = held.stretches(dataset).values()
        rows = counted(sum(stretch.rows for stretch in stretches), "row")
        unusual = counted(sum(len(stretch.intervals) for stretch in stretches), "interval")
        return (
            f"{counted(len(stretches), 'recording')} of "
            f"{counted(len(held.sensors(dataset)), 'sensor')}: {rows}, with {unusual} labelled "
            "as unusual."
        )

    def cover(self, dataset: Dataset) -> None:
        if stretch := min(
            held.stretches(dataset).values(), key=lambda s: not s.intervals, default=None
        ):
            recording = held.recording(stretch, held.sensors(dataset)[:_COVER_SENSORS])
            figure = trace_figure(recording, 0, min(len(recording), 2000))
            figure.update_layout(showlegend=False, height=190, margin_t=0)
            figure.update_xaxes(visible=False).update_yaxes(visible=False)
            st.plotly_chart(figure, key=f"cover {dataset.id}", config={"staticPlot": True})

    def import_form(self, channel: str, dataset: str, split: str | None) -> None:
        table_form(channel, dataset, split)

    def dataset_views(self) -> dict[str, View]:
        return {"Recordings": recordings_view, "Sensors": sensors_view, "Study": study_view}

    def label(self, dataset: Dataset, heading: DeltaGenerator) -> None:
        with heading:
            stretch = held.pick_stretch(dataset)
        label_view(dataset, stretch)

    def holdings(self, dataset: Dataset) -> str:
        return self.contents(dataset)

    def exchange_views(self) -> dict[str, View]:
        titles = {"csv": "CSV", "folders": "Original files"}
        formats = {name: (titles[name], use) for name, use in FORMATS.items()}
        return {"Export": lambda dataset: export_view(dataset, formats)}

    def lessons(self, dataset: Dataset) -> str | None:
        taught = [s for s in held.stretches(dataset).values() if s.item.split in LEARNING_SPLITS]
        kept_back = held_for_validation(taught)
        rows = sum(s.rows - s.unusual_rows for s in taught if s not in kept_back)
        return counted(rows, "normal row") if rows else None

    def cautions(self, report: Any) -> list[str]:
        # The criteria say that, and for the limits that are in force.
        return [said for said in report.doubts if not said.startswith("Not enough evidence")]

    def evaluation(self, run: Run) -> None:
        evaluation_view(run)

    def inspect_own(self, run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
        recording_view(run, dataset, top)

    def inspect_new(self, run: Run, top: DeltaGenerator) -> None:
        new_tables_view(run, top)
