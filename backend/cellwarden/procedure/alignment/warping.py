"""Dynamic time warping, a frame at a time.

A frame may stay at a state for as long as it likes and pass any number of them, so pace is free.
But it pays for every state that it passes, so work that was never seen is not.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Costs = NDArray[np.float64]
Indices = NDArray[np.intp]
# More than any real cost.
BEYOND = 1e6


def advance(before: Costs | None, costs: Costs) -> Costs:
    """(..., states) The cheapest way to each state, after one more frame with these `costs`."""
    passed = costs.cumsum(-1)
    if before is None:
        return passed
    after = before + costs
    entered = np.minimum.accumulate(before - passed, axis=-1)[..., :-1] + passed[..., 1:]
    np.minimum(after[..., 1:], entered, out=after[..., 1:])
    return after


@dataclass(frozen=True)
class Warp:
    states: Indices
    """(frames,) The state that each frame shows."""
    frames: Indices
    """(states,) The frame that shows each state best."""

    @classmethod
    def of(cls, costs: Costs, *, to_the_end: bool = True) -> Self:
        """From (frames, states). States that are not reached take the last frame."""
        totals = [advance(None, costs[0])]
        for row in costs[1:]:
            totals.append(advance(totals[-1], row))
        on_path = np.full(costs.shape, np.inf)
        state = costs.shape[1] - 1 if to_the_end else int(totals[-1].argmin())
        on_path[-1, state + 1 :] = BEYOND
        for frame in range(len(costs) - 1, 0, -1):
            ways = totals[frame - 1][: state + 1] - costs[frame, : state + 1].cumsum()
            ways[-1] += costs[frame, state]
            came = int(ways.argmin())
            passed = slice(min(came + 1, state), state + 1)
            on_path[frame, passed] = costs[frame, passed]
            state = came
        on_path[0, : state + 1] = costs[0, : state + 1]
        return cls(on_path.argmin(1), on_path.argmin(0))


def squared_distances(these: NDArray[np.floating], those: NDArray[np.floating]) -> Costs:
    """(these, those) between rows."""
    across = (these**2).sum(1)[:, None] + (those**2).sum(1) - 2 * these @ those.T
    return np.maximum(across, 0, dtype=np.float64)


def disorders(tracks: Sequence[NDArray[np.floating]]) -> Costs:
    """(tracks, tracks) How much worse each two match in order than frame by frame in any order.

    What differs all the way through, such as the light or a sleeve, costs the same either way.
    """
    lengths = np.array([len(track) for track in tracks])
    found = np.zeros((len(tracks), len(tracks)))
    for at, track in enumerate(tracks[:-1]):
        later = tracks[at + 1 :]
        regrets = np.zeros((len(track), len(later), lengths.max()))
        for other, those in enumerate(later):
            squares = squared_distances(track, those)
            costs = np.log(squares + np.median(squares.min(1)) + 1e-9)
            regrets[:, other, : len(those)] = costs - (costs.min(1)[:, None] + costs.min(0)) / 2
        totals = advance(None, regrets[0])
        for frame in regrets[1:]:
            totals = advance(totals, frame)
        found[at, at + 1 :] = totals[np.arange(len(later)), lengths[at + 1 :] - 1]
    return found + found.T


def jumping_path(costs: Costs, penalty: float, stride: int) -> Indices:
    """(frames,) The cheapest states if moving back, or over `stride` on, costs just `penalty`."""
    states = np.arange(costs.shape[1])
    totals = costs[0] + np.where(states <= stride, 0, penalty)
    sources = np.maximum(states - np.arange(stride + 1)[:, None], 0)
    trail = []
    for row in costs[1:]:
        came = sources[totals[sources].argmin(0), states]
        jumps = totals[came] > totals.min() + penalty
        came = np.where(jumps, totals.argmin(), came)
        totals = totals[came] + jumps * penalty + row
        trail.append(came)
    path = [int(totals.argmin())]
    for came in reversed(trail):
        path.append(int(came[path[-1]]))
    return np.array(path[::-1])
