"""The windows of normal work, in folds that can be held out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellwarden.signals.detector import Floats, Work
from cellwarden.signals.windowed.features import Windows
from cellwarden.signals.windowed.sensors import Character

_FOLDS = 4
_ROWS_AT_ONCE = 4096


def sample(
    named: Sequence[Work], work: Sequence[Floats], window: int, stride: int, character: Character
) -> tuple[Floats, NDArray[np.intp], bool]:
    """(points, 3, sensors) of full windows, the fold of each, and whether folds are repetitions."""
    repetitions: dict[str, dict[str, int]] = defaultdict(dict)
    for each in named:
        known = repetitions[each.activity]
        known.setdefault(each.repetition, len(known))
    points, folds = [], []
    for number, (each, values) in enumerate(zip(named, work, strict=True)):
        windows = Windows(window, character.quiet, character.muscles)
        rows = np.arange(windows.settled - 1, len(values), stride)
        for start in range(0, len(values), _ROWS_AT_ONCE):
            within = rows[slice(*rows.searchsorted([start, start + _ROWS_AT_ONCE]))]
            points.append(windows.see(values[start : start + _ROWS_AT_ONCE])[within - start])
        if len(known := repetitions[each.activity]) > 1:
            folds.append(np.full(len(rows), known[each.repetition] % _FOLDS))
        else:
            blocks = int(np.clip(len(values) // (10 * window), _FOLDS, 6 * _FOLDS))
            folds.append((number + np.arange(len(rows)) * blocks // max(1, len(rows))) % _FOLDS)
    joined = np.concatenate(folds)
    if len(np.unique(joined)) < 2:  # the other repetitions are too short for a window
        joined = np.arange(len(joined)) * _FOLDS // len(joined)
    return np.concatenate(points), joined, any(len(known) > 1 for known in repetitions.values())
