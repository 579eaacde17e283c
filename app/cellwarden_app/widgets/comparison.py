"""The parts of a comparison, each leading to its frames."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from cellwarden.analysis.comparing import Comparison, compare
from cellwarden.evaluation import comparison_tables as tables
from cellwarden.evaluation.comparison_figures import caught_in_validation, latency_against_accuracy
from cellwarden.evaluation.ranking import METRICS, Category, Entry, Ranking
from cellwarden.evaluation.recommendation import FALSE_ALARM_RATE, Candidate
from cellwarden.evaluation.resampling import FEWEST_INTRUSIONS
from cellwarden.items import OK
from cellwarden.media.images import shrink, to_jpeg
from cellwarden.prose import counted, percent
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.derived import derived_stamp
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.actions import download
from cellwarden_app.widgets.charts import cell_of, chart, table
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.words import plain

_MISSES_SHOWN, _ACROSS, _MISS_WIDTH = 12, 4, 480


def current_comparison(dataset: Dataset, runs: Sequence[str]) -> Comparison:
    workspace = served.workspace()
    return _compared(dataset.name, tuple(runs), (workspace.stamp(), derived_stamp(workspace)))


@lru_cache(4)
def _compared(dataset: str, runs: tuple[str, ...], _stamps: object) -> Comparison:
    return compare(served.workspace(), dataset, runs)


def ranking_view(comparison: Comparison) -> None:
    if not comparison.rankings:
        if comparison.to_evaluate:
            st.caption("The test figures come once the runs are evaluated.")
            return
        st.markdown("A ranking takes both Ok and unsafe frames in the test split.")
        link("datasets", "Import a walk test", dataset=comparison.dataset.name, view="Import")
        return
    if len(comparison.rankings) > 1:
        st.warning(
            f"These runs were tested on {len(comparison.rankings)} different sets of frames or "
            "labels, so each set is ranked by itself.",
            icon=":material/warning:",
        )
    for number, ranking in enumerate(comparison.rankings, 1):
        if len(comparison.rankings) > 1:
            st.header(f"Test set {number}", anchor=False, divider="gray")
        _ranking(comparison, ranking, f"{number} {[entry.run for entry in ranking.entries]}")
    download(
        "Download all figures (CSV)",
        tables.to_csv(tables.figures(comparison.rankings)),
        "test-figures.csv",
    )


def _ranking(comparison: Comparison, ranking: Ranking, key: str) -> None:
    entries, advice = ranking.entries, comparison.recommendation
    st.markdown(plain(tables.outcome(ranking)))
    if any(entry.report.leaks for entry in entries):
        st.caption(
            ":material/warning: The test shares recordings or frames with the other splits, so "
            "these figures may be too good. Evaluate lists the leaks."
        )
    title, switch = st.columns([3, 1], vertical_alignment="bottom")
    title.subheader("Speed against accuracy", anchor=False)
    metric = switch.radio(
        "Measure",
        list(METRICS),
        format_func=METRICS.__getitem__,
        horizontal=True,
        key=f"measure {key}",
        label_visibility="collapsed",
    )
    figure = latency_against_accuracy(ranking, metric, advice.run if advice else None)
    clicked = chart(figure, f"speed {key}")
    row = table(tables.overall(ranking), f"overall {key}")
    st.caption(
        "PR-AUC and ROC-AUC are 1 when every unsafe frame scores above every Ok one. Brackets and "
        "whiskers are 95% intervals, resampled by event. Click a point or a cell to see its frames."
    )
    if opened := clicked or ([] if row is None else [row]):
        _hardest(comparison, ranking, entries[opened[0]], None, f"run frames {key}")
    if len(ranking.lacking) > 1:
        st.subheader(f"{METRICS[metric]} by category", anchor=False)
        cell = cell_of(tables.by_category(ranking, metric), f"categories {key}")
        if any(ranking.lacking.values()):
            st.caption(f"An interval takes {FEWEST_INTRUSIONS} separate intrusions of its kind.")
        if cell:
            entry = next((entry for entry in entries if entry.run == cell[1]), entries[0])
            category = list(ranking.lacking)[cell[0]]
            _hardest(comparison, ranking, entry, category, f"category frames {key}")


def _hardest(
    comparison: Comparison, ranking: Ranking, entry: Entry, category: Category, key: str
) -> None:
    """The frames that cost a run its area under the curve."""
    ok = [frame for frame in ranking.frames if frame.label == OK]
    ok.sort(key=lambda frame: -entry.scores[frame.id])
    kind = tables.category_name(category) if category else "Unsafe"
    for title, frames in (
        (f"{kind} frames, from the least unusual", ranking.worst(entry, category)),
        ("Ok frames, from the most unusual", ok),
    ):
        st.markdown(f"**{plain(entry.run)}**: {plain(title)}")
        shown = f"{key} {frames is ok}"
        gallery(comparison.dataset, frames, shown, run=entry.run, scores=entry.scores, per_page=4)


def validation_view(comparison: Comparison) -> None:
    st.caption(
        "The test chooses nothing, and real objects are kept for it. So every run judges the same "
        "generated objects and people, pasted into Ok frames from outside the test, at the "
        f"threshold that flags {percent(FALSE_ALARM_RATE)} of Ok frames that it had not learned. "
        "This tells runs apart; it is no evidence of safety. Click a bar or a row for the misses."
    )
    candidates, advice = comparison.candidates, comparison.recommendation
    if not candidates:
        return
    key = str([candidate.run for candidate in candidates])
    clicked = chart(caught_in_validation(candidates, advice.tied if advice else []), f"bars {key}")
    rows = tables.validation([trial.kind for trial in comparison.trials], candidates, advice)
    row = table(rows, f"trials {key}")
    download("Download (CSV)", tables.to_csv(rows), "validation.csv")
    if opened := clicked or ([] if row is None else [row]):
        _misses(comparison, candidates[opened[0]])


def _misses(comparison: Comparison, candidate: Candidate) -> None:
    trials = zip(comparison.trials, candidate.caught, strict=True)
    missed = sorted((t for t, caught in trials if not caught), key=lambda t: -(t.size or 1))
    st.markdown(
        f"**{plain(candidate.run)}** missed {counted(len(missed), 'intrusion')}."
        + " The largest come first." * bool(missed)
    )
    for start in range(0, min(len(missed), _MISSES_SHOWN), _ACROSS):
        for column, trial in zip(st.columns(_ACROSS), missed[start:], strict=False):
            picture = comparison.validation.picture(served.workspace(), trial, outlined=True)
            size = f", {percent(trial.size)} of the height (synthetic)" if trial.size else ""
            column.image(to_jpeg(shrink(picture, _MISS_WIDTH)), plain(trial.kind + size))
