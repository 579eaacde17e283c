"""Boxes for the frames between two key frames."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from cellwarden.errors import InputError
from cellwarden.items import Box


def between(
    first: Sequence[Box], last: Sequence[Box], shares: Sequence[float]
) -> list[tuple[Box, ...]]:
    """The boxes at each share of the way. Those of one class pair up so as to move least."""
    from scipy.optimize import linear_sum_assignment

    counts = [Counter(box.label for box in boxes) for boxes in (first, last)]
    if differing := (counts[0] - counts[1]) + (counts[1] - counts[0]):
        name = min(differing)
        raise InputError(
            f"One key frame has {counts[0][name]} '{name}' and the next has {counts[1][name]}. "
            "Draw key frames on both sides of the moment at which it comes or goes."
        )
    start, end = (
        np.array([astuple(b)[1:] for b in boxes]).reshape(-1, 4) for boxes in (first, last)
    )
    travel = ((start[:, None] - end) ** 2).sum(axis=2, dtype=float)
    travel[
        np.array([a.label != b.label for a in first for b in last], bool).reshape(travel.shape)
    ] = np.inf
    step = end[linear_sum_assignment(travel)[1]] - start
    return [
        tuple(
            Box(box.label, *corners)
            for box, corners in zip(first, (start + share * step).round(2).tolist(), strict=True)
        )
        for share in shares
    ]
