"""95% intervals of average precision, resampled by recording: neighbouring frames are alike."""

from collections.abc import Sequence

import numpy as np

from cellwarden.evaluation.intervals import ALPHA, Estimate
from cellwarden.evaluation.resampling import FEWEST_INTRUSIONS
from cellwarden.evaluation.splits import grouped
from cellwarden.items import Item
from cellwarden.thermal.precision import Floats, Ranking, mean_ap

DRAWS = 400
# Where recordings are too few to draw from, they are cut into stretches of this many frames.
_STRETCH = 20


def drawn_aps(rankings: dict[str, Ranking], frames: Sequence[Item]) -> Floats:
    """(DRAWS, 2) AP50 and AP50-95, or none for too few frames. The same frames, the same draws."""
    units = list(grouped(frames, lambda frame: frame.recording).values())
    if len(units) < FEWEST_INTRUSIONS:
        units = [own[at : at + _STRETCH] for own in units for at in range(0, len(own), _STRETCH)]
    if len(units) < FEWEST_INTRUSIONS:
        return np.empty((0, 2))
    unit_of = {frame.id: number for number, unit in enumerate(units) for frame in unit}
    places = np.array([unit_of[frame.id] for frame in frames])
    rng, odds = np.random.default_rng(0), np.full(len(units), 1 / len(units))
    draws = (rng.multinomial(len(units), odds)[places].astype(float) for _ in range(DRAWS))
    return np.array([mean_ap(rankings, weights) for weights in draws])


def estimates(values: Floats, draws: Floats) -> list[Estimate | None]:
    """One for each column of `draws`; None where there is no value."""
    draws = draws[np.isfinite(draws).all(1)]
    found: list[Estimate | None] = []
    for value, drawn in zip(values, draws.T, strict=True):
        low, high = np.quantile(drawn, [ALPHA / 2, 1 - ALPHA / 2]) if len(drawn) else (None, None)
        found.append(None if np.isnan(value) else Estimate(value=value, low=low, high=high))
    return found
