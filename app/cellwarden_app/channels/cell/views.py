"""The cell's part of each shared page."""

import streamlit as st

from cellwarden.items import OK, TEST
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.cell.compare import compare_view
from cellwarden_app.channels.cell.run_details import run_details
from cellwarden_app.channels.views import ChannelViews, View
from cellwarden_app.in_hand import views
from cellwarden_app.navigation import link
from cellwarden_app.widgets import inspector
from cellwarden_app.widgets.mask_editor import mask_view
from cellwarden_app.widgets.new_footage import new_footage_view
from cellwarden_app.widgets.results import Results, headline_figures, trust
from cellwarden_app.widgets.words import answer


class Views(ChannelViews):
    first_settings = ("smallest_object", *ChannelViews.first_settings)

    def next_step(self, dataset: Dataset, run: Run | None) -> None:
        counts, name = served.counts(dataset), dataset.name
        if all(count.label is None for count in counts):
            link("label", "Label its frames", dataset=name)
        elif not self.lessons(dataset):
            link("datasets", "Import footage of normal work, as Ok", dataset=name, view="Import")
        elif run is None:
            link("train", "Train a monitor on its Ok frames", dataset=name)
        elif not any(count.label not in (OK, None) and count.split == TEST for count in counts):
            link("evaluate", "Record a walk test: the miss rate is still unknown", run=run.name)
        else:
            link("inspect", "See the verdicts and heatmaps, frame by frame", run=run.name)

    def dataset_views(self) -> dict[str, View]:
        return super().dataset_views() | {"Mask": mask_view}

    def run_details(self, run: Run) -> None:
        run_details(run)

    def evaluation(self, run: Run) -> None:
        evaluation = served.evaluation(run.name)
        assert evaluation
        headline_figures(evaluation.report)
        trust(evaluation.report)
        if evaluation.frames:
            found = Results(run, evaluation)
            shown = {"Scores": found.categories, "Mistakes": found.mistakes, "Curves": found.curves}
            shown[views(list(shown))]()

    def inspect(self, run: Run) -> None:
        top = st.container()
        if views(["Dataset frames", "New pictures or video"]) != "Dataset frames":
            new_footage_view(run, top)
            return
        dataset = served.datasets()[run.dataset.name]
        frames, at = inspector.pick_frame(dataset, run)
        frame = frames[at]
        picture = served.workspace().media.picture(frame.sha256)
        verdict = served.viewer(run.name).monitor.judge(picture)
        with top:
            answer(inspector.verdict_sentence(run, verdict), dataset)
        inspector.show_verdict(run, picture, verdict, inspector.caption_of(frame), frame.id)
        inspector.recording_timeline(run, frames, at)

    def compare(self, dataset: Dataset, runs: list[Run]) -> None:
        compare_view(dataset, [run.name for run in runs])
