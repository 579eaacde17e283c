"""Learning which differences between two patches matter in this scene.

In the encoder's own space, an arm in a new pose is as far from memory as a dropped tool. So the
space is whitened by the differences that normal work makes, and of what is left, the directions
are kept in which pasted things differ most. Both steps are closed-form. The memory still holds
normal patches only, so a thing unlike any that was pasted is far from it too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.inference.networks import Array

# With the two of place, 64: a whole number of vector registers.
DIMENSIONS = 62
# A share of the mean variance, added before whitening so that no direction is blown up.
RIDGE = 0.5
# Small things are all edge, and from them alone a hand that fills a corner would hardly show.
# People weigh this much beside them: more costs small things, for little further gain.
PEOPLE = 0.6
# The share of frames that differ most is left out, since footage is not yet screened here.
UNTRUSTED = 0.1
# Patches looked up in each fold, and patches they are looked up among: enough for a covariance of
# a few hundred features, in a fraction of a second.
QUERIES, REFERENCES = 3000, 6000


@dataclass(frozen=True)
class Patches:
    """Raw descriptions of patches from several frames."""

    features: Array
    """(patches, features)"""
    places: Array
    """(patches, 2) From `place_columns`."""
    frames: NDArray[np.intp]
    """(patches,) The frame that each comes from."""

    @classmethod
    def of(cls, frames: Sequence[Array]) -> Self:
        """From each frame's (patches, features + 2), as `Describe` gives them."""
        rows = np.concatenate(frames)
        owners = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
        return cls(rows[:, :-2], rows[:, -2:], owners)


def learn_metric(
    normal: Patches, things: Patches, people: Patches, folds: NDArray[np.intp], rng: Generator
) -> tuple[Array, Array]:
    """A projection (features, DIMENSIONS) and the centre (DIMENSIONS,) of normal patches in it.

    Normal patches lie at a mean distance of 1 from the centre. `folds` holds each frame's fold.
    """
    sample = normal.features[rng.permutation(len(normal.features))[:REFERENCES]]
    mean = sample.mean(0)
    sample = sample - mean

    def unit(projection: NDArray[np.floating]) -> Array:
        projection = projection[:, -DIMENSIONS:].astype(np.float32)
        return projection / max(1e-6, float(np.linalg.norm(sample @ projection, axis=1).mean()))

    plain = unit(np.linalg.eigh(sample.T @ sample)[1])
    usual, frames = _differences(normal, normal, plain, folds, rng)

    lengths = np.linalg.norm(usual, axis=1)
    worst = np.zeros(len(folds))
    np.maximum.at(worst, frames, lengths)
    trusted = worst[frames] <= np.quantile(worst[np.unique(frames)], 1 - UNTRUSTED)
    # False alarms come from the largest differences, so those weigh most.
    usual = usual[trusted] * lengths[trusted, None]
    variances, axes = np.linalg.eigh((usual.T @ usual).astype(np.float64))
    whiten = (axes / np.sqrt(variances + RIDGE * variances.mean() + 1e-9)).astype(np.float32)

    def directions(foreign: Patches) -> NDArray[np.float64]:
        # Nothing pasted shows in a mask too small to hold it; normal patches then stand in.
        shown = foreign if len(foreign.frames) else normal
        strange = _differences(shown, normal, plain, folds, rng)[0] @ whiten
        # Misses come from the faintest things, so those weigh as much as the glaring ones.
        strange /= np.linalg.norm(strange, axis=1, keepdims=True) + 1e-9
        return (strange.T @ strange).astype(np.float64) / len(strange)

    variances, axes = np.linalg.eigh(directions(things) + PEOPLE * directions(people))
    metric = unit(whiten @ (axes * np.sqrt(np.maximum(variances, 1e-6))))
    return metric, mean @ metric


def _differences(
    queries: Patches, normal: Patches, plain: Array, folds: NDArray[np.intp], rng: Generator
) -> tuple[Array, NDArray[np.intp]]:
    """Patches less their nearest normal patch of another fold, and the frames they are from."""
    differences, frames = [], []
    for fold in np.unique(folds[queries.frames]):
        own = rng.permutation(np.flatnonzero(folds[queries.frames] == fold))[:QUERIES]
        others = rng.permutation(np.flatnonzero(folds[normal.frames] != fold))[:REFERENCES]
        asked = np.hstack([queries.features[own] @ plain, queries.places[own]])
        known = np.hstack([normal.features[others] @ plain, normal.places[others]])
        asked = np.column_stack([asked, np.ones(len(asked), np.float32)])
        known = np.column_stack([-2 * known, (known**2).sum(1)])
        blocks = np.array_split(asked, len(asked) // 256 + 1)
        nearest = np.concatenate([(block @ known.T).argmin(1) for block in blocks])
        differences.append(queries.features[own] - normal.features[others[nearest]])
        frames.append(queries.frames[own])
    return np.concatenate(differences), np.concatenate(frames)
