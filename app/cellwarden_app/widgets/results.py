"""The parts of an evaluation, each leading to its frames."""

import streamlit as st

from cellwarden.cell.evaluating import Evaluation
from cellwarden.evaluation import figures, tables
from cellwarden.evaluation.report import Report
from cellwarden.items import OK, TEST, Item
from cellwarden.workspace.runs import Run
from cellwarden_app.navigation import link
from cellwarden_app.widgets.charts import chart, table
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.words import plain


def trust(report: Report) -> None:
    """What stands in for real intrusions, and how to get some."""
    for line in tables.pasted(report):
        st.markdown(f":violet-badge[:material/science: synthetic] {plain(line)}")
    with st.expander("How to record a walk test", not report.overall.intrusions, type="compact"):
        st.markdown(
            "1. Make the machine safe and lock it out. Never walk into a running cell for a test.\n"
            "2. Keep the camera and the light as they are in production.\n"
            "3. Record one short clip for each entry, with someone inside the watched area "
            "from its first frame to its last. Vary the door, the person and the clothes. Include "
            "the far corners, crouching behind the robot, and only an arm or a foot.\n"
            "4. Record tools and boxes left on the floor and the conveyors, down to the smallest "
            "object that must be caught.\n"
            "5. Import the clips into the **test** split, as Ko or as their object type, with "
            "normal work from another day as Ok. Then evaluate again; no new training is needed."
        )
        link("datasets", "Import a walk test", dataset=report.dataset, view="Import", split=TEST)


class Results:
    def __init__(self, run: Run, evaluation: Evaluation) -> None:
        self._run = run
        self._evaluation = evaluation
        self._frames = evaluation.frames
        self._scores = {item: scored.score for item, scored in evaluation.scored.items()}
        self._threshold = evaluation.report.rule.threshold
        self._key = f"{run.id} {evaluation.report.dataset_version}"

    def categories(self) -> None:
        st.caption("Each point is a test frame. Click one to see it; the toolbar can select many.")
        figure = figures.scores_by_category(self._frames, self._scores, self._threshold)
        self._open(chart(figure, f"scores {self._key}"), "points")
        report = self._evaluation.report
        if rows := tables.by_category(report):
            row = table(rows, f"categories {self._key}")
            if row is not None:
                labels = [None, *report.categories][-len(rows) :]
                unsafe = [
                    f for f in self._frames if f.label != OK and labels[row] in (None, f.label)
                ]
                self._show(sorted(unsafe, key=self._score), "category")

    def mistakes(self) -> None:
        ranked = sorted(self._frames, key=self._score)
        unsafe = [frame for frame in ranked if frame.label != OK]
        normal = [frame for frame in reversed(ranked) if frame.label == OK]
        played = self._evaluation.outcomes
        unstopped = [
            o.stretch.frames[len(o.stretch.frames) // 2]
            for o in played
            if o.stretch.label != OK and not o.stops
        ]
        stops = [frame for o in played if o.stretch.label == OK for frame in o.stops]
        missed = [frame for frame in unsafe if self._score(frame) <= self._threshold]
        flagged = [frame for frame in normal if self._score(frame) > self._threshold]
        for title, frames, closest in (
            ("Intrusions that did not stop the line", unstopped, []),
            ("False stops", stops, []),
            ("Missed frames, worst first", missed, unsafe),
            ("False alarms, worst first", flagged, normal),
        ):
            if frames or closest:
                st.subheader(f"{title}: {len(frames):,}", anchor=False)
                if not frames:
                    st.caption("These came closest.")
                self._show(frames or closest[:5], title)

    def curves(self) -> None:
        if len({frame.label == OK for frame in self._frames}) < 2:
            st.caption("Curves need both Ok and unsafe frames in the test split.")
            return
        chosen = []
        titles = {"pr": "Precision and recall", "roc": "ROC"}
        for column, (kind, title) in zip(st.columns(2), titles.items(), strict=True):
            with column:
                st.subheader(title, anchor=False)
                figure = figures.ranking_curves(self._frames, self._scores, kind)
                chosen += chart(figure, f"{kind} {self._key}")
        self._open(chosen, "curve points")
        st.subheader("The threshold's trade-off", anchor=False)
        st.caption(
            "The threshold comes from held-out Ok frames; the test chooses nothing. For another, "
            "train again with other alarm settings."
        )
        figure = figures.trade_off(self._frames, self._scores, self._threshold)
        self._open(chart(figure, f"trade-off {self._key}"), "trade-off points")

    def _score(self, frame: Item) -> float:
        return self._scores[frame.id]

    def _open(self, ids: list[int], key: str) -> None:
        if chosen := set(ids):
            self._show([frame for frame in self._frames if frame.id in chosen], key)

    def _show(self, frames: list[Item], key: str) -> None:
        gallery(
            self._run.dataset, frames, key, run=self._run.name, scores=self._scores, per_page=10
        )
