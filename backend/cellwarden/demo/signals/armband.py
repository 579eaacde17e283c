"""An armband of eight raw EMG electrodes at 200 Hz, worn on different days."""

import numpy as np

from cellwarden.signals.detector import Floats

RATE = 200
GESTURES = 8
"""The first is rest."""
_ELECTRODES, _MUSCLES = 8, 9


class Arm:
    """One person, whose gestures each use some muscles more than others."""

    def __init__(self, seed: int) -> None:
        self._random = random = np.random.default_rng(seed)
        self._places = (np.arange(_MUSCLES) + random.uniform(-0.3, 0.3, _MUSCLES)) / _MUSCLES
        self._sizes = random.lognormal(0, 0.35, _MUSCLES)
        strengths = random.lognormal(np.log(35), 0.45, (GESTURES, 1))
        self._gestures = random.dirichlet(np.full(_MUSCLES, 0.5), GESTURES) ** 0.7 * strengths
        self._gestures[0] = 0
        self.put_on()

    def put_on(self) -> None:
        """A new day: the band is turned a little, and skin and habits differ."""
        random = self._random
        around = (np.arange(_ELECTRODES) + random.normal(0, 0.2)) / _ELECTRODES
        apart = ((self._places[:, None] - around + 0.5) % 1 - 0.5) * _ELECTRODES
        reach = (np.exp(-(apart**2) / (2 * 0.65**2)) + 0.06) * self._sizes[:, None]
        self._reach = reach * random.lognormal(0, 0.13, _ELECTRODES)
        self._floor = random.lognormal(np.log(1.4), 0.2, _ELECTRODES)
        self._habits = random.lognormal(0, 0.15, self._gestures.shape)
        self._tone = random.lognormal(0, 0.5, _MUSCLES)

    def hold(self, gesture: int, seconds: float = 5.0) -> Floats:
        """(rows, 8) as the band's signed 8-bit counts."""
        random, rows = self._random, np.arange(round(seconds * RATE))
        knots = np.linspace(0, len(rows), 8)
        waver = [np.interp(rows, knots, random.normal(0, 0.13, 8)) for _ in range(_MUSCLES + 1)]
        effort = self._gestures[gesture] * self._habits[gesture] * random.lognormal(0, 0.25)
        effort = effort * random.lognormal(0, 0.2, _MUSCLES) * np.exp(waver[1:] + waver[0]).T
        effort = effort * (1 + 0.6 * np.exp(-rows / 120))[:, None]
        effort += self._tone * random.lognormal(0, 0.3, _MUSCLES)
        # Half of what an electrode picks up, its neighbours pick up too.
        shared = effort * random.laplace(0, 0.5, effort.shape) @ self._reach
        own = np.sqrt(effort**2 @ self._reach**2 / 2 + self._floor**2)
        return np.clip((shared + own * random.normal(size=own.shape) - 0.7).round(), -128, 127)
