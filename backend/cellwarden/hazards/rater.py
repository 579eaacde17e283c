"""What every hazards model does: from descriptions to estimates that can be checked."""

import string
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.hazards.elements import missing_elements
from cellwarden.hazards.estimate import (
    ALTERED,
    DISAGREEMENT,
    NO_HAZARD,
    NOTHING_SIMILAR,
    Driver,
    Estimate,
    Match,
)
from cellwarden.hazards.examples import Example
from cellwarden.hazards.grams import words_of
from cellwarden.hazards.hazard import MAX_CHARACTERS
from cellwarden.hazards.precedents import Neighbours, Precedents
from cellwarden.models import Settings
from cellwarden.progress import SILENT, Progress

TEXTS_AT_ONCE = 256
# Below this the estimate is more often wrong than right.
LEAST_CONFIDENCE = 0.4
_DRIVERS = 8


@dataclass(frozen=True)
class Opinion:
    """A model's own part of the estimates."""

    probabilities: NDArray[np.float64]
    """(texts, 6)"""
    indices: NDArray[np.int64]
    neighbours: Neighbours
    no_hazard: NDArray[np.bool_]
    pushes: Sequence[NDArray[np.float64]]
    """For each text (words,), in steps of the index. Empty where they were not asked for."""


class Rater(ABC):
    Settings: ClassVar[type[Settings]]
    quick_to_train: ClassVar[bool] = False
    precedents: Precedents

    @classmethod
    @abstractmethod
    def fit(cls, examples: Sequence[Example], settings: Any, progress: Progress) -> Self: ...

    def refit(self, examples: Sequence[Example], settings: Any) -> Self:
        """A model of this kind that knows only `examples`. It needs no download."""
        return self.fit(examples, settings, SILENT)

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...

    @property
    @abstractmethod
    def facts(self) -> dict[str, str | int | float]:
        """What the training chose, by names fit to show."""

    @abstractmethod
    def opine(self, texts: Sequence[Sequence[str]], explain: bool) -> Opinion:
        """Each text is a list of words, which may be empty."""

    def estimate(self, texts: Sequence[str], *, explain: bool = True) -> list[Estimate]:
        """Evaluation, `score` and the pages all come through here. `explain` adds the words."""
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError("Expected a list of descriptions, each of them text.")
        if any(len(text) > MAX_CHARACTERS for text in texts):
            raise InputError(f"A description is over the limit of {MAX_CHARACTERS:,} characters.")
        return [
            estimate
            for start in range(0, len(texts), TEXTS_AT_ONCE)
            for estimate in self._estimate(texts[start : start + TEXTS_AT_ONCE], explain)
        ]

    def _estimate(self, texts: Sequence[str], explain: bool) -> list[Estimate]:
        words = [words_of(text) for text in texts]
        opinion = self.opine(words, explain)
        near, indices = opinion.neighbours, opinion.indices
        chances = opinion.probabilities[np.arange(len(texts)), indices - 1]
        confidences = np.sqrt(chances * near.share(near.indices == indices[:, None]))
        # Written so that a NaN is doubt too.
        strange = ~(near.similarities[:, 0] >= self.precedents.least_similar)
        divided = ~(confidences >= LEAST_CONFIDENCE) | near.contradict(indices)
        estimates = []
        for at, text in enumerate(texts):
            no_hazard = opinion.no_hazard[at] or not any(map(str.isalpha, text))
            doubts = {
                NO_HAZARD: no_hazard,
                NOTHING_SIMILAR: strange[at],
                ALTERED: near.altered[at],
                DISAGREEMENT: divided[at],
            }
            # Each makes the next beside the point.
            reason = next((doubt for doubt, holds in doubts.items() if holds), "")
            estimate = Estimate(
                description=text,
                risk_index=int(indices[at]),
                needs_assessor=bool(reason),
                reason=reason,
                probabilities=opinion.probabilities[at].round(6).tolist(),
                confidence=round(float(confidences[at]), 4),
                score=round(1 - float(near.similarities[at, 0]), 4),
                nearest=list(map(self._match, near.places[at], near.similarities[at].tolist())),
                words=_drivers(words[at], opinion.pushes[at]) if explain else [],
                missing=missing_elements(text),
            )
            estimates.append(estimate)
        return estimates

    def _match(self, place: int, similarity: float) -> Match:
        past = self.precedents.examples[place]
        return Match(**past.model_dump(exclude={"event"}), similarity=round(similarity, 3))


def _drivers(words: Sequence[str], pushes: NDArray[np.float64]) -> list[Driver]:
    strongest = np.argsort(-np.abs(pushes), kind="stable")[: 2 * _DRIVERS].tolist()
    bare = ((at, words[at].strip(string.punctuation)) for at in strongest)
    drivers = [(word, at) for at, word in bare if word and abs(pushes[at]) >= 0.001][:_DRIVERS]
    return [Driver(word=w, position=at, weight=round(float(pushes[at]), 3)) for w, at in drivers]
