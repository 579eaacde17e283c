"""Sixteen force sensors around a forearm, while the hand pushes a robot along a path."""

from collections.abc import Sequence

import numpy as np

from cellwarden.signals.detector import Floats

RATE = 12.0
SENSORS = tuple(f"fsr{number:02}" for number in range(1, 17))
_X, _Y, _Z = np.eye(3)
# The directions in which the hand pushes, in turn: the paper's activities.
NORMAL = {
    "1D-X": (_X, -_X),
    "1D-Y": (_Y, -_Y),
    "1D-Z": (_Z, -_Z),
    "2D-XY": (_X, _Y, -_X, -_Y),
    "2D-YZ": (_Y, _Z, -_Y, -_Z),
    "3D-XYZ": (_X, _Y, _Z, -_X, -_Y, -_Z),
}
UNSAFE = "2D-XZ"
# Each stroke is one of normal work. Only the posture of the wrist and the corners are new.
PATHS = NORMAL | {UNSAFE: (_X, _Z, -_X, -_Z)}
_MUSCLES = 10
_STROKE_S = 1.4


class Wearer:
    """One person's forearm."""

    def __init__(self, seed: int) -> None:
        random = np.random.default_rng(seed)
        pulls = random.normal(size=(3, _MUSCLES))
        self._pulls = pulls / np.linalg.norm(pulls, axis=0)
        self._postures = {name: random.uniform(0, 0.55, _MUSCLES) for name in PATHS}
        self._places = (np.arange(_MUSCLES) + random.uniform(-0.3, 0.3, _MUSCLES)) / _MUSCLES
        self._preload = random.uniform(0.2, 0.6, len(SENSORS))

    def record(self, doing: Sequence[tuple[str, float]], seed: int) -> Floats:
        """(rows, 16) in volts, for activities and their seconds. The band is put on anew."""
        random = np.random.default_rng(seed)
        effort = np.concatenate([self._effort(name, seconds, random) for name, seconds in doing])
        # Muscles and tissue take a quarter of a second to follow.
        for row in range(1, len(effort)):
            effort[row] += (effort[row - 1] - effort[row]) * np.exp(-1 / (0.25 * RATE))

        around = np.arange(len(SENSORS)) / len(SENSORS) + random.normal(0, 0.003)
        apart = (self._places[:, None] - around + 0.5) % 1 - 0.5
        pressure = effort @ np.exp(-((apart / 0.07) ** 2)) + self._preload
        creep = 1 + 0.03 * (1 - np.exp(-np.arange(len(effort)) / (30 * RATE)))
        pressure *= random.lognormal(0, 0.03, len(SENSORS)) * creep[:, None]
        volts = 5 * pressure / (pressure + 1.5)
        return (volts + random.normal(0, 0.012, volts.shape)).round(3)

    def _effort(self, activity: str, seconds: float, random: np.random.Generator) -> Floats:
        """(rows, muscles)"""
        rows, path = round(seconds * RATE), np.array(PATHS[activity])
        lengths = random.uniform(0.8, 1.2, rows) * _STROKE_S * RATE
        stroke = np.searchsorted(lengths.cumsum(), np.arange(rows))
        aims = path[np.arange(rows) % len(path)] + random.normal(0, 0.05, (rows, 3))
        force = (aims * random.lognormal(0, 0.08, (rows, 1)))[stroke]
        posture = self._postures[activity] * random.lognormal(0, 0.06, _MUSCLES)
        return np.maximum(force @ self._pulls, 0) + posture
