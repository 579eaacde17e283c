"""The `precedent` model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import BaseModel, Field

from cellwarden import models
from cellwarden.hazards.examples import Example, indices_of, require_enough
from cellwarden.hazards.grams import words_of
from cellwarden.hazards.precedent import anchors
from cellwarden.hazards.precedent.encoder import Encoder, Tokens, open_encoder
from cellwarden.hazards.precedent.ordinal import Choice, Scale, Values
from cellwarden.hazards.precedents import Array, Neighbours, Precedents
from cellwarden.hazards.rater import Opinion, Rater
from cellwarden.hazards.rating import INDICES
from cellwarden.progress import SILENT, Progress

# From this similarity on, a past hazard is the same one reworded, and its own rating takes over.
_SAME = 0.88
_MOST_TAKEN_OVER = 0.95


class PrecedentSettings(models.Settings):
    encoder: str = Field(
        "english",
        title="Sentence encoder",
        description="english, multilingual, a name on the Hugging Face hub, or a folder.",
        examples=["english", "multilingual"],
    )
    far_too_low: float = Field(
        0.035,
        gt=0,
        le=1,
        title="Share too low by two or more",
        description="Too low is made dearer until no more than this is expected on new hazards.",
    )
    too_low_cost: float = Field(
        1.5,
        ge=1,
        le=20,
        title="Least cost of too low",
        description="As a multiple of the cost of being as much too high.",
    )
    tokens: int = Field(
        32,
        ge=8,
        le=256,
        title="Tokens that the encoder reads",
        description="Of a longer text it reads the rarest. Word features see all of it.",
    )


class _Decision(BaseModel, frozen=True):
    tokens: int
    scale: Scale
    choice: Choice


@dataclass(frozen=True)
class _Weights:
    grams: Array
    """(columns, levels)"""
    vectors: Array
    """(2, hidden, levels) On the embedding in context, and on that of the tokens alone."""
    length: Array
    intercept: Array
    centre: Array
    """(2, hidden) The register's mean embedding: a word counts by how it differs from that."""
    hazard: Array
    """(hidden + 1,) Positive on a hazard, and negative on other text."""


