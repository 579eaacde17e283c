"""How far each feature may stray: by what repetitions differ, and by what they cannot show."""

from collections.abc import Sequence

import numpy as np

from cellwarden.signals.detector import Floats
from cellwarden.signals.windowed.features import ACTIVITY, CHANGE, LEVEL, block_means
from cellwarden.signals.windowed.sensors import Character

# A band put on again shifts each level by this share of its spread, and each muscle's gain by
# this much in natural logarithms.
_OFFSET, _GAIN = 0.15, 0.2
# Industrial sensors are commonly rated to half a percent of their reading.
_ACCURACY = 0.005
_MOST_DRIFT = 50.0
# In standard deviations a second, over a time in which noise averages out.
_FASTEST_DRIFT, _CALM_S = 0.5, 1.0
# With more independent swings than this, training has seen how far a sensor wanders.
_ENOUGH_SWINGS = 20
# Change and activity have heavier tails than level, so they get this many times the room.
ROOM = np.array([1.0, 2.0, 2.0])[:, None]


def drift(
    work: Sequence[Floats],
    window: int,
    rate: float | None,
    character: Character,
    unexplained: Floats,
) -> Floats:
    """(sensors,) How many times further than in training a level may wander.

    A slow sensor, such as a temperature, shows little of its range in a short recording. That
    does not hold for one whose levels came again in other repetitions, which leaves little of its
    variance `unexplained`, nor for one that swung many times, or ever moved fast.
    """

    def moves(rows: int) -> Floats:
        return np.concatenate([np.diff(block_means(values, rows), axis=0) for values in work])

    swings = (moves(window) ** 2).sum(axis=0) / 2
    doubt = np.clip((unexplained - 0.15) / 0.25, 0, 1) * _ENOUGH_SWINGS
    doubt /= np.maximum(swings, _ENOUGH_SWINGS)
    if rate:
        rows = max(window, round(_CALM_S * rate))
        doubt *= np.abs(moves(rows)).max(axis=0, initial=0) * rate / rows < _FASTEST_DRIFT
    slowness = np.minimum(1 / character.roughness, _MOST_DRIFT)
    # Where all are slow, the movement is in their levels.
    return (slowness / slowness.min()) ** doubt


def leeway(
    misfit: Floats, drifts: Floats, character: Character, reading: Floats, still: Floats
) -> Floats:
    """(3, sensors) The standard deviation of ordinary change, beyond the held-out `misfit`.

    `reading` is each sensor's mean over its spread, and `still` is 1 for one that never moved.
    """
    ordinary = np.zeros_like(misfit)
    # Far from zero, as in kelvins or pascals, half a percent would hide everything. A sensor
    # that stood steady gets no more than its own spread.
    accuracy = np.minimum(_ACCURACY * np.abs(reading), drifts**2)
    offset = np.where(character.muscles, 0.5, _OFFSET) * (1 - still)
    wander = misfit[LEVEL] ** 2 * (drifts**2 - 1)
    ordinary[LEVEL] = np.sqrt(wander + offset**2 + accuracy**2 + character.coarse_step**2 / 4)
    ordinary[CHANGE] = np.maximum(character.muscles, character.coarse_step) / 2
    ordinary[ACTIVITY] = _GAIN
    return ordinary
