"""A sentence encoder: words in, one vector for each token that it read out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from safetensors.numpy import load, save_file
from tokenizers import Tokenizer

from cellwarden.errors import InputError
from cellwarden.hazards.precedent import anchors
from cellwarden.hazards.precedent.streams import Streams
from cellwarden.hazards.precedent.transformer import Architecture, build, distance_bias, ranges
from cellwarden.hazards.rater import TEXTS_AT_ONCE
from cellwarden.inference.networks import Array
from cellwarden.inference.weights import model_files
from cellwarden.parallel import in_threads
from cellwarden.progress import Progress

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Sentence encoders are trained on texts of this length at most.
_LAST_POSITION = 255
_TOKENS_A_BATCH = 1024
_MOST_KEPT = 60_000
# Of the texts that eight bits are set up on: their tokens, how many check it, and the least cosine.
_SAMPLE, _CHECKED, _FAITHFUL = 24, 6, 0.99


@dataclass(frozen=True)
class Tokens:
    """What the encoder made of one text."""

    vectors: Array
    """(tokens, 2, hidden): in context, and each token alone. Each sums to a unit vector."""
    owners: NDArray[np.int64]
    """(tokens,) The word that each is part of, or -1 for the marks at either end."""


class Encoder:
    def __init__(self, config: Path, tokenizer: Path, weights: Path) -> None:
        try:
            self._shape = Architecture.model_validate_json(config.read_bytes())
        except ValidationError:
            raise InputError(
                f"{config}: a sentence encoder must be a BERT, an XLM-RoBERTa or an MPNet."
            ) from None
        try:
            self._tokenizer = Tokenizer.from_file(tokenizer)
            # At half precision from the start, so a saved run is small and scores the same.
            self._weights = {
                name.removeprefix("bert.").removeprefix("roberta."): array.astype(np.float16)
                for name, array in load(weights.read_bytes()).items()
            }
            self._network = Streams(build(self._shape, self._weights))
            placed = self._weights["embeddings.position_embeddings.weight"].astype(np.float32)
            kinds = self._weights.get("embeddings.token_type_embeddings.weight", [0])
            self._positions = placed[self._shape.first_position :] + kinds[0]
        except Exception as error:  # Both readers raise a bare Exception.
            raise InputError(f"{weights.parent}: the encoder is damaged ({error}).") from error
        self._tokenizer.padding = self._tokenizer.truncation = None
        compiled = self._tokenizer.compile()
        self._opening, *_, self._closing = compiled.encode("a").ids
        self._spell = lru_cache(2**16)(lambda w: compiled.encode(w, add_special_tokens=False).ids)
        self._embedded: dict[tuple[int, str], Array] = {}

    @classmethod
    def load(cls, folder: Path) -> Self:
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise InputError(f"{folder}: a sentence encoder's folder needs {missing[0]}.")
        return cls(*(folder / name for name in FILES))

    def save(self, folder: Path) -> None:
        folder.mkdir()
        config, tokenizer, weights = (folder / name for name in FILES)
        config.write_text(self._shape.model_dump_json())
        self._tokenizer.save(tokenizer, pretty=False)
        save_file(self._weights, weights)

    def embed(self, texts: Sequence[Sequence[str]], most: int, progress: Progress) -> Array:
        """(texts, 2, hidden), summed over tokens. Kept, since folds and repeats ask again."""
        keys = [(most, " ".join(words)) for words in texts]
        known = self._embedded if len(self._embedded) < _MOST_KEPT else {}
        new = list(dict.fromkeys(key for key in keys if key not in known))
        for start in range(0, len(new), TEXTS_AT_ONCE):
            progress.step("Reading the hazards", start, len(new))
            some = new[start : start + TEXTS_AT_ONCE]
            read = self.read([text.split() for _, text in some], most)
            known |= {key: tokens.vectors.sum(0) for key, tokens in zip(some, read, strict=True)}
        self._embedded = known
        return np.stack([known[key] for key in keys])

    def read(self, texts: Sequence[Sequence[str]], most: int) -> list[Tokens]:
        """Texts of one length share a batch, so nothing is padded and none affects another."""
        chosen = [self._choose(words, most) for words in texts]
        by_length = defaultdict(list)
        for at, table in enumerate(chosen):
            by_length[table.shape[1]].append(at)
        batches = [
            places[start : start + size]
            for length, places in by_length.items()
            for size in [max(1, _TOKENS_A_BATCH // length)]
            for start in range(0, len(places), size)
        ]

        def run(batch: list[int]) -> list[Tokens]:
            ids, positions, owners = np.stack([chosen[at] for at in batch], 1)
            return list(map(Tokens, self._vectors(ids, positions), owners))

        read = dict(zip(chain(*batches), chain(*in_threads(run, batches)), strict=True))
        return [read[at] for at in range(len(texts))]

    def _choose(self, words: Sequence[str], most: int) -> NDArray[np.int64]:
        """(3, tokens): the id, position and word of each token that is read.

        Time goes with the number of tokens, so a long text is cut to its rarest ones, wherever
        they stand. A vocabulary is ordered by frequency: "the" goes first and "crushed" stays.
        """
        spelt = [self._spell(word) for word in words]
        ids = np.array([self._opening, *chain.from_iterable(spelt), self._closing])
        owners = np.repeat([-1, *range(len(words)), -1], [1, *map(len, spelt), 1])
        kept = np.arange(len(ids))
        if len(ids) > most:
            worth = ids - ids.max()
            first = np.unique(ids, return_index=True)[1]
            worth[first] = ids[first] + 1
            worth[[0, -1]] = ids.max() + 2
            kept = np.sort(np.argsort(-worth, kind="stable")[:most])
        positions = kept * min(1, _LAST_POSITION / (len(ids) - 1))
        return np.stack([ids[kept], positions.astype(np.int64), owners[kept]])

    def _vectors(self, ids: NDArray[np.int64], positions: NDArray[np.int64]) -> Array:
        alone, inputs = self._inputs(ids, positions)
        vectors = np.stack([self._network(*inputs)[0], alone], 2)
        vectors /= np.linalg.norm(vectors.sum(1, keepdims=True), axis=3, keepdims=True)
        return vectors

    def _inputs(
        self, ids: NDArray[np.int64], positions: NDArray[np.int64]
    ) -> tuple[Array, list[Array]]:
        """Each token's own vector, and what the network takes."""
        alone = self._weights["embeddings.word_embeddings.weight"][ids].astype(np.float32)
        summed = alone + self._positions[positions]
        mpnet = self._shape.model_type == "mpnet"
        return alone, [summed, distance_bias(self._weights, positions)] if mpnet else [summed]

    def lower(self) -> None:
        """Go to eight bits, if the embeddings of other texts than those measured on hold."""
        texts = [" ".join(some).split() for some in zip(*anchors.KINDS, strict=False)]
        ids, positions, _ = np.stack([self._choose(words, _SAMPLE) for words in texts], 1)
        _, inputs = self._inputs(ids, positions)
        exact, *probed = Streams(build(self._shape, self._weights, probe=True))(*inputs)
        weights = {**self._weights, **ranges([seen[_CHECKED:] for seen in probed])}
        network = Streams(build(self._shape, weights))
        [rough] = network(*(part[:_CHECKED] for part in inputs))
        one, other = rough.sum(1), exact[:_CHECKED].sum(1)
        cosines = (one * other).sum(1) / np.linalg.norm(one, axis=1) / np.linalg.norm(other, axis=1)
        if cosines.min() >= _FAITHFUL:
            self._weights, self._network = weights, network


@lru_cache(1)
def open_encoder(name: str) -> Encoder:
    """From a folder, or by its name on the Hugging Face hub."""
    if Path(name).is_dir():
        encoder = Encoder.load(Path(name))
    else:
        name = {"english": ENGLISH, "multilingual": MULTILINGUAL}.get(name, name)
        encoder = Encoder(
            *model_files(name if "/" in name else f"sentence-transformers/{name}", FILES)
        )
    encoder.lower()
    return encoder
