"""95% intervals of PR-AUC and ROC-AUC, resampled by event and not by frame.

Neighbouring frames are near copies, so the unit that is drawn is a whole intrusion, or a whole
stretch of normal work. All models meet the same draws, which makes their differences paired.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, stdtrit

from cellwarden.evaluation.curves import Curve
from cellwarden.evaluation.events import stretches
from cellwarden.evaluation.intervals import ALPHA, Estimate
from cellwarden.items import OK, Item

Metric = Literal["pr_auc", "roc_auc"]

DRAWS = 1000
# Under 6 events, even a model that wins on every one does not pass a two-sided sign test at 5%.
FEWEST_INTRUSIONS = 6
# One stretch of normal work shows nothing of how the next one differs.
FEWEST_CALM = 2
# Beyond these the bounds no longer move in the third decimal, and the work would still grow.
_MOST_UNITS, _MOST_CUTS = 400, 256


class Standing(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    TIE = "not distinguishable"
    UNKNOWN = "not enough evidence"


def standing(difference: Estimate) -> Standing:
    """What the interval of a difference says of the first model against the second."""
    if difference.low is None or difference.high is None:
        return Standing.UNKNOWN
    if difference.low > 0:
        return Standing.BETTER
    return Standing.WORSE if difference.high < 0 else Standing.TIE


@dataclass(frozen=True)
class Area:
    """The area under one model's curve, on the frames and on each draw of them."""

    value: float
    draws: NDArray[np.float64]
    """(DRAWS,) or, with too few units, empty."""
    units: int
    """The intrusions behind it."""
    chance: float
    """What scores that say nothing would get."""

    @property
    def estimate(self) -> Estimate:
        found = _interval(self.value, self.draws, self.units)
        if found.low is None:
            return found
        # Draws of a faultless model are all faultless, yet n events cannot rule out this share of
        # events that it does not see at all (Clopper and Pearson's bound for 0 of n).
        unseen = 1 - (ALPHA / 2) ** (1 / self.units)
        low = min(found.low, self.value - unseen * (self.value - self.chance))
        return Estimate(value=self.value, low=low, high=found.high)

    def minus(self, other: "Area") -> Estimate:
        """The paired difference from an area of the same `Resampler`."""
        # Rounding keeps the last bit of a sum from telling two faultless models apart.
        value, draws = round(self.value - other.value, 9), (self.draws - other.draws).round(9)
        return _interval(value, draws, self.units)


def _interval(value: float, draws: NDArray[np.float64], units: int) -> Estimate:
    if not len(draws):
        return Estimate(value=value, low=None, high=None)
    # Plain percentiles are too narrow for few units; Hesterberg's expanded ones follow Student's t.
    tail = float(ndtr(math.sqrt(units / (units - 1)) * stdtrit(units - 1, ALPHA / 2)))
    low, high = np.quantile(draws, [tail, 1 - tail])
    return Estimate(value=value, low=min(float(low), value), high=max(float(high), value))


class _Side:
    """The Ok frames or the unsafe ones, and how often each draw takes each of their units."""

    def __init__(self, units: NDArray[np.generic], random: np.random.Generator) -> None:
        distinct, numbers = np.unique(units, return_inverse=True)
        self.count = len(distinct)
        # Independent units that are pooled are still independent.
        self._pools = min(self.count, _MOST_UNITS)
        self._pool = numbers % self._pools
        even = np.full(self._pools, 1 / self._pools)
        self._taken = random.multinomial(self._pools, even, DRAWS).astype(np.float64)

    def flagged(
        self, scores: NDArray[np.float64], cuts: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """(1 + DRAWS, cuts) Frames at or above each cut, highest first. Row 0 is not drawn."""
        counts = np.zeros((self._pools, len(cuts)))
        np.add.at(counts, (self._pool, len(cuts) - np.searchsorted(cuts, scores, "right")), 1)
        counts = counts.cumsum(axis=1)
        return np.vstack([counts.sum(axis=0), self._taken @ counts])


class Resampler:
    """One set of frames and its draws, for any number of models."""

    def __init__(self, unsafe: ArrayLike, units: ArrayLike, seed: int = 0) -> None:
        """(frames,) Whether each is unsafe, and its event. There are frames of both kinds."""
        self._unsafe, units = np.asarray(unsafe, dtype=bool), np.asarray(units)
        random = np.random.default_rng(seed)
        self._calm = _Side(units[~self._unsafe], random)
        self._intrusions = _Side(units[self._unsafe], random)

    @classmethod
    def of(cls, frames: Sequence[Item], seed: int = 0) -> Self:
        """For labelled frames, whose scores then come in the same order."""
        events = enumerate(stretches(frames))
        unit = {frame.id: number for number, event in events for frame in event.frames}
        return cls([f.label != OK for f in frames], [unit[f.id] for f in frames], seed)

    @property
    def lacking(self) -> str:
        """What an interval still needs, in words; empty if nothing."""
        needs = (
            (self._intrusions.count, FEWEST_INTRUSIONS, "separate intrusions"),
            (self._calm.count, FEWEST_CALM, "separate stretches of normal work"),
        )
        return " and ".join(f"{n} {what} (it has {has})" for has, n, what in needs if has < n)

    def areas(self, scores: ArrayLike) -> dict[Metric, Area]:
        """From one model's (frames,) scores."""
        scores = np.asarray(scores, dtype=np.float64)
        normal, unsafe = scores[~self._unsafe], scores[self._unsafe]
        curve = Curve.of(normal, unsafe)
        pr = roc = np.empty(0)
        if not self.lacking:
            cuts = np.union1d(_cuts(normal), _cuts(unsafe))
            pr, roc = _areas(
                self._calm.flagged(normal, cuts), self._intrusions.flagged(unsafe, cuts)
            )
            # A coarser curve has a slightly different area, by the same amount in every draw.
            pr = np.clip(pr[1:] + curve.pr_auc - pr[0], 0, 1)
            roc = np.clip(roc[1:] + curve.roc_auc - roc[0], 0, 1)
        units = self._intrusions.count
        return {
            "pr_auc": Area(curve.pr_auc, pr, units, len(unsafe) / len(scores)),
            "roc_auc": Area(curve.roc_auc, roc, units, 0.5),
        }


def _cuts(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    ranks = np.linspace(0, len(scores) - 1, min(len(scores), _MOST_CUTS)).round().astype(int)
    cuts: NDArray[np.float64] = np.sort(scores)[ranks]
    return cuts


def _areas(
    false: NDArray[np.float64], caught: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """`Curve`'s two areas for each row of counts."""
    recall = caught / caught[:, -1:]
    gained = np.diff(recall, prepend=0)
    precision = caught / np.maximum(caught + false, 1)
    width = np.diff(false, prepend=0) / false[:, -1:]
    return (gained * precision).sum(axis=1), (width * (recall - gained / 2)).sum(axis=1)
