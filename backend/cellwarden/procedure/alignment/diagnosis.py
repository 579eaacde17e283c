"""From the evidence against a cycle to what went wrong, when and where."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellwarden.inference.networks import Array
from cellwarden.procedure.alignment.evidence import AROUND, CALM, Evidence, Trace
from cellwarden.procedure.alignment.warping import Indices, Warp, jumping_path
from cellwarden.procedure.faults import EXCHANGED, MISSING, UNFINISHED, UNFIXED

# Correct work passes no more states than this between two frames.
STRIDE = 4
# Fewer moving frames in a row than this may be odd by chance.
RUN = 3
# A wrong part first shows with this share of its strangeness, since the hand still hides the rest.
FIRST_SIGN = 0.2


@dataclass(frozen=True)
class Diagnosis:
    fault: str
    began: int
    """The number of the frame."""
    shown: int
    """The frame on which it shows best."""
    heat: Array
    """(places,) On that frame; 1 is the limit."""


def states_of(trace: Trace, sequence: int, limits: Evidence, *, faulty: bool) -> Indices:
    """(frames,) The state that each frame shows, with hindsight."""
    costs = np.array([stride.costs[sequence] for stride in trace.strides])
    if faulty:
        states = jumping_path(costs, limits.disorder / 2, STRIDE)
    else:
        states = Warp.of(costs - costs.min(1, keepdims=True)).states
    frames = [stride.frame for stride in trace.strides]
    return states[np.searchsorted(frames, np.arange(len(trace.times)), "right") - 1]


def diagnose(trace: Trace, limits: Evidence) -> Diagnosis:
    """Of a finished cycle with some evidence over its limit."""
    over = np.array(trace.closed()) > limits
    kinds = zip(limits._fields, over.T, strict=True)
    first = {kind: int(own.argmax()) for kind, own in kinds if own.any()}
    sequence, _, ending = trace.ending()
    strides, last = trace.strides, len(trace.times) - 1
    frames = [stride.frame for stride in strides]
    strangeness = np.array([stride.strangeness for stride in strides])

    def since(values: ArrayLike, level: float, kind: str) -> int:
        return frames[_onset(np.asarray(values)[: bisect_right(frames, first[kind])], level)]

    onsets = {}
    if "leap" in first:
        onsets["leap"] = first["leap"] - AROUND
    if "disorder" in first:
        rises = np.diff([stride.regret for stride in strides], prepend=0)
        onsets["disorder"] = since(rises, 1.5 * limits.disorder / trace.window, "disorder")
    if "departure" in first:
        costs = [stride.cost for stride in strides]
        onsets["departure"] = since(costs, limits.departure, "departure")
    out_of_order = bool(onsets)
    # Where the order gives a time, a faint sign must not move it back.
    sign = 0.5 if out_of_order else FIRST_SIGN
    if "lasting" in first:
        lasting = trace.lasting(bisect_right(frames, first["lasting"]))
        level = CALM + sign * (lasting.max() - CALM)
        onsets["lasting"] = since(strangeness[:, lasting.argmax()], level, "lasting")
    # A last frame may be wrong for the end only because the work has not got that far.
    spoiled = "end" in first and strangeness[-1].max() > (limits.end + ending.max()) / 2 - CALM / 2
    if spoiled and "undone" not in first:
        level = CALM + sign * (ending.max() - CALM)
        onsets["end"] = since(strangeness[:, ending.argmax()], level, "end")

    path = states_of(trace, sequence, limits, faulty=True)
    if out_of_order and (jump := _first_jump(path)) is not None:
        onsets["jump"] = jump
    peak = Evidence(*np.max(trace.closed(), 0) / limits)
    if not onsets or peak.undone > max(1, peak.disorder, peak.departure):
        fault = UNFINISHED
    elif out_of_order:
        strays = np.array([s.costs[sequence][path[s.frame]] for s in strides]) > limits.departure
        fault = _kind(path[frames], strays, peak, trace.window)
    else:
        fault = UNFIXED
    began = min(onsets.values(), default=last)
    if not onsets or (fault == UNFIXED and "end" in first):
        return Diagnosis(fault, began, last, ending / limits.end)
    soon = [at for at, frame in enumerate(frames) if frame >= began][: trace.window] or [-1]
    shown = max(soon, key=lambda at: strangeness[at].max())
    return Diagnosis(fault, began, frames[shown], strangeness[shown] / limits.lasting)


def _kind(path: Indices, strays: NDArray[np.bool_], peak: Evidence, step: int) -> str:
    """`path` and `strays` are by stride, `peak` is in limits, and `step` in states."""
    moves, run = np.diff(path, prepend=0), np.ones(RUN)
    # Exchanged steps are made up for: the work goes back, or strays for a while, and ends well.
    detours = moves.min() < -STRIDE or np.convolve(strays, run).max() == RUN
    if detours and not strays[-1] and peak.end < max(1, peak.lasting / 2):
        return EXCHANGED
    passes_over = np.convolve(moves - np.median(moves), run).max() >= step / 2
    return MISSING if passes_over or max(peak.disorder, peak.leap, peak.undone) > 1 else UNFIXED


def _first_jump(path: Indices) -> int | None:
    """The first frame that is out of its place."""
    moves = np.diff(path)
    jumps = (np.flatnonzero(np.abs(moves) > STRIDE) + 1).tolist()
    firsts = list(jumps)
    for at, until in pairwise([*jumps, len(path)]):
        # Work that is gone back to and was hardly seen before was passed over, if with no jump.
        before = (path[:at] > path[at]) & (path[:at] <= path[until - 1])
        if path[at] < path[at - 1] and before.sum() < (until - at) / 2:
            firsts.append(int(np.argmax(path > path[at] + 1)))
    return min(firsts, default=None)


def _onset(values: Array, level: float) -> int:
    """The start of the closing stretch that lies furthest above `level` in sum."""
    return len(values) - 1 - int((values[::-1] - level).cumsum().argmax())
