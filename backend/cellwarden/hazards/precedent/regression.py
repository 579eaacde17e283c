"""Ridge regression of the risk index on word features, the embedding and the grade of harm."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from cellwarden.hazards.precedent.ordinal import Indices, Values, levels_of

# Each block's share of the prior variance, with the word features as 1. The register's own
# held-out error chooses the embedding's share and the ridge.
_HARM, _LENGTH = 0.2, 0.02
_EMBEDDINGS = (0.03, 0.3, 1.5)
_RIDGES = (0.3, 1.0)
# The correlation between the grade of harm and the index that is assumed before any data.
_HARM_PRIOR = 0.35
# The search is cubic in the number of hazards; the final fit takes them all.
_MOST_SEARCHED = 1500


@dataclass(frozen=True)
class Regression:
    """Each has a column for each of `levels_of`."""

    grams: Values
    dense: Values
    intercept: Values
    searched: Indices
    """The rows that have held-out levels."""
    held_out: Values
    """Their levels, each from a fit without any wording of its event."""


def regress(
    grams: sparse.csr_array, dense: Values, truth: Indices, events: Indices, seed: int
) -> Regression:
    """The columns of `dense` are the embedding's, then the grade of harm and the log length."""
    centre, spread = dense.mean(0), dense.std(0).clip(1e-3)
    spread[:-2] = np.linalg.norm(spread[:-2])
    spread[-1] = max(spread[-1], 0.3)  # descriptions of one length say nothing about a longer one
    dense, grams, levels = (dense - centre) / spread, grams.astype(np.float64), levels_of(truth)
    slopes = _HARM_PRIOR * levels.std(0)
    rest = levels - levels.mean(0) - np.outer(dense[:, -2], slopes)

    def scales(embedding: float) -> Values:
        return np.sqrt([*[embedding] * (dense.shape[1] - 2), _HARM, _LENGTH])

    turn = np.random.default_rng(seed).permutation(events.max() + 1)[events]
    some = np.argsort(turn, kind="stable")[:_MOST_SEARCHED]
    words = (grams[some] @ grams[some].T).toarray() + 1  # the 1 frees the intercept
    trials = {}
    for embedding, ridge in product(_EMBEDDINGS, _RIDGES):
        scaled = dense[some] * scales(embedding)
        kernel = words + scaled @ scaled.T + ridge * np.eye(len(some))
        trials[embedding, ridge] = _held_out_misses(kernel, rest[some], turn[some])
    embedding, ridge = min(trials, key=lambda trial: np.square(trials[trial][:, 0]).mean())

    whole = sparse.hstack([grams, dense * scales(embedding), np.ones((len(rest), 1))], "csr")
    solved = np.column_stack([lsqr(whole, target, damp=ridge**0.5)[0] for target in rest.T])
    weights = solved[grams.shape[1] : -1] * scales(embedding)[:, None]
    weights[-2] += slopes
    weights /= spread[:, None]
    intercept = levels.mean(0) + solved[-1] - centre @ weights
    held_out = levels[some] - trials[embedding, ridge]
    return Regression(solved[: grams.shape[1]], weights, intercept, some, held_out)


def _held_out_misses(kernel: Values, targets: Values, events: Indices) -> Values:
    """Leave-one-event-out residuals, in closed form from one inverse. `events` is sorted."""
    inverse = np.linalg.inv(kernel)
    pulls = inverse @ targets
    misses = pulls / inverse.diagonal()[:, None]
    _, starts, sizes = np.unique(events, return_index=True, return_counts=True)
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        own = slice(start, start + size)
        misses[own] = np.linalg.solve(inverse[own, own], pulls[own])
    return misses
