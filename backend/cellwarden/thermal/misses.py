"""Which people are missed: by their size, and by how far other boxes overlap them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from cellwarden.evaluation.intervals import Estimate, proportion
from cellwarden.thermal.boxes import areas, shared_areas, sides
from cellwarden.thermal.precision import is_found
from cellwarden.thermal.results import Result
from cellwarden.thermal.roles import Roles

HEIGHTS = (12, 24, 48, 96, 192)
HEIGHT_NAMES = (
    f"under {HEIGHTS[0]} px",
    *(f"{low} to {high} px" for low, high in pairwise(HEIGHTS)),
    f"{HEIGHTS[-1]} px or more",
)
OVERLAPS = (1e-9, 0.25, 0.5)
OVERLAP_NAMES = ("none", "under 25%", "25 to 50%", "50% or more")


class Misses(BaseModel, frozen=True):
    """Among the people of one size, or of one overlap."""

    group: str
    people: int
    missed: int
    rate: Estimate
    items: list[int]
    """The frames that hold the missed ones."""


def missed_people(
    results: Sequence[Result], roles: Roles, cut: float
) -> tuple[list[Misses], list[Misses]]:
    """By height, and by the largest share of a person's box that another box covers."""
    rows: list[tuple[int, bool, float, float]] = []
    for result in results:
        truth = result.truth
        shared = shared_areas(truth.corners, truth.corners)
        np.fill_diagonal(shared, 0)
        covered = shared.max(1, initial=0) / areas(truth.corners)
        missed, heights = ~is_found(truth, result.found.over(cut)), sides(truth.corners)[:, 1]
        people = np.flatnonzero(np.isin(truth.labels, roles.people))
        rows += [(result.frame.id, missed[at], heights[at], covered[at]) for at in people]
    items, lost, height, overlap = np.array(rows).reshape(-1, 4).T

    def grouped(places: np.ndarray, names: Sequence[str]) -> list[Misses]:
        groups = []
        for place, name in enumerate(names):
            own = places == place
            frames = items[own & (lost > 0)].astype(int).tolist()
            if rate := proportion(len(frames), total := int(own.sum())):
                unique = list(dict.fromkeys(frames))
                groups.append(
                    Misses(group=name, people=total, missed=len(frames), rate=rate, items=unique)
                )
        return groups

    return (
        grouped(np.digitize(height, HEIGHTS), HEIGHT_NAMES),
        grouped(np.digitize(overlap, OVERLAPS), OVERLAP_NAMES),
    )
