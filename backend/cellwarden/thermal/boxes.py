"""Boxes as arrays: rows of x0, y0, x1, y1 in a frame's pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.items import Box

Corners = NDArray[np.float64]
# What is fainter than this changes no figure, and only costs time.
FAINTEST = 0.01
MOST_BOXES = 300


@dataclass(frozen=True)
class Boxes:
    """What one frame holds, by its labels or by a detector."""

    corners: Corners
    labels: NDArray[np.str_]
    confidence: NDArray[np.float64]
    """1 for a label."""

    @classmethod
    def of(cls, corners: Any, labels: Any, confidence: Any = None) -> Self:
        sure = np.ones(len(labels)) if confidence is None else np.asarray(confidence, float)
        return cls(np.asarray(corners, float).reshape(-1, 4), np.asarray(labels, str), sure)

    @classmethod
    def drawn(cls, boxes: Sequence[Box]) -> Self:
        return cls.of([(b.x0, b.y0, b.x1, b.y1) for b in boxes], [b.label for b in boxes])

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: Any) -> "Boxes":
        return Boxes(self.corners[chosen], self.labels[chosen], self.confidence[chosen])

    def over(self, cut: float) -> "Boxes":
        return self[self.confidence >= cut]

    def moved(self, corners: Corners) -> "Boxes":
        return Boxes(corners, self.labels, self.confidence)

    def within(self, width: float, height: float) -> "Boxes":
        """Cut to a frame, without those that lie outside it."""
        corners = self.corners.clip(0, [width, height, width, height])
        return self.moved(corners)[areas(corners) > 0]

    def listed(self) -> tuple[Box, ...]:
        rows = zip(self.labels.tolist(), self.corners.tolist(), strict=True)
        return tuple(Box(label, *corners) for label, corners in rows)


NO_BOXES = Boxes.of([], [])


def sides(corners: Corners) -> NDArray[np.float64]:
    """(n, 2) Width and height."""
    return corners[:, 2:] - corners[:, :2]


def areas(corners: Corners) -> NDArray[np.float64]:
    return (corners[:, 2] - corners[:, 0]) * (corners[:, 3] - corners[:, 1])


def shared_areas(first: Corners, second: Corners) -> NDArray[np.float64]:
    """(first, second)"""
    a, b = first.T[:, :, None], second.T[:, None]
    width = np.minimum(a[2], b[2]) - np.maximum(a[0], b[0])
    height = np.minimum(a[3], b[3]) - np.maximum(a[1], b[1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def ious(first: Corners, second: Corners) -> NDArray[np.float64]:
    """(first, second) Intersection over union."""
    shared = shared_areas(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-12)


def suppress(
    corners: Corners, classes: NDArray[np.intp], confidence: NDArray[np.float64], iou: float
) -> NDArray[np.intp]:
    """The boxes that no surer one of their class overlaps by over `iou`, surest first."""
    if not len(corners):
        return np.empty(0, np.intp)
    placed: Any = np.hstack([corners[:, :2], sides(corners)])
    kept = cv2.dnn.NMSBoxesBatched(placed, confidence.tolist(), classes.tolist(), 0, iou)
    return np.asarray(kept, np.intp)[:MOST_BOXES]
