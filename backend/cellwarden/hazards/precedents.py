"""The past hazards that a run carries, and when they are no ground for an estimate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from scipy import sparse

from cellwarden.hazards.elements import telling_words
from cellwarden.hazards.examples import Example, indices_of
from cellwarden.hazards.grams import Grams, words_of
from cellwarden.hazards.twins import ALIKE

Array = NDArray[np.float32]
NEAREST = 5
# A match this much less similar than the closest counts a third as much.
_FADE = 0.05
# A text is unlike the register if it is further from it than this share of its own hazards are
# from the rest. The bounds hold where a register is all copies, or has no two alike.
_STRANGEST, _FLOOR, _CEILING = 0.05, 0.25, 0.45
_WORDS_ONLY_FLOOR = 0.12
# From here on one match outweighs all others, and would pass its rating on unchecked.
_REWORDED = 0.7
_SAMPLED = 500
_EXAMPLES = TypeAdapter(list[Example])


def learned_examples(folder: Path) -> list[Example]:
    """Of the model that is saved in `folder`."""
    return _EXAMPLES.validate_json((folder / "precedents.json").read_bytes())


@dataclass(frozen=True)
class Neighbours:
    places: NDArray[np.int64]
    """(texts, NEAREST), the closest first; and so are the next two."""
    similarities: Array
    indices: NDArray[np.int64]
    altered: NDArray[np.bool_]
    """(texts,) The closest is nearly the same text, but for a word that can change a rating."""

    @cached_property
    def weights(self) -> Array:
        weights = np.exp((self.similarities - self.similarities[:, :1]) / _FADE)
        return weights / weights.sum(1, keepdims=True)

    def share(self, which: NDArray[np.bool_]) -> Array:
        return (self.weights * which).sum(1)

    def contradict(self, estimates: NDArray[np.int64]) -> NDArray[np.bool_]:
        """A near copy has another index, or a third of the weight lies two or more away."""
        apart = np.abs(self.indices - estimates[:, None])
        copies = ((self.similarities >= ALIKE) & (apart > 0)).any(1)
        return copies | (self.share(apart >= 2) > 1 / 3)


@dataclass(frozen=True)
class Precedents:
    examples: Sequence[Example]
    grams: Grams
    rows: sparse.csr_array
    """(examples, columns) Word features."""
    embeddings: Array
    """(examples, hidden) Unit vectors; no columns where the model has no encoder."""
    unrelated: float
    """The cosine that the encoder gives to texts that have nothing in common."""

    @classmethod
    def of(
        cls, examples: Sequence[Example], embeddings: Array | None = None, unrelated: float = 0
    ) -> Self:
        words = [words_of(example.text) for example in examples]
        grams = Grams.fit(words)
        if embeddings is None:
            embeddings = np.zeros((len(examples), 0), np.float32)
        return cls(examples, grams, grams.rows(words), embeddings, unrelated)

    def save(self, folder: Path) -> None:
        (folder / "precedents.json").write_bytes(_EXAMPLES.dump_json(list(self.examples)))
        np.savez(folder / "precedents.npz", embeddings=self.embeddings, unrelated=self.unrelated)

    @classmethod
    def load(cls, folder: Path) -> Self:
        examples = learned_examples(folder)
        with np.load(folder / "precedents.npz") as arrays:
            return cls.of(examples, arrays["embeddings"], float(arrays["unrelated"]))

    @cached_property
    def _by_column(self) -> sparse.csr_array:
        return self.rows.T.tocsr()

    @cached_property
    def _indices(self) -> NDArray[np.int64]:
        return indices_of(self.examples)

    def similarities(self, rows: sparse.csr_array, embeddings: Array) -> Array:
        """(texts, examples) The mean of the cosines of wording and of meaning."""
        wording = (rows @ self._by_column).toarray()
        if not self.embeddings.size:
            return wording.clip(0, 1)
        # einsum keeps off BLAS, whose waiting threads would take the encoder's cores.
        cosines = np.einsum("th,eh->te", embeddings, self.embeddings)
        return ((wording + (cosines - self.unrelated) / (1 - self.unrelated)) / 2).clip(0, 1)

    def neighbours(
        self, texts: Sequence[Sequence[str]], rows: sparse.csr_array, embeddings: Array
    ) -> Neighbours:
        alike = self.similarities(rows, embeddings)
        places = np.argsort(-alike, 1, kind="stable")[:, :NEAREST]
        closest = np.take_along_axis(alike, places, 1)
        altered = closest[:, 0] >= _REWORDED
        for at in np.flatnonzero(altered).tolist():
            past = words_of(self.examples[places[at, 0]].text)
            altered[at] = telling_words(" ".join(texts[at])) != telling_words(" ".join(past))
        return Neighbours(places, closest, self._indices[places], altered)

    @cached_property
    def least_similar(self) -> float:
        """Below this, nothing in the register counts as similar."""
        some = np.arange(0, len(self.examples), -(-len(self.examples) // _SAMPLED))
        events = np.array([example.event for example in self.examples])
        alike = self.similarities(self.rows[some], self.embeddings[some])
        closest = np.where(events[some, None] == events, 0, alike).max(1)
        floor = _FLOOR if self.embeddings.size else _WORDS_ONLY_FLOOR
        return float(np.quantile(closest, _STRANGEST).clip(floor, _CEILING))
