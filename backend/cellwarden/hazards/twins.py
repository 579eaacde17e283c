"""Texts that read nearly alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cellwarden.hazards.grams import Grams, same_wording

# The cosine of word features. One changed word in a sentence of twenty leaves about 0.9.
ALIKE = 0.8
# Features are folded into this many sums to compare all pairs. That blurs a cosine by 0.05.
_SKETCH, _BLUR = 384, 0.15
# For each text. More adds no news, and a register of copies would take quadratic memory.
_MOST_TWINS = 8
_ROWS_AT_ONCE = 512


class Twin(NamedTuple):
    one: int
    other: int
    similarity: float


def find_twins(texts: Sequence[str]) -> list[Twin]:
    """Pairs of places in `texts`, the earlier first. A copy is paired with its first alone."""
    first: dict[str, int] = {}
    copies = [Twin(first.setdefault(same_wording(t), at), at, 1.0) for at, t in enumerate(texts)]
    twins = {twin[:2]: twin for twin in copies if twin.one != twin.other}
    if len(first) < 2:
        return list(twins.values())
    places, words = np.array(list(first.values())), [wording.split() for wording in first]
    rows = Grams.fit(words).rows(words)
    columns, rng = rows.shape[1], np.random.default_rng(0)
    signs = rng.choice(np.array([-1, 1], np.float32), columns)
    folding = signs, (np.arange(columns), rng.integers(_SKETCH, size=columns))
    sketch = (rows @ sparse.csr_array(folding, shape=(columns, _SKETCH))).toarray()
    sketch /= np.linalg.norm(sketch, axis=1, keepdims=True).clip(1e-9)
    most = min(_MOST_TWINS, len(words))
    for start in range(0, len(words), _ROWS_AT_ONCE):
        rough = sketch[start : start + _ROWS_AT_ONCE] @ sketch.T
        np.fill_diagonal(rough[:, start:], 0)
        close = np.flatnonzero(rough.max(1) > ALIKE - _BLUR)
        best = np.argpartition(-rough[close], most - 1, 1)[:, :most]
        ones, others = np.repeat(close + start, best.shape[1]), best.ravel()
        exact = rows[ones].multiply(rows[others]).sum(1)
        for at in np.flatnonzero((exact >= ALIKE) & (ones != others)):
            one, other = sorted(places[[ones[at], others[at]]].tolist())
            twins[one, other] = Twin(one, other, min(1.0, float(exact[at])))
    return list(twins.values())
