"""The course of a correct cycle: a space where its phases lie apart, and each sequence in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.networks import Array
from cellwarden.procedure.alignment.warping import Costs, Indices, Warp, squared_distances

# Frames whose span is searched for principal components, and how many of those are kept.
LANDMARKS, COMPONENTS = 640, 128
DIMENSIONS = 32


@dataclass(frozen=True)
class Course:
    """One correct sequence. Its *states* are the moving frames of its most typical cycle."""

    means: Array
    """(states, dimensions)"""
    spreads: Array
    """(states,) The mean squared distance of correct cycles from `means`."""

    def costs(self, points: Array) -> Costs:
        """(points, states) Logarithmic, so that no one odd frame outweighs a stretch of work."""
        return np.log1p(squared_distances(points, self.means) / self.spreads)


@dataclass(frozen=True)
class Group:
    """The cycles that follow one sequence, the most typical first."""

    course: Course
    cycles: list[int]
    frames: Indices
    """(cycles, states) The frame of each cycle that shows each state."""


@dataclass(frozen=True)
class Span:
    """Every cycle's products with some landmark frames, from which any fold can learn."""

    centre: Array
    landmarks: Array
    """(landmarks, features)"""
    owners: Indices
    products: list[Array]
    """For each cycle, (frames, landmarks)."""

    @classmethod
    def of(cls, cycles: Sequence[Array], weights: Array) -> Self:
        """Each of `cycles` is (frames, places, depth)."""
        centre = np.mean([cycle.mean(0) for cycle in cycles], 0)
        frames = [(owner, at) for owner, cycle in enumerate(cycles) for at in range(len(cycle))]
        spread = np.linspace(0, len(frames) - 1, min(LANDMARKS, len(frames))).astype(int)
        chosen = [frames[at] for at in spread]
        # Both sides of a product carry the weights, so the landmarks take them twice.
        landmarks = np.array([((cycles[c][at] - centre) * weights**2).ravel() for c, at in chosen])
        products = [(cycle - centre).reshape(len(cycle), -1) @ landmarks.T for cycle in cycles]
        return cls(centre, landmarks, np.array(chosen), products)

    def components(self, learned: Sequence[int]) -> Array:
        """(landmarks, components) Products to the principal components of these cycles alone."""
        own = np.flatnonzero(np.isin(self.owners[:, 0], learned))
        gram = np.array([self.products[cycle][at, own] for cycle, at in self.owners[own]])
        sizes, axes = np.linalg.eigh(gram)
        # A third of the frames at most: the lesser components of a few cycles are their noise.
        kept = slice(-max(1, min(COMPONENTS, len(own) // 3)), None)
        components = np.zeros((len(self.owners), len(sizes[kept])), np.float32)
        components[own] = axes[:, kept] / np.sqrt(np.maximum(sizes[kept], sizes[-1] * 1e-6 + 1e-12))
        return components


def learn_phases(span: Span, sequences: Sequence[list[int]]) -> tuple[Array, list[Group]]:
    """(features, dimensions) The axes of the space, and the course of each of `sequences`."""
    learned = [cycle for cycles in sequences for cycle in cycles]
    components = span.components(learned)
    tracks = {cycle: span.products[cycle] @ components for cycle in learned}
    # Before anything is known, a cycle's own mean is the best guess at its light and its view.
    points = {cycle: track - track.mean(0) for cycle, track in tracks.items()}
    for _ in range(2):
        residuals = []
        for group in (_group(cycles, points) for cycles in sequences):
            aligned = _aligned(group.cycles, group.frames, tracks)
            fair = np.sqrt(len(aligned) / (len(aligned) - 1))
            residuals.append(((aligned - aligned.mean(0)) * fair).reshape(-1, aligned.shape[2]))
        axes = _discriminants(tracks, np.concatenate(residuals))
        points = {cycle: track @ axes for cycle, track in tracks.items()}
    return span.landmarks.T @ (components @ axes), [_group(cycles, points) for cycles in sequences]


def _discriminants(tracks: dict[int, Array], residuals: NDArray[np.floating]) -> Array:
    """The directions that vary most with the phase, for how they vary between cycles."""
    frames = np.concatenate([track - track.mean(0) for track in tracks.values()])
    total, noise = frames.T @ frames / len(frames), residuals.T @ residuals / len(residuals)
    # Few cycles show few of the ways in which cycles differ, so all others are allowed some.
    shrinkage = min(1.0, 0.25 + 1.5 / len(tracks))
    even = (np.trace(noise) + 1e-3 * np.trace(total)) / len(noise) + 1e-12
    sizes, axes = np.linalg.eigh(noise)
    whiten = axes / np.sqrt((1 - shrinkage) * sizes.clip(0) + shrinkage * even)
    ratios, axes = np.linalg.eigh(whiten.T @ total @ whiten)
    telling = np.sqrt(1 - 1 / np.maximum(ratios, 1.01))
    return (whiten @ axes * telling)[:, -DIMENSIONS:].astype(np.float32)


def _group(cycles: list[int], points: dict[int, Array]) -> Group:
    means = points[cycles[0]]
    for _ in range(2):
        warps = (Warp.of(np.sqrt(squared_distances(points[c], means))) for c in cycles[1:])
        frames = np.array([np.arange(len(means)), *(warp.frames for warp in warps)])
        aligned = _aligned(cycles, frames, points)
        means = aligned.mean(0)
    spreads = cv2.blur(aligned.var(0, ddof=1).sum(1)[None], (5, 1))[0]
    trust = len(cycles) / (len(cycles) + 4)
    spreads = trust * spreads + (1 - trust) * spreads.mean()
    # No frame is expected nearer to a state than halfway to the next.
    grain = (np.diff(means, axis=0) ** 2).sum(1).mean() / 4 if len(means) > 1 else 0
    return Group(Course(means, np.maximum(spreads, grain + 1e-6)), cycles, frames)


def _aligned(cycles: list[int], frames: Indices, tracks: dict[int, Array]) -> Array:
    """(cycles, states, dimensions)"""
    return np.array([tracks[cycle][shown] for cycle, shown in zip(cycles, frames, strict=True)])
