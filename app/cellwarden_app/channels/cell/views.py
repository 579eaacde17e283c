"""The cell's part of each shared page."""

from typing import Any

from streamlit.delta_generator import DeltaGenerator

from cellwarden.evaluation.headline import Figure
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
from cellwarden_app.widgets.results import Results, trust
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
            link("train", "Train a run on its Ok frames", dataset=name)
        elif not any(count.label not in (OK, None) and count.split == TEST for count in counts):
            link("evaluate", "Record a walk test: the miss rate is still unknown", run=run.name)
        else:
            link("inspect", "See the verdicts and heatmaps, frame by frame", run=run.name)

    def dataset_views(self) -> dict[str, View]:
        return super().dataset_views() | {"Mask": mask_view}

    def run_details(self, run: Run) -> None:
        run_details(run)

    def figures(self, report: Any) -> tuple[list[Figure], dict[str, str]]:
        found, normal = report.overall, report.normal
        caught = Figure(title="Unsafe frames caught", value=found.recall, unit="share")
        flagged = Figure(title="Ok frames flagged", value=normal.false_alarm_rate, unit="share")
        details = {
            caught.title: f"{found.frames_caught:,} of {found.frames:,}",
            flagged.title: f"{normal.false_alarms:,} of {normal.frames:,}",
        }
        for title, estimate, why in (
            ("Misses per intrusion", found.miss_rate, "no intrusion tested"),
            ("False stops per hour", normal.false_stops_per_hour, "no timed Ok frames"),
            ("Time to alarm", found.time_to_alarm_s, "no timed intrusion"),
        ):
            details |= {} if estimate else {title: why}
        # The areas under the curves stand in the table by category.
        events = [f for f in report.headline.figures if not f.title.endswith("AUC")]
        return [*events, caught, flagged], details

    def evaluation(self, run: Run) -> None:
        evaluation = served.evaluation(run.name)
        assert evaluation
        trust(evaluation.report)
        if evaluation.frames:
            found = Results(run, evaluation)
            shown = {"Scores": found.categories, "Mistakes": found.mistakes, "Curves": found.curves}
            shown[views(list(shown))]()

    def inspect_own(self, run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
        frames, at = inspector.pick_frame(dataset, run)
        frame = frames[at]
        picture = served.workspace().media.picture(frame.sha256)
        verdict = served.viewer(run.name).monitor.judge(picture)
        with top:
            answer(inspector.verdict_sentence(run, verdict), dataset)
        inspector.show_verdict(run, picture, verdict, inspector.caption_of(frame), frame.id)
        inspector.recording_timeline(run, frames, at)

    def compare(self, dataset: Dataset, runs: list[Run], top: DeltaGenerator) -> None:
        compare_view(dataset, [run.name for run in runs], top)
