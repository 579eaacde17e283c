"""The hazards channel's part of each shared page."""

from functools import lru_cache
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.evaluation.headline import Figure
from cellwarden.hazards import figures
from cellwarden.hazards.examples import ENOUGH, FEWEST
from cellwarden.hazards.paper.figures import cloud_words, word_cloud
from cellwarden.hazards.paper.preparation import LENGTH, token_counts, tokens_of
from cellwarden.items import TEST
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.hazards import importing, inspecting, listing
from cellwarden_app.channels.hazards.evaluation import evaluation_view
from cellwarden_app.channels.hazards.register import downloads, register_view
from cellwarden_app.channels.views import ChannelViews, View
from cellwarden_app.in_hand import views
from cellwarden_app.navigation import link
from cellwarden_app.widgets.charts import PLOTLY, chart, keys_of


class Views(ChannelViews):
    first_settings = ("encoder", "augment", "minutes")

    def contents(self, dataset: Dataset) -> str:
        return listing.contents(dataset)

    def cover(self, dataset: Dataset) -> None:
        figure = figures.index_counts(listing.hazards(dataset).values(), 190)
        st.plotly_chart(figure, key=f"cover {dataset.id}", config={"staticPlot": True})

    def next_step(self, dataset: Dataset, run: Run | None) -> None:
        if not self.lessons(dataset):
            link(
                "register", f"Rate {FEWEST} hazards at least, better {ENOUGH}", dataset=dataset.name
            )
        elif run is None:
            link("train", "Train a run on its ratings", dataset=dataset.name)
        else:
            link("inspect", "Estimate a new hazard", dataset=dataset.name)

    def import_form(self, channel: str, dataset: str, split: str | None) -> None:
        importing.import_form(channel, dataset, split)

    def dataset_views(self) -> dict[str, View]:
        return {"Ratings and words": _words_view}

    def label(self, dataset: Dataset, heading: DeltaGenerator) -> None:
        register_view(dataset)

    def holdings(self, dataset: Dataset) -> str:
        return listing.contents(dataset)

    def exchange_views(self) -> dict[str, View]:
        return {"Export": _export_view}

    def lessons(self, dataset: Dataset) -> str | None:
        every = listing.hazards(dataset).values()
        rated = sum(bool(hazard.risk_index) and hazard.split != TEST for hazard in every)
        return counted(rated, "rated hazard") if rated >= FEWEST else None

    def figures(self, report: Any) -> tuple[list[Figure], dict[str, str]]:
        return report.headline.figures[:-1], {}

    def cautions(self, report: Any) -> list[str]:
        return [said for said in report.cautions() if not said.startswith("Leak")]

    def evaluation(self, run: Run) -> None:
        evaluation_view(run)

    def inspect(self, run: Run, top: DeltaGenerator) -> None:
        view = views(["A description", "Not yet rated", "New files"])
        if view == "Not yet rated":
            self.inspect_own(run, served.datasets()[run.dataset.name], top)
        else:
            (inspecting.sheet_view if view == "New files" else inspecting.typed_view)(run, top)

    def inspect_own(self, run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
        inspecting.unrated_view(run, dataset, top)


def _export_view(dataset: Dataset) -> None:
    with st.container(horizontal=True):
        downloads(dataset)
    st.caption(
        "Edit either file and import it again: changed rows are updated by their ID. "
        "The Excel file also has the history."
    )


@lru_cache(2)
def _words(dataset: Dataset) -> tuple[list[Any], list[Any], go.Figure]:
    """Each hazard's tokens, and the commonest with their cloud."""
    texts = [hazard.text for hazard in listing.hazards(dataset).values()]
    words = cloud_words(token_counts(texts))
    return list(map(tokens_of, texts)), words, word_cloud(words)


def _words_view(dataset: Dataset) -> None:
    if not (every := list(listing.hazards(dataset).values())):
        return
    tokens, words, drawn = _words(dataset)
    lengths = list(map(len, tokens))
    left, right = st.columns(2, gap="large")
    with left:
        indices = chart(figures.index_counts(every, 220), f"indices {dataset.id}")
        starts = chart(figures.lengths(lengths, LENGTH), f"lengths {dataset.id}")
    cloud = right.plotly_chart(
        drawn,
        width="content",
        key=f"cloud {dataset.version}",
        on_select="rerun",
        config=PLOTLY,
    )
    chosen, width = {words[at][0] for at in keys_of(cloud)}, figures.bar_width(lengths)
    rows = [
        listing.row_of(hazard)
        for hazard, own in zip(every, tokens, strict=True)
        if (not indices or hazard.risk_index in indices)
        and (not starts or len(own) // width * width in starts)
        and chosen <= set(own)
    ]
    st.caption(f"{counted(len(rows), 'hazard')}. Click a bar or a word to narrow them down.")
    listing.linked_rows(dataset, rows, f"listed {dataset.id} {indices} {starts} {chosen}")
