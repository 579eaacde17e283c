"""The paper's equation 2."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from cellwarden import models
from cellwarden.signals.detector import Floats, Readings
from cellwarden.signals.paper.rowwise import RowDetector, RowSettings

# Keeps the covariance invertible where a sensor is constant, or a copy of another.
_SMALLEST_VARIANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Mahalanobis(RowDetector):
    """The paper's distance of a row from the mean of normal work, in standard deviations."""

    Settings: ClassVar[type[models.Settings]] = RowSettings

    whitening: Floats
    """(sensors, sensors) Symmetric, so that each whitened value still belongs to its sensor."""

    @classmethod
    def learn(cls, rows: Floats, scale: tuple[Floats, Floats], settings: RowSettings) -> Self:
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows, rowvar=False)))
        return cls(*scale, axes / np.sqrt(np.maximum(variances, _SMALLEST_VARIANCE)) @ axes.T)

    def read(self, rows: Floats) -> Readings:
        parts = (rows @ self.whitening) ** 2
        return Readings(np.sqrt(parts.sum(axis=1)), parts.astype(np.float32))
