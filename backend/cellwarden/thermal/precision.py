"""Average precision, by COCO's rules and by the paper's 11 points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.thermal.boxes import Boxes, ious

Floats = NDArray[np.float64]
IOUS = np.linspace(0.5, 0.95, 10)
COCO_POINTS = np.linspace(0, 1, 101)
PAPER_POINTS = np.arange(11) / 10
# COCO counts no more detections of one class in a frame.
MOST_COUNTED = 100


def match(truth: Boxes, found: Boxes, thresholds: Floats = IOUS) -> NDArray[np.intp]:
    """(thresholds, found) The object that each detection takes, or -1. `found` is surest first."""
    taken = np.full((len(thresholds), len(found)), -1)
    overlaps = ious(found.corners, truth.corners) * (found.labels[:, None] == truth.labels)
    free, levels = np.ones((len(thresholds), len(truth)), bool), np.arange(len(thresholds))
    for at in np.flatnonzero(overlaps.max(1, initial=0) >= thresholds.min()):
        offered = overlaps[at] * free
        # Of two equal overlaps, COCO takes the later.
        best = len(truth) - 1 - offered[:, ::-1].argmax(1)
        hit = offered[levels, best] >= thresholds
        taken[hit, at] = best[hit]
        free[hit, best[hit]] = False
    return taken


def is_found(truth: Boxes, found: Boxes) -> NDArray[np.bool_]:
    """(truth,) Whether a detection takes the object, at an IoU of 0.5."""
    return np.isin(np.arange(len(truth)), match(truth, found, IOUS[:1]))


def recall(truth: Sequence[Boxes], found: Sequence[Boxes]) -> tuple[int, int]:
    """The objects that are found, and all of them."""
    caught = sum(int(is_found(*pair).sum()) for pair in zip(truth, found, strict=True))
    return caught, sum(map(len, truth))


@dataclass(frozen=True)
class Ranking:
    """One class's detections over all frames, surest first."""

    confidence: Floats
    frame: NDArray[np.intp]
    hits: NDArray[np.bool_]
    """(IOUS, detections)"""
    objects: NDArray[np.intp]
    """(frames,) How many there are to find."""

    @classmethod
    def of(cls, label: str, truth: Sequence[Boxes], found: Sequence[Boxes]) -> Self:
        truth = [boxes[boxes.labels == label] for boxes in truth]
        found = [boxes[boxes.labels == label] for boxes in found]
        found = [b[np.argsort(-b.confidence, kind="stable")[:MOST_COUNTED]] for b in found]
        hits = np.hstack([match(*pair) >= 0 for pair in zip(truth, found, strict=True)])
        confidence = np.concatenate([boxes.confidence for boxes in found])
        frame = np.repeat(np.arange(len(found)), [len(boxes) for boxes in found])
        order = np.argsort(-confidence, kind="stable")
        objects = np.array([len(boxes) for boxes in truth])
        return cls(confidence[order], frame[order], hits[:, order], objects)

    def precision_at(self, recalls: Floats, weights: Floats | None = None) -> Floats:
        """(IOUS, recalls) The best precision at that recall or more. `weights` are by frame."""
        weights = np.ones(len(self.objects)) if weights is None else weights
        objects, counts = self.objects @ weights, weights[self.frame]
        if not objects:
            return np.full((len(IOUS), len(recalls)), np.nan)
        ranks, rows = np.maximum(counts.cumsum(), 1e-12), []
        for hits in self.hits:
            caught = counts[hits].cumsum()
            best = np.maximum.accumulate((caught / ranks[hits])[::-1])[::-1]
            rows.append(np.append(best, 0)[np.searchsorted(caught / objects, recalls)])
        return np.array(rows)


def rank(truth: Sequence[Boxes], found: Sequence[Boxes]) -> dict[str, Ranking]:
    """For each class that has something to find. As in COCO, the others count for nothing."""
    labels = sorted({label for boxes in truth for label in boxes.labels.tolist()})
    return {label: Ranking.of(label, truth, found) for label in labels}


def mean_ap(
    rankings: dict[str, Ranking], weights: Floats | None = None, points: Floats = COCO_POINTS
) -> Floats:
    """AP50 and AP50-95, each the mean over the classes. NaN with nothing to find."""
    tables = [ranking.precision_at(points, weights) for ranking in rankings.values()]
    tables = [table for table in tables if not np.isnan(table).any()]
    if not tables:
        return np.full(2, np.nan)
    return np.array([np.mean([table[0] for table in tables]), np.mean(tables)])
