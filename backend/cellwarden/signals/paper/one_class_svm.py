"""A one-class support vector machine with a Gaussian kernel."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from cellwarden import models
from cellwarden.signals.detector import Floats, Readings
from cellwarden.signals.paper.rowwise import RowDetector, RowSettings


class SvmSettings(RowSettings):
    nu: float = Field(
        0.05, gt=0, lt=1, title="Nu", description="The share of rows left outside the boundary."
    )
    most_rows: int = Field(
        8000,
        ge=40,
        le=100_000,
        title="Most rows",
        description="A random sample of this size is fitted: time grows with its square.",
    )


@dataclass(frozen=True, eq=False)
class OneClassSvm(RowDetector):
    """The paper's boundary around standardised normal rows. Scores above 0 lie outside it."""

    Settings: ClassVar[type[models.Settings]] = SvmSettings

    vectors: Floats
    weights: Floats
    gamma: float
    offset: float

    @classmethod
    def learn(cls, rows: Floats, scale: tuple[Floats, Floats], settings: SvmSettings) -> Self:
        from sklearn.svm import OneClassSVM

        rows = np.random.default_rng(settings.seed).permutation(rows)[: settings.most_rows]
        # The paper names no heuristic for the kernel's scale. This is the median distance.
        apart = ((rows[1:] - rows[:-1]) ** 2).sum(axis=1)
        gamma = 1 / (float(np.median(apart)) or 1.0)
        machine = OneClassSVM(gamma=gamma, nu=settings.nu).fit(rows)
        weights, offset = machine.dual_coef_[0], float(machine.offset_[0])
        return cls(*scale, machine.support_vectors_, weights, gamma, offset)

    def read(self, rows: Floats) -> Readings:
        apart = (self.vectors**2).sum(axis=1) - 2 * rows @ self.vectors.T
        nearest = self.vectors[apart.argmin(axis=1)]
        apart += (rows**2).sum(axis=1)[:, None]
        scores = self.offset - np.exp(-self.gamma * apart) @ self.weights
        return Readings(scores, np.square(rows - nearest, dtype=np.float32))
