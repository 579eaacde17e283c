"""Steps, named on one cycle and found again in any other."""

from bisect import bisect_right
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, FiniteFloat

from cellwarden.errors import InputError
from cellwarden.items import OK, clean_name
from cellwarden.procedure.cycles import get_cycle
from cellwarden.procedure.judgement import CycleModel, Judgement
from cellwarden.workspace.datasets import Dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

MOST_STEPS = 200


class Steps(BaseModel, frozen=True):
    starts: tuple[tuple[FiniteFloat, str], ...]
    """Seconds from the cycle's start, rising, and the name of the step that begins there."""


STEPS = Ledger("steps", Steps)
"""By cycle. No model learns from them, so they can be named after the training."""


class Span(NamedTuple):
    name: str
    start_s: float
    end_s: float


def name_steps(workspace: Workspace, dataset: str, cycle: str, starts: Mapping[float, str]) -> None:
    """Replace the steps of a correct cycle. `starts` gives each name by its time in seconds."""
    if len(starts) > MOST_STEPS:
        raise InputError(f"A cycle takes up to {MOST_STEPS} steps, not {len(starts)}.")
    with workspace.write("name steps") as write:
        found = get_dataset(workspace, dataset)
        named = get_cycle(workspace, found, cycle)
        if starts and named.label != OK:
            raise InputError(f"'{cycle}' is not labelled Ok. Name the steps on a correct cycle.")
        for time_s, name in starts.items():
            if not 0 <= time_s <= named.seconds + 0.01:
                raise InputError(
                    f"'{name}' cannot begin at {time_s:g} s: '{cycle}' lasts {named.seconds:.1f} s."
                )
        steps = tuple((at, clean_name(starts[at], "step")) for at in sorted(starts))
        STEPS.put(write, {cycle: Steps(starts=steps) if steps else None}, found)
        write.detail = {"dataset": found.name, "cycle": cycle, "steps": len(steps)}


def named_steps(workspace: Workspace, dataset: Dataset) -> dict[str, Steps]:
    return STEPS.values(workspace, dataset)


def reference_of(
    model: CycleModel, named: Mapping[str, Steps], judged: Judgement, among: Collection[str]
) -> tuple[str, list[float]] | None:
    """The correct cycle to show beside a judged one, and its time at each of `judged.times`.

    Of its sequence's cycles `among` these: the one with named steps, or else the most typical.
    """
    if judged.sequence is None:
        return None
    cycles = model.sequences[judged.sequence]
    name = min((n for n in cycles if n in among), key=lambda n: n not in named, default=None)
    return None if name is None else (name, np.array(cycles[name])[judged.states].tolist())


def step_bar(model: CycleModel, named: Mapping[str, Steps], judged: Judgement) -> list[Span]:
    """The steps of a judged cycle as they were done. Empty if its sequence has none named."""
    name, times = reference_of(model, named, judged, named) or ("", [])
    if name not in named:
        return []
    starts = named[name].starts
    numbers = [bisect_right(starts, time_s, key=lambda step: step[0]) - 1 for time_s in times]
    spans, at = [], 0
    for number, frames in groupby(numbers):
        first, at = at, at + len(list(frames))
        if number >= 0:
            end_s = judged.times[min(at, len(numbers) - 1)]
            spans.append(Span(starts[number][1], judged.times[first], end_s))
    return spans


def step_at(spans: list[Span], time_s: float | None) -> str | None:
    begun = [span.name for span in spans if time_s is not None and span.start_s <= time_s]
    return begun[-1] if begun else None
