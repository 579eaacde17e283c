"""What the paper's detectors share: standardised rows in, and one of its two thresholds."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field

from cellwarden import models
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


class RowSettings(models.Settings):
    threshold: float | None = Field(
        None,
        title="Fixed threshold",
        description="Empty takes the highest training score. The paper's fixed value is 0.45.",
    )


@dataclass(frozen=True, eq=False)
class RowDetector(Detector):
    @classmethod
    @abstractmethod
    def learn(cls, rows: Floats, scale: tuple[Floats, Floats], settings: Any) -> Self:
        """From standardised rows, and the centre and spread that made them so."""

    @abstractmethod
    def read(self, rows: Floats) -> Readings: ...

    def _follow(self) -> Follower:
        return self.read

    @classmethod
    def fit(cls, lessons: Lessons, settings: RowSettings, progress: Progress, /) -> Fitted:
        progress.step("Fitting")
        rows = lessons.rows()
        scale = scale_of(rows)
        model = cls.learn(standardised(rows, *scale), scale, settings)
        progress.step("Scoring the training rows")
        scores = model.follow()(rows).scores
        if settings.threshold is None:
            # The margin covers rounding, which differs between one row and many.
            highest = scores.max() + 1e-9 * max(1.0, abs(scores.max()))
            return Fitted(model, float(highest), scores, "the highest training score")
        return Fitted(model, settings.threshold, scores, "a fixed value")
