"""Exact 95% intervals, and how much evidence a claim still needs."""

import math
from collections.abc import Sequence

from pydantic import BaseModel
from scipy.special import bdtr, betaincinv, gammaincinv

ALPHA = 0.05


class Estimate(BaseModel, frozen=True):
    """A value with its two-sided 95% interval. A bound is None where the data gives none."""

    value: float
    low: float | None
    high: float | None


def proportion(count: int, total: int) -> Estimate | None:
    """Clopper and Pearson's interval."""
    if not total:
        return None
    low = betaincinv(count, total - count + 1, ALPHA / 2) if count else 0.0
    high = betaincinv(count + 1, total - count, 1 - ALPHA / 2) if count < total else 1.0
    return Estimate(value=count / total, low=low, high=high)


def rate(count: int, exposure: float) -> Estimate | None:
    """Garwood's interval for a Poisson count, per unit of exposure."""
    if not exposure:
        return None
    low = gammaincinv(count, ALPHA / 2) if count else 0.0
    high = gammaincinv(count + 1, 1 - ALPHA / 2)
    return Estimate(value=count / exposure, low=low / exposure, high=high / exposure)


def median(values: Sequence[float]) -> Estimate | None:
    """From order statistics, assuming no distribution. It takes 6 values to have an interval."""
    if not values:
        return None
    ordered, size = sorted(values), len(values)
    middle = (ordered[(size - 1) // 2] + ordered[size // 2]) / 2
    outside = [rank for rank in range(size // 2) if bdtr(rank, size, 0.5) <= ALPHA / 2]
    if not outside:
        return Estimate(value=middle, low=None, high=None)
    return Estimate(value=middle, low=ordered[outside[-1]], high=ordered[-1 - outside[-1]])


def trials_needed(failures: int, limit: float) -> int:
    """All the trials, with no further failure, that show a rate under `limit` (one-sided 95%)."""
    trials = max(failures + 1, math.floor(exposure_needed(failures, limit) * (1 - limit)))
    while bdtr(failures, trials, limit) > ALPHA:
        trials += 1
    return trials


def exposure_needed(count: int, limit: float) -> float:
    """The exposure in all, with no further event, that shows a rate under `limit` (likewise)."""
    return float(gammaincinv(count + 1, 1 - ALPHA)) / limit
