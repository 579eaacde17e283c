"""What kind of signal each sensor gives, read from normal work."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellwarden.signals.detector import Floats
from cellwarden.signals.windowed.features import FEWEST_STEPS, block_means

WINDOW_S = 0.4
SHORTEST_WINDOW = 10
# Armbands that write no clock sample at some 200 Hz.
_MUSCLE_WINDOW = 80
# A sensor that changes in fewer rows than this is coarse: one step of it means little.
_COARSE = 0.02


@dataclass(frozen=True)
class Character:
    """Each array is (sensors,), in standard deviations of the sensor."""

    roughness: Floats
    """The share of the variance that is new in each row: 1 for noise, near 0 for a slow signal."""
    muscles: Floats
    """1 for a raw muscle signal: noise whose strength carries the movement."""
    quiet: Floats
    coarse_step: Floats
    """The step of a coarse sensor, else 0."""

    @classmethod
    def of(
        cls, work: Sequence[Floats], centre: Floats, spread: Floats, rate: float | None
    ) -> "Character":
        steps = np.abs(np.concatenate([np.diff(values, axis=0) for values in work]))
        roughness = np.clip((steps**2).mean(axis=0) / 2, 1e-6, 1)
        activity = block_means(steps, min(FEWEST_STEPS, len(steps)))

        smallest = np.where(steps > 0, steps, np.inf).min(axis=0)
        smallest = np.where(np.isfinite(smallest), smallest, list(map(_last_digit, centre)))
        # A switch is no coarse reading: its one step is all that it has to say.
        coarse = ((steps > 0).mean(axis=0) < _COARSE) & (np.abs(centre / spread) > 2 * smallest)
        coarse_step = np.where(coarse, smallest, 0)
        quiet = 0.2 * np.maximum(np.quantile(activity, 0.25, axis=0), activity.mean(axis=0) / 8)
        quiet = np.maximum(quiet, np.maximum(coarse_step, 1e-6))

        # Sampled at a kilohertz or more, a muscle's noise is smooth from one row to the next.
        noisy = roughness > (0.02 if rate and rate > 400 else 0.45)
        # The activity of steady noise varies by a sixth between blocks.
        swelling = noisy & (np.log(activity + quiet).std(axis=0) > 0.33)
        swings = np.abs(centre / spread) < 0.5
        muscles = noisy & swings if (swelling & swings).mean() >= 0.25 else swelling & swings
        if swelling.mean() > 0.5:  # rectified, or around the middle of a converter's range
            muscles = noisy
        return cls(roughness, muscles.astype(float), quiet, coarse_step)

    def window(self, rate: float | None, longest: int) -> int:
        """In rows. `longest` is the longest stretch of work."""
        rows = round(WINDOW_S * (rate or 0))
        if self.muscles.any() and rows < FEWEST_STEPS:
            rows = _MUSCLE_WINDOW
        return max(min(rows, longest // 5), SHORTEST_WINDOW)


def _last_digit(value: float) -> float:
    return next((10.0**-n for n in range(7) if abs(round(value, n) - value) < 1e-9), 1e-6)
