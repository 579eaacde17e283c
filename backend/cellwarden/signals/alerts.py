"""From unusual rows to alerts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.signals.detector import Floats
from cellwarden.signals.recording import runs

# An alert that comes back within this is still the same alert.
_LULL_S = 1.0


class Alert(NamedTuple):
    start: int
    end: int


def raised(
    unsafe: NDArray[np.bool_], faulty: NDArray[np.bool_], rule: AlarmRule
) -> NDArray[np.bool_]:
    """(rows,) Where the run's k-of-n rule holds. A fault waits for no rule."""
    return rule.stops(unsafe) | faulty


def alerts(held: NDArray[np.bool_], rule: AlarmRule) -> list[Alert]:
    found: list[Alert] = []
    for start, end in runs(held):
        if held[start]:
            again = found and start - found[-1].end < max(2, _LULL_S * rule.fps)
            found.append(Alert(found.pop().start if again else start, end))
    return found


def shares(blame: NDArray[np.float32]) -> Floats:
    """(sensors,) Each sensor's share of the blame for some rows, which count alike."""
    total = (blame / np.maximum(blame.sum(axis=1, keepdims=True), 1e-30)).sum(axis=0, dtype=float)
    return total / max(total.sum(), 1e-30)
