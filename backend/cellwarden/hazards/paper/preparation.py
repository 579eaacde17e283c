"""The paper's text preparation: tokens in lower case without punctuation, as numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.hazards.grams import words_of

PADDING = 0
# The paper's length, which most of its descriptions stay under.
LENGTH = 70


def token_of(word: str) -> str:
    """Empty for a word that is all punctuation."""
    return re.sub(r"[\W_]+", "", word.lower())


def tokens_of(text: str) -> list[str]:
    return [token for token in map(token_of, words_of(text)) if token]


def token_counts(texts: Iterable[str]) -> Counter[str]:
    return Counter(token for text in texts for token in tokens_of(text))


@dataclass(frozen=True)
class Dictionary:
    tokens: Sequence[str]
    """Of the training texts, in the order in which they came."""
    length: int

    @classmethod
    def fit(cls, texts: Iterable[str], length: int) -> Self:
        return cls(list(token_counts(texts)), length)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens, PADDING + 1)}

    def known(self, words: Sequence[str]) -> list[tuple[int, int]]:
        """The place and number of each word that is read. Unknown words are left out."""
        numbers = (self._numbers.get(token_of(word)) for word in words)
        return [(at, number) for at, number in enumerate(numbers) if number][: self.length]

    def sequences(self, texts: Sequence[Sequence[str]]) -> NDArray[np.int64]:
        """(texts, length) Padded on the left, so that an LSTM's last step is a word."""
        sequences = np.full((len(texts), self.length), PADDING, np.int64)
        for sequence, words in zip(sequences, texts, strict=True):
            numbers = [number for _, number in self.known(words)]
            sequence[self.length - len(numbers) :] = numbers
        return sequences
