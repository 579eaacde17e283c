"""The parts of the shared pages that a channel fills. The defaults suit a dataset of frames."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.evaluation.headline import Figure
from cellwarden.items import LEARNING_SPLITS, OK, Item
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.in_hand import views
from cellwarden_app.navigation import link
from cellwarden_app.routes import picture_url
from cellwarden_app.studio.widget import setup_menu, studio
from cellwarden_app.widgets import dataset as frames
from cellwarden_app.widgets.charts import show_picture
from cellwarden_app.widgets.exchange import export_view, holdings
from cellwarden_app.widgets.exchange_label_studio import label_studio_view
from cellwarden_app.widgets.importer import footage_form
from cellwarden_app.widgets.inspector import caption_of
from cellwarden_app.widgets.lineup import lineup_view
from cellwarden_app.widgets.new_footage import new_footage_view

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
            'style="width:100%;max-height:190px;object-fit:contain;border-radius:6px">'
        )

    def next_step(self, dataset: Dataset, run: Run | None) -> None:
        """One link. `run` is the one that the dataset's pages open with."""
        if run:
            link("inspect", "See its verdicts", run=run.name)
        elif self.lessons(dataset):
            link("train", "Train a run on it", dataset=dataset.name)
        else:
            link("label", "Label it", dataset=dataset.name)

    def import_form(self, channel: str, dataset: str, split: str | None) -> None:
        """Ends in `widgets.importer.start_import`. `dataset` is the name to offer."""
        footage_form(channel, dataset, split)

    def dataset_views(self) -> dict[str, View]:
        """The tabs of the Datasets page, before Import."""
        return {"Frames": frames.frames_view, "Splits": frames.splits_view}

    def label(self, dataset: Dataset, heading: DeltaGenerator) -> None:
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

    def figures(self, report: Any) -> tuple[list[Figure], dict[str, str]]:
        """The Evaluate page's cards, and by title what stands below one in place of an interval."""
        return report.headline.figures, {}

    def cautions(self, report: Any) -> list[str]:
        """What the criteria and the leaks do not say of how far the test can be trusted."""
        return []

    @abstractmethod
    def evaluation(self, run: Run) -> None:
        """The Evaluate page, below the cards and cautions. The run has been evaluated."""

    def inspect(self, run: Run, top: DeltaGenerator) -> None:
        """The Inspect page. `top` takes its opening sentence, here and below."""
        if views(["In the dataset", "New files"]) == "New files":
            self.inspect_new(run, top)
        else:
            self.inspect_own(run, served.datasets()[run.dataset.name], top)

    @abstractmethod
    def inspect_own(self, run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
        """The run's verdict on what the dataset holds."""

    def inspect_new(self, run: Run, top: DeltaGenerator) -> None:
        """Its verdict on files that are not imported."""
        new_footage_view(run, top)

    def frame(self, dataset: Dataset, frame: Item) -> None:
        """A frame on the Inspect page, while there is no run to judge it."""
        show_picture(served.workspace().media.picture(frame.sha256))
        st.caption(caption_of(frame, dataset.channel))

    def compare(self, dataset: Dataset, runs: list[Run], top: DeltaGenerator) -> None:
        """The Compare page. There is at least one run."""
        lineup_view(dataset, runs, top)
