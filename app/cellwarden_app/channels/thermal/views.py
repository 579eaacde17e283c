"""The thermal channel's part of each shared page."""

from streamlit.delta_generator import DeltaGenerator

from cellwarden.items import LEARNING_SPLITS, Item
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.originals import GREY_RANGES
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.thermal import inspector
from cellwarden_app.channels.thermal.layout_editor import layout_view
from cellwarden_app.channels.thermal.results import results_view
from cellwarden_app.channels.views import ChannelViews, View
from cellwarden_app.navigation import link
from cellwarden_app.widgets.held import boxes_of
from cellwarden_app.widgets.new_footage import new_footage_view


class Views(ChannelViews):
    first_settings = ("version", "size", *ChannelViews.first_settings)

    def contents(self, dataset: Dataset) -> str:
        ranges = GREY_RANGES.values(served.workspace(), dataset)
        raw = (f" Black to white is {own.describe(unit)}." for unit, own in ranges.items())
        return super().contents(dataset) + "".join(raw)

    def next_step(self, dataset: Dataset, run: Run | None) -> None:
        if run:
            link("inspect", "See who it finds, and how close they are", run=run.name)
        elif self.lessons(dataset):
            link("train", "Train a run on it", dataset=dataset.name)
        else:
            link("label", "Draw boxes around its people and robots", dataset=dataset.name)

    def dataset_views(self) -> dict[str, View]:
        return super().dataset_views() | {"Floor and zones": layout_view}

    def lessons(self, dataset: Dataset) -> str | None:
        items = served.items(dataset)
        drawn = [
            own for item, own in boxes_of(dataset).items() if items[item].split in LEARNING_SPLITS
        ]
        boxes = sum(map(len, drawn))
        return f"{boxes:,} boxes in {counted(len(drawn), 'frame')}" if boxes else None

    def evaluation(self, run: Run) -> None:
        results_view(run)

    def frame(self, dataset: Dataset, frame: Item) -> None:
        inspector.unjudged_view(dataset, frame, boxes_of(dataset).get(frame.id, ()))

    def inspect_own(self, run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
        inspector.frames_view(run, dataset, boxes_of(dataset), top)

    def inspect_new(self, run: Run, top: DeltaGenerator) -> None:
        new_footage_view(run, top, inspector.show_new, inspector.sentence_of)
