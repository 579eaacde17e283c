"""Fitting and asking the windowed model."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from pydantic import Field

from cellwarden import models
from cellwarden.errors import InputError
from cellwarden.evaluation.thresholds import Tail
from cellwarden.progress import Progress
from cellwarden.signals.detector import (
    Detector,
    Fitted,
    Floats,
    Follower,
    Lessons,
    Readings,
    scale_of,
    standardised,
)
from cellwarden.signals.windowed.features import CHANGE, FEWEST_STEPS, LEVEL, Windows
from cellwarden.signals.windowed.folds import sample
from cellwarden.signals.windowed.lasting import WINDOWS, Lasting, weights
from cellwarden.signals.windowed.misfit import learn_pattern, read
from cellwarden.signals.windowed.postures import cover, enough, held_out_misfit, nearest
from cellwarden.signals.windowed.sensors import Character
from cellwarden.signals.windowed.tolerance import ROOM, drift, leeway

_MOST_POINTS = 20_000
_MOST_VALUES = 2_000_000
_WINDOWS_A_POSTURE = 4
_ROUNDS = 2
_TINY = 1e-6
# The activity of a moving level comes in bursts, so part of a window says next to nothing of it.
_MOVING_ACTIVITY = 1000.0


class WindowedSettings(models.Settings):
    window_rows: int | None = Field(
        None,
        ge=2,
        le=10_000,
        title="Window (rows)",
        description="Empty takes 0.4 s, and at least 10 rows. Longer is steadier, and slower.",
    )
    postures: int = Field(
        256,
        ge=1,
        le=4096,
        title="Most postures",
        description="How many typical windows may stand for normal work.",
    )


@dataclass(frozen=True, eq=False)
class Windowed(Detector):
    """Holds the last 0.4 s against all normal activities, allowing for drift and a refitted band.

    The score is the misfit to the nearest posture, in tolerances.
    """

    Settings: ClassVar[type[models.Settings]] = WindowedSettings

    window: int
    quiet: Floats
    muscles: Floats
    tolerance: Floats
    """(3, sensors)"""
    noise: Floats
    """(3, sensors) As `Windows.trust` takes it."""
    postures: Floats
    """(postures, 3 * sensors) In tolerances."""
    pattern: Floats
    """(sensors, sensors) As `misfit.read` takes it."""
    lasting: Floats = field(default_factory=lambda: np.zeros(1))
    """(sensors,) The weight of each level's lasting misfit. A run stored without it has none."""

    def _follow(self) -> Follower:
        windows = Windows(self.window, self.quiet, self.muscles)
        lasting = Lasting(WINDOWS * self.window, len(self.quiet))

        def see(rows: Floats) -> Readings:
            first = windows.seen
            points = (windows.see(rows) / self.tolerance).reshape(len(rows), -1)
            misfit = points - self.postures[nearest(points, self.postures)]
            if (early := min(len(rows), windows.settled - first)) > 0:
                trust = windows.trust(first, early, self.noise).reshape(early, -1)
                far = (
                    trust**2 @ self.postures.T**2 - 2 * trust**2 * points[:early] @ self.postures.T
                )
                misfit[:early] = (points[:early] - self.postures[far.argmin(axis=1)]) * trust
            misfit = misfit.reshape(len(rows), 3, -1)
            lasted = lasting.see(misfit[:, LEVEL]) * self.lasting
            return read(misfit, lasted, self.muscles, self.pattern)

        return see

    @classmethod
    def fit(cls, lessons: Lessons, settings: WindowedSettings, progress: Progress, /) -> Fitted:
        progress.step("Reading the sensors' character")
        rows = lessons.rows()
        centre, spread = scale_of(rows)
        work = [standardised(each.values, centre, spread) for each in lessons.work]
        longest = max(map(len, work))
        if longest < (needed := max(2 * (settings.window_rows or 0), FEWEST_STEPS) + 8):
            raise InputError(f"Training needs {needed} normal rows on end, and has {longest}.")
        character = Character.of(work, centre, spread, lessons.rate)
        window = settings.window_rows or character.window(lessons.rate, longest)
        points_wanted = min(_MOST_POINTS, _MOST_VALUES // len(centre))
        stride = max(1, window // 8, len(rows) // points_wanted)
        points, folds, by_repetition = sample(lessons.work, work, window, stride, character)
        most = int(np.clip(len(rows) / window / _WINDOWS_A_POSTURE, 1, settings.postures))

        def flat(tolerance: Floats) -> Floats:
            return (points / tolerance).reshape(len(points), -1)

        def misfit(tolerance: Floats) -> Floats:
            return held_out_misfit(flat(tolerance), folds, count).reshape(points.shape) * tolerance

        def tolerate(differs: Floats, drifts: Floats) -> tuple[Floats, Floats]:
            still = (np.ptp(rows, axis=0) == 0).astype(float)
            ordinary = leeway(differs, drifts, character, centre / spread, still)
            room = np.where(character.muscles, 1, ROOM)
            return np.maximum(np.hypot(differs * room, ordinary), _TINY), ordinary

        progress.step("Holding out repetitions")
        spreads = points.std(axis=0)
        rough, _ = tolerate(spreads, np.ones(len(centre)))
        count = enough(flat(rough), folds, most)
        # At first the noise of many idle sensors has as much say in the postures as the work has.
        for _round in range(_ROUNDS):
            differs = np.sqrt((misfit(rough) ** 2).mean(axis=0))
            rough, _ = tolerate(differs, np.ones(len(centre)))
        unexplained = (differs[LEVEL] / np.maximum(spreads[LEVEL], _TINY)) ** 2
        drifts = drift(work, window, lessons.rate, character, unexplained)
        tolerance, ordinary = tolerate(differs, drifts)
        held_out, ordinary = misfit(tolerance) / tolerance, ordinary / tolerance
        span = WINDOWS * window
        lasted = Lasting(max(1, span // stride), len(centre)).see(held_out[:, LEVEL])
        lasting = weights(held_out[:, LEVEL], lasted, ordinary[LEVEL], len(rows) / span)

        # The threshold has to bear the ordinary change that a day's repetitions do not show.
        random = np.random.default_rng(settings.seed)
        at = random.integers(len(held_out), size=points_wanted)
        shifts = random.normal(size=(len(at), *ordinary.shape)) * ordinary
        drawn = held_out[at] + shifts
        pattern = learn_pattern(drawn, character.muscles)
        changed = read(drawn, (lasted[at] + shifts[:, LEVEL]) * lasting, character.muscles, pattern)
        threshold = Tail.fit(changed.scores).threshold(lessons.false_alarm_rate)

        progress.step("Learning the postures")
        # A short window also differs from a full one by the movement that it has missed.
        noise = np.where(character.muscles, 1.0, [[0.0], [0.0], [_MOVING_ACTIVITY]])
        noise[LEVEL] = np.maximum(character.roughness, spreads[CHANGE] ** 2)
        postures = cover(flat(tolerance), count)
        model = cls(
            centre,
            spread,
            window,
            character.quiet,
            character.muscles,
            tolerance,
            noise / tolerance**2,
            postures,
            pattern,
            lasting,
        )
        facts: dict[str, str | int | float] = {
            "Window (rows)": window,
            "Postures": len(postures),
            "Raw muscle signals": int(character.muscles.sum()),
            "Drifting sensors": int((drifts > 3).sum()),
        }
        basis = f"set on held-out {'repetitions' if by_repetition else 'stretches of time'}"
        scores = read(held_out, lasted * lasting, character.muscles, pattern).scores
        return Fitted(model, threshold, scores, basis, facts)
