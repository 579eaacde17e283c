"""Which run to use, from how each did in the same validation trials."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from cellwarden.evaluation.intervals import ALPHA
from cellwarden.prose import duration

FALSE_ALARM_RATE = 0.01
# Times within a tenth of each other change places from one measurement to the next.
_SAME_SPEED = 1.1


@dataclass(frozen=True)
class Candidate:
    run: str
    caught: NDArray[np.bool_]
    """(trials,)"""
    ms: float

    @property
    def count(self) -> int:
        return int(self.caught.sum())


@dataclass(frozen=True)
class Recommendation:
    run: str
    tied: list[str]
    """The runs that the trials cannot tell from the one that caught most, itself included."""
    sentence: str


def mcnemar(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> float:
    """The exact two-sided p-value that two runs catch as many. Trials they agree on say nothing."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def recommend(candidates: Sequence[Candidate]) -> Recommendation:
    """The run that catches most or, among those that tie with it, the fastest."""
    leader, *others = sorted(candidates, key=lambda c: (-c.count, c.ms))
    # The leader is picked after the fact, so every pair counts towards Bonferroni's correction.
    level = ALPHA / max(1, len(candidates) * len(others) // 2)
    tied = [leader, *(c for c in others if mcnemar(leader.caught, c.caught) > level)]
    quick = [c for c in tied if c.ms <= _SAME_SPEED * min(c.ms for c in tied)]
    chosen = quick[0]
    caught = f"{chosen.count} of {len(chosen.caught)} validation intrusions"
    if not others:
        sentence = f"'{chosen.run}' has no run to compare with; it caught {caught}."
    elif len(tied) == 1:
        sentence = (
            f"Use '{chosen.run}': it caught {caught}, clearly more than the next best, "
            f"'{others[0].run}' ({others[0].count}), at the same false-alarm rate."
        )
    else:
        rival = next(c for c in tied if c is not chosen)
        more = f" and {len(tied) - 2} more" * (len(tied) > 2)
        tie = f"it ties with '{rival.run}'{more} ({caught} caught, against {rival.count})"
        if len(quick) > 1:
            sentence = f"Use '{chosen.run}' or '{quick[1].run}', as fast as each other: " + (
                f"they tie, with {chosen.count} and {quick[1].count} of {len(chosen.caught)} "
                "validation intrusions caught."
            )
        else:
            speed = f"{duration(chosen.ms / 1000)} a frame against {duration(rival.ms / 1000)}"
            sentence = f"Use '{chosen.run}': {tie} and is faster, {speed}."
    return Recommendation(chosen.run, [c.run for c in tied], sentence)
