"""From a regression's levels to a probability for each risk index, and the index to propose."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cellwarden.hazards.rating import INDICES

Values = NDArray[np.float64]
Indices = NDArray[np.int64]
_SCALE = np.array(INDICES)
# One made-up hazard is shared among the indices, so none is ever ruled out.
_MADE_UP = 1 / len(INDICES)
# The prior over a scale's terms. A small register's steps share one slope; a large one's need not.
_START = np.array([1.0, *[0.0] * 11])
_PULLS = np.array([0.1, *[0.5] * 5, *[0.02] * 6])
_DEAREST = 20.0
_HIGHEST = 0.92


def levels_of(truth: Indices) -> Values:
    """(texts, 6) What is regressed: the index, then whether it is above 1, above 2 … above 5."""
    return np.column_stack([truth, truth[:, None] > _SCALE[:-1]]).astype(np.float64)


def _probabilities(levels: Values, terms: Values) -> Values:
    slope, own_slopes, offsets, own_level = terms[0], terms[1:6], terms[6:11], terms[11]
    odds = (slope + own_slopes) * (levels[:, :1] - _SCALE[:-1] - 0.5) + offsets
    onward = (1 + np.tanh((odds + own_level * (levels[:, 1:] - 0.5)) / 2)) / 2
    return -np.diff(onward.cumprod(1), prepend=1, append=0)


class Scale(BaseModel, frozen=True):
    """A continuation-ratio model: at each index, the odds that the hazard is higher still.

    It is fitted on held-out levels, so its probabilities are calibrated.
    """

    terms: list[float]

    @classmethod
    def fit(cls, levels: Values, truth: Indices) -> Self:
        from scipy.optimize import minimize

        weights = np.append(np.ones(len(truth)), np.full(len(_SCALE), _MADE_UP))
        levels, truth = np.vstack([levels, levels_of(_SCALE)]), np.append(truth, _SCALE)

        def loss(terms: Values) -> float:
            found = _probabilities(levels, terms)[np.arange(len(truth)), truth - 1]
            return float(_PULLS @ (terms - _START) ** 2 - weights @ np.log(found + 1e-9))

        bounds = [(0, None), *[(None, None)] * 10, (0, None)]
        return cls(terms=minimize(loss, _START, bounds=bounds).x.tolist())

    def __call__(self, levels: Values) -> Values:
        """(texts, indices)"""
        return _probabilities(levels, np.array(self.terms))


def _costs(too_low: float) -> Values:
    """(true index, proposed index): the squared miss, `too_low` times over for one below."""
    miss = _SCALE - _SCALE[:, None]
    return miss**2 * np.where(miss < 0, too_low, 1.0)


def _barred(probabilities: Values) -> Values:
    """Infinite below the median, and where the truth is hardly ever that high."""
    at_most = probabilities.cumsum(1)
    return np.where((at_most < 0.5) | (at_most - probabilities > _HIGHEST), np.inf, 0)


class Choice(BaseModel, frozen=True):
    """Proposes the index that saves most of what a blind guess of that index would cost.

    The least expected cost alone would propose a middling index for nearly everything. Weighted
    kappa asks for agreement beyond chance, and this is the rule that maximises it (Dinkelbach's
    iteration), with weights under which too low is dearer.
    """

    too_low: float
    credit: list[float]
    """For each index."""

    @classmethod
    def fit(cls, held_out: Values, least_cost: float, far_too_low: float) -> Self:
        """Raise the cost of too low until at most `far_too_low` is expected two or more below."""
        far = _SCALE[:, None] - _SCALE >= 2
        rows, barred, too_low = np.arange(len(held_out)), _barred(held_out), least_cost
        while True:
            expected = held_out @ _costs(too_low)
            blind, credit = expected.mean(0), np.zeros(len(_SCALE))
            for _ in range(8):
                chosen = (expected - credit + barred).argmin(1)
                credit = blind * expected[rows, chosen].mean() / blind[chosen].mean()
            if (held_out @ far)[rows, chosen].mean() <= far_too_low or too_low >= _DEAREST:
                return cls(too_low=too_low, credit=credit.tolist())
            too_low *= 1.05

    def __call__(self, probabilities: Values) -> Indices:
        costs = probabilities @ _costs(self.too_low) - self.credit + _barred(probabilities)
        return _SCALE[costs.argmin(1)]
