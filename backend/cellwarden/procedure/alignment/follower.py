"""One cycle before the aligning model, from its first picture to its judgement."""

from collections.abc import Callable

import numpy as np

from cellwarden.inference.networks import Array
from cellwarden.media.images import Picture
from cellwarden.procedure.alignment.diagnosis import diagnose, states_of
from cellwarden.procedure.alignment.evidence import Evidence, Trace
from cellwarden.procedure.faults import OUT_OF_ORDER, UNFIXED
from cellwarden.procedure.judgement import Judgement, Moment
from cellwarden.verdicts import DOUBT

# The share of a sequence's states that counts as its opening, and as its close.
EDGE = 0.12


def score_of(evidence: Evidence, limits: Evidence) -> float:
    """The strongest evidence, as a multiple of its limit."""
    return float(np.max(np.divide(evidence, limits)))


class Aligner:
    def __init__(
        self,
        describe: Callable[[Picture], Array],
        grid: tuple[int, int],
        trace: Trace,
        limits: Evidence,
    ) -> None:
        self._describe = describe
        self._grid = grid
        self._trace = trace
        self._limits = limits
        self._ended_well = False

    def see(self, picture: Picture, time_s: float) -> Moment:
        trace, limits = self._trace, self._limits
        evidence = trace.see(self._describe(picture), time_s)
        score, stride = score_of(evidence, limits), trace.strides[-1]
        if not self._ended_well and stride.state >= (1 - EDGE) * len(stride.costs[stride.sequence]):
            self._ended_well = score_of(trace.closed()[-1], limits) <= 1
        places = stride.strangeness if score > 1 else trace.lasting()
        fault = UNFIXED if evidence.lasting / limits.lasting >= score else OUT_OF_ORDER
        return Moment(score, (places / limits.lasting).reshape(self._grid), fault)

    def is_over(self) -> bool:
        costs = self._trace.strides[-1].costs
        best = min(costs, key=np.min)
        opens = best.argmin() <= EDGE * len(best) and best.min() < self._limits.departure
        return bool(self._ended_well and opens)

    def is_under_way(self) -> bool:
        return any(s.state > 2 * EDGE * len(s.costs[s.sequence]) for s in self._trace.strides)

    def finish(self) -> Judgement:
        trace, limits = self._trace, self._limits
        scores = np.nan_to_num(np.divide(trace.closed(), limits).max(1), nan=DOUBT)
        sequence, _, ending = trace.ending()
        found = diagnose(trace, limits) if scores.max() > 1 else None
        heat = found.heat if found else ending / limits.end
        return Judgement(
            score=scores.max(),
            fault=found.fault if found else None,
            at_s=trace.times[found.began] if found else None,
            heatmap=heat.reshape(self._grid).astype(float).round(2).tolist(),
            shown_s=trace.times[found.shown if found else -1],
            times=np.round(trace.times, 3).tolist(),
            scores=scores.round(3).tolist(),
            sequence=sequence,
            states=states_of(trace, sequence, limits, faulty=bool(found)).tolist(),
        )
