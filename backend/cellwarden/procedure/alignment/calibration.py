"""The limit of each kind of evidence, from cycles that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellwarden.inference.networks import Array
from cellwarden.procedure.alignment.evidence import Evidence, Trace
from cellwarden.procedure.alignment.routine import Examples, Routine
from cellwarden.procedure.alignment.warping import Indices
from cellwarden.procedure.edits import EDITS, edited, paced
from cellwarden.procedure.limits import limit_of
from cellwarden.progress import Progress

# Up to this many cycles, each is left out by itself.
FOLDS = 6
# A slower cycle needs no trial: it adds only frames that fit, and pauses.
PACES = (1.0, 1.4)
# Cycles that are all but equal, such as a robot's, would set limits that noise can pass.
LEAST = Evidence(disorder=3.0, departure=1.0, leap=1.6, lasting=1.0, undone=2.0, end=1.0)


@dataclass(frozen=True)
class Calibration:
    limits: Evidence
    held_out: list[Evidence]
    edited: list[Evidence]


def calibrate(
    examples: Examples,
    cycles: Sequence[Array],
    sequences: Sequence[list[int]],
    rate: float,
    rng: np.random.Generator,
    progress: Progress,
) -> Calibration:
    """`rate` is the share of correct cycles that may pass any of the limits."""
    dealt = [cycle for sequence in sequences for cycle in sequence]
    held_out, faulty = [], []
    for fold in progress.track("Judging held-out cycles", range(min(FOLDS, len(dealt)))):
        held = dealt[fold::FOLDS]
        routine, _ = examples.learn([[c for c in own if c not in held] for own in sequences])
        for cycle in (cycles[at] for at in held):
            trials = (_peak(routine, cycle, paced(len(cycle), pace)) for pace in PACES)
            held_out.append(Evidence.peak(trials))
            order, _ = edited(len(cycle), EDITS[len(faulty) % len(EDITS)], rng)
            faulty.append(_peak(routine, cycle, order))
    limits = (limit_of(peaks, rate / len(LEAST)) for peaks in zip(*held_out, strict=True))
    return Calibration(Evidence.peak([Evidence(*limits), LEAST]), held_out, faulty)


def _peak(routine: Routine, cycle: Array, order: Indices) -> Evidence:
    trace = Trace(routine, 1.0)
    for time, at in enumerate(order):
        trace.see(cycle[at], time)
    return Evidence.peak(trace.closed())
