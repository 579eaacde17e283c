"""Splits by cycle. No cycle is ever parted."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from cellwarden.errors import InputError
from cellwarden.items import GAP, OK, TEST, TRAIN, Item
from cellwarden.procedure.cycles import CUTS, cycles_of
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace

# One correct cycle in this many is for the test. The models hold out their own from the rest.
EVERY = 5


def assign(workspace: Workspace, dataset: Dataset, items: Sequence[Item]) -> dict[int, str]:
    """A split for each of `items` that has none. Faulty cycles go to the test."""
    if untimed := next((item for item in items if item.time_s is None), None):
        raise InputError(
            f"{untimed.name}: a work cycle is a video. For a series of stills, give their rate "
            "with --stills-fps."
        )
    cycles = cycles_of(items, CUTS.values(workspace, dataset), {})
    cycles.sort(key=lambda cycle: hashlib.sha256(cycle.name.encode()).digest())
    correct = Counter(c.split for c in cycles if c.split and c.label in (OK, None))
    splits = {item.id: GAP for item in items if not item.split}
    for cycle in cycles:
        split = next((frame.split for frame in cycle.frames if frame.split), None)
        if split is None and cycle.label in (OK, None):
            split = TEST if correct[TEST] < (correct.total() + 1) // EVERY else TRAIN
            correct[split] += 1
        splits |= {frame.id: split or TEST for frame in cycle.frames if not frame.split}
    return splits