@dataclass(frozen=True)
class Precedent(Rater):
    """Sentence embeddings and word features under an ordinal model. Useful from 50 hazards."""

    Settings: ClassVar[type[models.Settings]] = PrecedentSettings
    quick_to_train: ClassVar[bool] = True
    precedents: Precedents
    encoder: Encoder
    weights: _Weights
    decision: _Decision

    @classmethod
    def fit(
        cls, examples: Sequence[Example], settings: PrecedentSettings, progress: Progress
    ) -> Self:
        require_enough(examples)
        progress.step("Loading the encoder")
        return cls._fit(open_encoder(settings.encoder), examples, settings, progress)

    def refit(self, examples: Sequence[Example], settings: PrecedentSettings) -> Self:
        return self._fit(self.encoder, examples, settings, SILENT)

    @classmethod
    def _fit(
        cls,
        encoder: Encoder,
        examples: Sequence[Example],
        settings: PrecedentSettings,
        progress: Progress,
    ) -> Self:
        from cellwarden.hazards.precedent.regression import regress

        words = [words_of(example.text) for example in examples]
        slight, grave, other, own = (
            encoder.embed(texts, settings.tokens, progress)
            for texts in (*([words_of(text) for text in kind] for kind in anchors.KINDS), words)
        )
        progress.step("Fitting")
        harmful = np.concatenate([slight, grave])
        unrelated = float(harmful[:, 0].mean(0) @ other[:, 0].mean(0))
        precedents = Precedents.of(examples, own[:, 0], unrelated)
        harm = grave.mean(0) - slight.mean(0)
        harm /= np.einsum("tvh,vh->tv", harmful, harm).std(0)[:, None]
        dense = np.column_stack([own[:, 0], np.tensordot(own, harm), _lengths(words)])
        truth, events = indices_of(examples), np.array([example.event for example in examples])
        found = regress(precedents.rows, dense, truth, events, settings.seed)

        vectors = harm[..., None] * found.dense[-2]
        vectors[0] += found.dense[:-2]
        hazard = _hazard_or_not(harmful[:, 0], own[:, 0], other[:, 0])
        arrays = found.grams, vectors, found.dense[-1], found.intercept, own.mean(0), hazard
        scale = Scale.fit(found.held_out, truth[found.searched])
        choice = Choice.fit(scale(found.held_out), settings.too_low_cost, settings.far_too_low)
        weights = _Weights(*(array.astype(np.float32) for array in arrays))
        decision = _Decision(tokens=settings.tokens, scale=scale, choice=choice)
        return cls(precedents, encoder, weights, decision)

    def save(self, folder: Path) -> None:
        self.precedents.save(folder)
        self.encoder.save(folder / "encoder")
        np.savez(folder / "weights.npz", **asdict(self.weights))
        (folder / "decision.json").write_text(self.decision.model_dump_json())

    @classmethod
    def load(cls, folder: Path) -> Self:
        decision = _Decision.model_validate_json((folder / "decision.json").read_bytes())
        with np.load(folder / "weights.npz") as arrays:
            weights = _Weights(**arrays)
        return cls(Precedents.load(folder), Encoder.load(folder / "encoder"), weights, decision)

    @property
    def facts(self) -> dict[str, str | int | float]:
        return {"Cost of too low, against too high": round(self.decision.choice.too_low, 1)}

    def opine(self, texts: Sequence[Sequence[str]], explain: bool) -> Opinion:
        weights, most = self.weights, self.decision.tokens
        if explain:
            tokens = self.encoder.read(texts, most)
            embedded = np.stack([read.vectors.sum(0) for read in tokens])
        else:
            tokens, embedded = [], self.encoder.embed(texts, most, SILENT)
        rows = self.precedents.grams.rows(texts)
        levels = rows @ weights.grams + np.einsum("tvh,vhl->tl", embedded, weights.vectors)
        levels = levels + np.outer(_lengths(texts), weights.length) + weights.intercept
        near = self.precedents.neighbours(texts, rows, embedded[:, 0])
        probabilities = _follow_copies(self.decision.scale(levels), near)
        hazardous = np.einsum("th,h->t", embedded[:, 0], weights.hazard[:-1]) + weights.hazard[-1]
        no_hazard = (hazardous < 0) & (near.similarities[:, 0] < _SAME)
        pushes = list(map(self._pushes, texts, tokens))
        return Opinion(probabilities, self.decision.choice(probabilities), near, no_hazard, pushes)

    def _pushes(self, words: Sequence[str], tokens: Tokens) -> Values:
        """The model is linear, so these are each word's exact part of the regressed index."""
        if not words:
            return np.zeros(0)
        vectors = tokens.vectors - self.weights.centre / len(tokens.vectors)
        each = np.einsum("tvh,vh->t", vectors, self.weights.vectors[..., 0])
        meaning = np.bincount(tokens.owners + 1, each, len(words) + 1)[1:]
        return meaning + self.precedents.grams.shares(words, self.weights.grams[:, 0])


def _lengths(texts: Sequence[Sequence[str]]) -> Values:
    return np.log1p([len(words) for words in texts])


def _follow_copies(probabilities: Values, near: Neighbours) -> Values:
    """A regression smooths, but the same hazard again must get the rating that it had."""
    sameness = ((near.similarities[:, :1] - _SAME) / (1 - _SAME)).clip(0, 1) * _MOST_TAKEN_OVER
    sameness[near.altered] = 0
    theirs = np.column_stack([near.share(near.indices == index) for index in INDICES])
    return (1 - sameness) * probabilities + sameness * theirs


def _hazard_or_not(anchored: Array, own: Array, other: Array) -> Values:
    """Ridge regression, in which the register weighs as much as the anchors, whatever its size."""
    kinds = [(anchored, 1.0, 0.5), (own, 1.0, 0.5), (other, -1.0, 1.0)]
    rows = np.pad(np.concatenate([anchored, own, other]), [(0, 0), (0, 1)], constant_values=1)
    signs = np.concatenate([np.full(len(kind), sign) for kind, sign, _ in kinds])
    weighed = rows.T * np.concatenate([np.full(len(k), share / len(k)) for k, _, share in kinds])
    return np.linalg.solve(weighed @ rows + 0.01 * np.eye(rows.shape[1]), weighed @ signs)
