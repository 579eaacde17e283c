"""Runs side by side on one test set, in any channel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cellwarden.evaluation.events import stretches
from cellwarden.evaluation.intervals import Estimate
from cellwarden.evaluation.report import Report
from cellwarden.evaluation.resampling import Metric, Resampler, Standing, standing
from cellwarden.items import KO, OK, Item

METRICS: dict[Metric, str] = {"pr_auc": "PR-AUC", "roc_auc": "ROC-AUC"}

Category = str | None
"""An unsafe label, or None for all of them together."""


@dataclass(frozen=True)
class Entry:
    report: Report
    scores: Mapping[int, float]
    """By the id of the item."""
    ms: float
    areas: dict[Category, dict[Metric, Estimate]]
    against_first: dict[Metric, Estimate]
    """The paired difference from the run at the top, over all categories."""

    @property
    def run(self) -> str:
        return self.report.run

    def standing(self, metric: Metric) -> Standing:
        return standing(self.against_first[metric])


@dataclass(frozen=True)
class Ranking:
    frames: Sequence[Item]
    entries: list[Entry]
    """Highest PR-AUC first."""
    lacking: dict[Category, str]
    """For each category, what its intervals still need; empty if nothing."""

    def worst(self, entry: Entry, category: Category) -> list[Item]:
        """The category's frames, from the one that the run found least unusual."""
        own = [f for f in self.frames if f.label != OK and category in (None, f.label)]
        return sorted(own, key=lambda frame: entry.scores[frame.id])


def can_rank(frames: Sequence[Item]) -> bool:
    return len({frame.label == OK for frame in frames}) == 2


def rank(
    frames: Sequence[Item], results: Sequence[tuple[Report, Mapping[int, float], float]]
) -> Ranking:
    """`results`: each run's report, its score for every one of `frames`, and its ms a frame."""
    # Events are told apart among all frames: without one category, its neighbours would join.
    event = {f.id: number for number, s in enumerate(stretches(frames)) for f in s.frames}
    events = np.array([event[frame.id] for frame in frames])
    labels = np.array([frame.label for frame in frames])
    scores = [np.array([own[frame.id] for frame in frames]) for _, own, _ in results]
    categories = sorted({f.label or "" for f in frames} - {OK}, key=lambda name: (name != KO, name))
    areas, lacking = {}, {}
    for category in [None, *categories] if len(categories) > 1 else [None]:
        rows = np.isin(labels, [OK, *([category] if category else categories)])
        resampler = Resampler(labels[rows] != OK, events[rows])
        areas[category] = [resampler.areas(own[rows]) for own in scores]
        lacking[category] = resampler.lacking
    overall = areas[None]
    order = sorted(range(len(results)), key=lambda n: (-overall[n]["pr_auc"].value, results[n][2]))
    entries = [
        Entry(
            *results[n],
            {name: {m: own[n][m].estimate for m in METRICS} for name, own in areas.items()},
            {m: overall[n][m].minus(overall[order[0]][m]) for m in METRICS},
        )
        for n in order
    ]
    return Ranking(frames, entries, lacking)
