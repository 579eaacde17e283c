"""Ranking quality: PR and ROC curves, and the areas under them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Curve:
    """One point for each distinct score, from the highest down; a frame at or above it is flagged.

    The areas equal scikit-learn's, whose import would take longer than the whole evaluation.
    """

    scores: NDArray[np.float64]
    recall: NDArray[np.float64]
    precision: NDArray[np.float64]
    false_alarm_rate: NDArray[np.float64]

    @classmethod
    def of(cls, normal: ArrayLike, unsafe: ArrayLike) -> "Curve":
        """From the scores of the Ok frames and of the unsafe ones; neither may be empty."""
        normal, unsafe = np.sort(normal), np.sort(unsafe)
        scores = np.unique(np.concatenate([normal, unsafe]))[::-1]
        caught = len(unsafe) - np.searchsorted(unsafe, scores)
        false = len(normal) - np.searchsorted(normal, scores)
        return cls(scores, caught / len(unsafe), caught / (caught + false), false / len(normal))

    @property
    def pr_auc(self) -> float:
        """Average precision."""
        return min(1.0, float(np.diff(self.recall, prepend=0) @ self.precision))

    @property
    def roc_auc(self) -> float:
        area = np.trapezoid(np.append(0, self.recall), np.append(0, self.false_alarm_rate))
        return min(1.0, float(area))
