"""Correct cycles played differently, as the numbers of the frames to show."""

import numpy as np
from numpy.typing import NDArray

from cellwarden.procedure.faults import EXCHANGED, MISSING, UNFINISHED

EDITS = (MISSING, EXCHANGED, UNFINISHED)
# About one step of a cycle of five or six, with a rest at each end.
STRETCH = 0.15


def paced(frames: int, pace: float) -> NDArray[np.intp]:
    return np.arange(0, frames - 1 + pace, pace).round().clip(0, frames - 1).astype(np.intp)


def edited(frames: int, fault: str, rng: np.random.Generator) -> tuple[NDArray[np.intp], int]:
    """With a stretch dropped, exchanged with the next or cut off; and where the fault begins."""
    order, long = np.arange(frames), max(1, round(STRETCH * frames))
    if fault == UNFINISHED:
        end = max(1, round(frames * rng.uniform(0.5, 0.8)))
        return order[:end], end - 1
    at = max(1, round(frames * rng.uniform(0.1, 0.9 - 2 * STRETCH)))
    before, this, that, after = np.split(order, [at, at + long, at + 2 * long])
    parts = (before, that, after) if fault == MISSING else (before, that, this, after)
    return np.concatenate(parts), at
