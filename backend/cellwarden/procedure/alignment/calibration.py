"""The limit of each kind of evidence, from cycles that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellwarden.inference.networks import Array
from cellwarden.procedure.alignment.evidence import Evidence, Trace
from cellwarden.procedure.alignment.routine import Examples, Routine
from cellwarden.procedure.alignment.sequences import ENOUGH_TO_DOUBT
from cellwarden.procedure.alignment.warping import Indices
from cellwarden.procedure.edits import EDITS, edited, paced
from cellwarden.procedure.judgement import FEWEST_CYCLES
from cellwarden.procedure.limits import limit_of
from cellwarden.progress import Progress

# Up to this many cycles, each is left out by itself.
FOLDS = 6
# A slower cycle needs no trial: it adds only frames that fit, and pauses.
PACES = (1.0, 1.4)
# Cycles that are all but equal, such as a robot's, would set limits that noise can pass.
LEAST = Evidence(disorder=3, departure=1, leap=1.6, lasting=1.1, undone=4, end=1.1)
# A cycle this many times over the limits that the others set is taken to be mislabelled.
SUSPECT = 1.5


@dataclass(frozen=True)
class Calibration:
    sequences: list[list[int]]
    """The cycles that are trusted."""
    limits: Evidence
    held_out: list[Evidence]
    edited: list[Evidence]


def calibrate(
    examples: Examples,
    cycles: Sequence[Array],
    sequences: list[list[int]],
    rate: float,
    rng: np.random.Generator,
    progress: Progress,
) -> Calibration:
    """`rate` is the share of correct cycles that may pass any of the limits."""
    dealt = [cycle for sequence in sequences for cycle in sequence]
    held_out: dict[int, Evidence] = {}
    faulty: list[Evidence] = []
    for fold in progress.track("Judging held-out cycles", range(min(FOLDS, len(dealt)))):
        held = dealt[fold::FOLDS]
        routine, _ = examples.learn([[c for c in own if c not in held] for own in sequences])
        for at in held:
            frames = len(cycles[at])
            trials = (_peak(routine, cycles[at], paced(frames, pace)) for pace in PACES)
            held_out[at] = Evidence.peak(trials)
            order, _ = edited(frames, EDITS[len(faulty) % len(EDITS)], rng)
            faulty.append(_peak(routine, cycles[at], order))

    # One faulty cycle among the correct ones would raise the limits until its like passed.
    suspects = _suspects(held_out, rate) if len(dealt) >= ENOUGH_TO_DOUBT else set()
    trusted = [[cycle for cycle in own if cycle not in suspects] for own in sequences]
    if suspects and (trusted := [own for own in trusted if len(own) >= FEWEST_CYCLES]):
        return calibrate(examples, cycles, trusted, rate, rng, progress)
    peaks = list(held_out.values())
    return Calibration(sequences, _limits(peaks, rate), peaks, faulty)


def _limits(peaks: Sequence[Evidence], rate: float) -> Evidence:
    limits = (limit_of(own, rate / len(LEAST)) for own in zip(*peaks, strict=True))
    return Evidence.peak([Evidence(*limits), LEAST])


def _suspects(held_out: dict[int, Evidence], rate: float) -> set[int]:
    """Held against limits set without the worst tenth, so that a few cannot hide each other."""
    ordered = np.sort(list(held_out.values()), axis=0)
    limits = _limits([Evidence(*row) for row in ordered[: len(ordered) * 9 // 10]], rate)
    return {cycle for cycle, peak in held_out.items() if max(np.divide(peak, limits)) > SUSPECT}


def _peak(routine: Routine, cycle: Array, order: Indices) -> Evidence:
    trace = Trace(routine, 1.0)
    for time, at in enumerate(order):
        trace.see(cycle[at], time)
    return Evidence.peak(trace.closed())
