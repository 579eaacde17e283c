"""How estimated risk indices compare with the true ones."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cellwarden.evaluation.intervals import ALPHA, Estimate, proportion
from cellwarden.hazards.rating import INDICES
from cellwarden.prose import percent

Indices = NDArray[np.int64]
# The paper's bound for a small deviation.
SMALL = 2
_SIDE = len(INDICES)
# (true, estimated)
_DEVIATION = np.array(INDICES) - np.array(INDICES)[:, None]
_RESAMPLES = 1000


def confusion(truth: Indices, estimates: Indices) -> Indices:
    """(true, estimated)"""
    cells = (truth - 1) * _SIDE + estimates - 1
    return np.bincount(cells, minlength=_SIDE**2).reshape(_SIDE, _SIDE)


def kappa(table: Indices) -> float | None:
    """Cohen's, with quadratic weights. None where only one index occurs."""
    by_chance = (np.outer(table.sum(1), table.sum(0)) * _DEVIATION**2).sum()
    return float(1 - (table * _DEVIATION**2).sum() * table.sum() / by_chance) if by_chance else None


class Agreement(BaseModel, frozen=True):
    hazards: int
    accuracy: float
    kappa: float | None
    too_low_by_two: float
    """The share too low by two or more."""
    acceptable_rate: float
    """The share within two of the true index."""
    small_deviations: float | None
    """The same share, among the wrong estimates."""
    mean_deviation: float
    """Estimated less true."""
    mean_absolute_deviation: float
    ri_dis: float | None
    """Estimates too high, over estimates too low. None where none is too low."""
    deviations: dict[int, int]

    @classmethod
    def of(cls, truth: Indices, estimates: Indices) -> Self:
        off = estimates - truth
        over, under = int((off > 0).sum()), int((off < 0).sum())
        return cls(
            hazards=len(off),
            accuracy=np.mean(off == 0),
            kappa=kappa(confusion(truth, estimates)),
            too_low_by_two=(off <= -2).mean(),
            acceptable_rate=np.mean(np.abs(off) <= SMALL),
            small_deviations=np.mean(np.abs(off[off != 0]) <= SMALL) if off.any() else None,
            mean_deviation=off.mean(),
            mean_absolute_deviation=np.abs(off).mean(),
            ri_dis=over / under if under else None,
            deviations={step: int((off == step).sum()) for step in range(1 - _SIDE, _SIDE)},
        )

    def shown(self) -> dict[str, str]:
        def number(value: float | None, form: str = ".2f") -> str:
            return "none" if value is None else format(value, form)

        return {
            "Hazards": f"{self.hazards:,}",
            "Weighted kappa": number(self.kappa),
            "Accuracy": percent(self.accuracy),
            "Too low by two or more": percent(self.too_low_by_two),
            "Acceptable (within two)": percent(self.acceptable_rate),
            "Mean RI deviation": number(self.mean_deviation, "+.2f"),
            "Mean absolute RI deviation": number(self.mean_absolute_deviation),
            "RI_dis (too high / too low)": number(self.ri_dis),
        }


def majority(truth: Indices) -> int:
    """The commonest index; of several, the highest."""
    return _SIDE - int(np.bincount(truth, minlength=_SIDE + 1)[::-1].argmax())


def share_within(hits: NDArray[np.bool_], events: Indices) -> Estimate | None:
    """The interval counts events, since the wordings of one are not independent."""
    count = len(np.unique(events))
    if not count or not (found := proportion(round(hits.mean() * count), count)):
        return None
    return found.model_copy(update={"value": float(hits.mean())})


def kappa_within(truth: Indices, estimates: Indices, events: Indices) -> Estimate | None:
    """With a bootstrap over events."""
    if (value := kappa(confusion(truth, estimates))) is None:
        return None
    names, event_of = np.unique(events, return_inverse=True)
    cells, rng, found = (truth - 1) * _SIDE + estimates - 1, np.random.default_rng(0), []
    for _ in range(_RESAMPLES):
        times = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        table = np.bincount(cells, times[event_of], _SIDE**2).reshape(_SIDE, _SIDE)
        found.append(kappa(table.astype(np.int64)) or 0.0)
    low, high = np.quantile(found, [ALPHA / 2, 1 - ALPHA / 2])
    return Estimate(value=value, low=low, high=high)


def coverage_curve(right: NDArray[np.bool_], trust: Sequence[float]) -> list[tuple[float, float]]:
    """The share of estimates kept, the most trusted first, and the accuracy among them."""
    running = right[np.argsort(-np.array(trust), kind="stable")].cumsum()
    sizes = np.unique(
        np.ceil(np.linspace(0.05, 1, 39) * len(right)).astype(int).clip(1, len(right))
    )
    return [(size / len(right), running[size - 1] / size) for size in sizes.tolist()]
