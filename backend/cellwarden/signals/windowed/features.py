"""Three features a sensor, from the rows up to now: its level, its change and its activity."""

import numpy as np

from cellwarden.signals.detector import Floats

LEVEL, CHANGE, ACTIVITY = range(3)
# The mean size of fewer steps than this is too noisy to compare.
FEWEST_STEPS = 32
# How hard a gesture is made varies more than which muscles make it, so this share of the
# muscles' common activity is taken out.
_EFFORT = 0.4


class Windows:
    """Running windows over one recording. Pieces of any length give the same features."""

    def __init__(self, window: int, quiet: Floats, muscles: Floats) -> None:
        """`quiet` is the activity that counts as none, and `muscles` is 1 for a raw EMG sensor."""
        self._window, self._steps = window, max(window, FEWEST_STEPS)
        self._quiet, self._muscles = quiet, muscles
        self._effort = _EFFORT * muscles / max(1.0, muscles.sum())
        self.settled = max(2 * window, self._steps + 1)
        """From this many rows on, every window is full."""
        self._past = np.zeros((self.settled, len(quiet)))
        self.seen = 0

    def see(self, rows: Floats) -> Floats:
        """(rows, 3, sensors), from standardised (rows, sensors)."""
        window, old, new = self._window, self.settled, len(rows)
        values = np.concatenate([self._past, rows])
        steps = np.abs(values[1:] - values[:-1])
        if self.seen < old:
            steps[old - self.seen - 1] = 0  # the first row is no step
        sums, travelled = values.cumsum(axis=0), steps.cumsum(axis=0)
        count = self.seen + np.arange(1.0, new + 1)[:, None]

        features = np.empty((new, 3, rows.shape[1]))
        now, before = sums[old:], sums[old - window : -window]
        features[:, LEVEL] = level = (now - before) / np.minimum(count, window)
        earlier = (before - sums[old - 2 * window : -2 * window]) / window
        features[:, CHANGE] = (level - earlier) * (count >= 2 * window)
        moved = travelled[old - 1 :] - travelled[old - 1 - self._steps : -self._steps]
        activity = np.log(moved / np.minimum(np.maximum(count - 1, 1), self._steps) + self._quiet)
        features[:, ACTIVITY] = activity - (activity @ self._effort)[:, None] * self._muscles
        self._past, self.seen = values[-old:], self.seen + new
        return features

    def trust(self, first: int, rows: int, noise: Floats) -> Floats:
        """(rows, 3, sensors) Weights of 0 to 1 for rows `first` on, whose windows may be short.

        `noise` is (3, sensors): the variance that one row gives a feature, over its tolerance's.
        """
        count = first + np.arange(1.0, rows + 1)[:, None]
        trust = np.empty((rows, *noise.shape))
        lacking = np.maximum(1 / count - 1 / self._window, 0)
        trust[:, LEVEL] = (1 + noise[LEVEL] * lacking) ** -0.5
        trust[:, CHANGE] = count >= 2 * self._window
        lacking = np.maximum(1 / np.maximum(count - 1, 1) - 1 / self._steps, 0)
        trust[:, ACTIVITY] = (1 + noise[ACTIVITY] * lacking) ** -0.5 * (count > 4)
        return trust


def block_means(values: Floats, rows: int) -> Floats:
    """(blocks, sensors) The mean of each `rows` rows."""
    whole = len(values) // rows
    return values[: whole * rows].reshape(whole, rows, values.shape[1]).mean(axis=1)
