"""The parts of the shared pages that a channel fills. The defaults suit a dataset of frames."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

import streamlit as st

from cellwarden.items import LEARNING_SPLITS, OK, Item
from cellwarden.media.images import shrink, to_jpeg
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.routes import FULL, picture_url
from cellwarden_app.studio.widget import setup_menu, studio
from cellwarden_app.widgets import dataset as frames
from cellwarden_app.widgets.exchange import export_view, holdings
from cellwarden_app.widgets.exchange_label_studio import label_studio_view
from cellwarden_app.widgets.importer import footage_form
from cellwarden_app.widgets.inspector import caption_of
from cellwarden_app.widgets.lineup import lineup_view

View = Callable[[Dataset], None]


class ChannelViews(ABC):
    """A channel's package holds a subclass, `views.Views`."""

    first_settings: ClassVar[tuple[str, ...]] = ("encoder", "encoders", "minutes")
    """What an engineer decides for each training; the rest sits behind "More settings"."""

    def contents(self, dataset: Dataset) -> str:
        """What the dataset holds, in a sentence."""
        return frames.contents(dataset)

    def cover(self, dataset: Dataset) -> None:
        """A picture or small figure that stands for the dataset."""
        sha256, run = served.cover(dataset)
        st.html(
            f'<img src="{picture_url(sha256, 720, run)}" alt="A frame of this dataset" '
            'style="width:100%;max-height:260px;object-fit:contain;border-radius:6px">'
        )

    def next_step(self, dataset: Dataset, run: Run | None) -> None:
        """One link. `run` is the dataset's newest."""
        if run:
            link("inspect", "See its verdicts", run=run.name)
        elif self.lessons(dataset):
            link("train", "Train a model on it", dataset=dataset.name)
        else:
            link("label", "Label it", dataset=dataset.name)

    def import_form(self, channel: str, dataset: str, split: str | None) -> None:
        """Ends in `widgets.importer.start_import`. `dataset` is the name to offer."""
        footage_form(channel, dataset, split)

    def dataset_views(self) -> dict[str, View]:
        """The tabs of the Datasets page, before Import."""
        return {"Frames": frames.frames_view, "Splits": frames.splits_view}

    def label(self, dataset: Dataset, heading: st.delta_generator.DeltaGenerator) -> None:
        """The Label page. `heading` is its title row."""
        with heading:
            setup_menu(dataset)
        studio(dataset)

    def holdings(self, dataset: Dataset) -> str:
        """The sentence of the Export page."""
        return holdings(dataset)

    def exchange_views(self) -> dict[str, View]:
        return {"Export": export_view, "Label Studio": label_studio_view}

    def lessons(self, dataset: Dataset) -> str | None:
        """What there is to learn from, such as "120 Ok frames". None if there is nothing."""
        counts = served.counts(dataset)
        ok = sum(c.frames for c in counts if c.label == OK and c.split in LEARNING_SPLITS)
        return counted(ok, "Ok frame") if ok else None

    def run_details(self, run: Run) -> None:  # noqa: B027
        """What a run learned, between its sentence and its curves on the Train page."""

    @abstractmethod
    def evaluation(self, run: Run) -> None:
        """The Evaluate page, below the report's sentence. The run has been evaluated."""

    @abstractmethod
    def inspect(self, run: Run) -> None:
        """The Inspect page, below its title. It opens with `words.answer`."""

    def frame(self, dataset: Dataset, frame: Item) -> None:
        """A frame on the Inspect page, while there is no run to judge it."""
        st.image(to_jpeg(shrink(served.workspace().media.picture(frame.sha256), FULL)))
        st.caption(caption_of(frame))

    def compare(self, dataset: Dataset, runs: list[Run]) -> None:
        """The Compare page, below its title. There is at least one run."""
        lineup_view(dataset, runs)
