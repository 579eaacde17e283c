"""Word features: runs of 3 to 5 characters, weighted by TF-IDF.

They need no stemmer, so they serve any language and survive a typing error. They are hashed with
numpy, which is ten times faster than listing them as strings.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

SIZES = (3, 4, 5)
_BITS = 22
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: Knuth's multiplicative hash
# Zero-width spaces and soft hyphens, which come with pasted text.
_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff]")


def words_of(text: str) -> list[str]:
    """Split at blanks, so each word keeps its punctuation."""
    return unicodedata.normalize("NFKC", _UNSEEN.sub("", text)).split()


def same_wording(text: str) -> str:
    """Equal for texts that differ only in letter case, blanks and punctuation between words."""
    return " ".join(re.findall(r"\d+(?:[.,]\d+)+|\w+|[<>]", " ".join(words_of(text)).casefold()))


def _buckets(words: Sequence[str]) -> list[NDArray[np.int64]]:
    """For each size, the bucket of the run that starts at each character."""
    codes = np.frombuffer(f" {' '.join(words).lower()} ".encode("utf-32-le"), np.uint32)
    running, found = codes * _MIXER, []
    for size in range(2, SIZES[-1] + 1):
        running = (running[:-1] ^ codes[size - 1 :]) * _MIXER
        if size in SIZES:
            found.append((running >> np.uint64(64 - _BITS)).astype(np.int64))
    return found


@dataclass(frozen=True)
class Grams:
    buckets: NDArray[np.int64]
    """(columns,) Those that the register has."""
    rarity: NDArray[np.float32]
    """(columns + 1,) Inverse document frequency. The last is for a run that it does not have."""

    @classmethod
    def fit(cls, texts: Sequence[Sequence[str]]) -> Self:
        counts = np.zeros(2**_BITS, np.int32)
        for words in texts:
            counts[np.concatenate(_buckets(words))] += 1  # a repeated index counts once
        buckets = np.flatnonzero(counts)
        rarity = np.log((len(texts) + 1) / (np.append(counts[buckets], 0) + 1)) + 1
        return cls(buckets, rarity.astype(np.float32))

    @cached_property
    def _columns(self) -> NDArray[np.int32]:
        columns = np.full(2**_BITS, len(self.buckets), np.int32)
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    def rows(self, texts: Sequence[Sequence[str]]) -> sparse.csr_array:
        """(texts, columns). Unknown runs count towards a row's unit length, then are left out."""
        indices, values = [], []
        for words in texts:
            buckets, counts = np.unique(np.concatenate(_buckets(words)), return_counts=True)
            columns = self._columns[buckets]
            weights = (1 + np.log(counts, dtype=np.float32)) * self.rarity[columns]
            known = columns < len(self.buckets)
            indices.append(columns[known])
            values.append(weights[known] / max(float(np.linalg.norm(weights)), 1e-9))
        ends = np.cumsum([0, *map(len, indices)], dtype=np.int32)
        parts = np.concatenate(values), np.concatenate(indices), ends
        return sparse.csr_array(parts, shape=(len(texts), len(self.buckets)))

    def shares(self, words: Sequence[str], weights: NDArray[np.float32]) -> NDArray[np.float64]:
        """(words,) Each word's part of `rows([words]) @ weights`, by the middle of each run."""
        found = _buckets(words)
        buckets, at, counts = np.unique(
            np.concatenate(found), return_inverse=True, return_counts=True
        )
        columns = self._columns[buckets]
        values = (1 + np.log(counts)) * self.rarity[columns]
        known = columns < len(self.buckets)
        parts = values * known * weights[columns * known] / max(np.linalg.norm(values), 1e-9)
        owners = np.repeat(np.arange(len(words)), np.add([*map(len, map(str.lower, words))], 1))
        middles = [owners[size // 2 :][: len(run)] for size, run in zip(SIZES, found, strict=True)]
        return np.bincount(np.concatenate(middles), (parts / counts)[at], len(words)).astype(float)
