"""The paper's patch ablation: how far the latent moves when a patch is taken from an Ok frame."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.latent_encoder import LatentEncoder
from cellwarden.cell.saliency import gradients
from cellwarden.inference.networks import Array
from cellwarden.progress import SILENT, Progress

GRID = (45, 60)
# Patches this many rows and columns apart, about 40 pixels, do not meet in an early stage.
_SPACING = 8
# With the 64 early passes and the gradient, about the cost of 100 passes in place of 2,700.
_REFINED = 56


class Ablation:
    """Of one frame against one reference, both as (height, width) inputs of the encoders."""

    def __init__(self, encoders: Sequence[LatentEncoder], grey: Array, reference: Array) -> None:
        self._encoders, self._grey, self._reference = encoders, grey, reference
        self._rows, self._columns = (
            np.linspace(0, side, parts + 1).round().astype(int)
            for side, parts in zip(grey.shape, GRID, strict=True)
        )
        self._latent = self._encode(grey)

    def exact(self, progress: Progress = SILENT) -> Array:
        """(45, 60) A pass for each patch that differs: those outside the mask do not."""
        moved = np.zeros(GRID, np.float32)
        differing = [(row, column) for row, column in np.argwhere(self._differs()).tolist()]
        for patch in progress.track("Replacing each patch", differing):
            moved[patch] = self._moved_by(*patch)
        return moved

    def fast(self, progress: Progress = SILENT) -> Array:
        """(45, 60) Estimated everywhere, and exact for the strongest patches."""
        shifts = np.concatenate([self._estimate(encoder, progress) for encoder in self._encoders])
        moved = np.linalg.norm(shifts, axis=0) * self._differs()
        strongest = np.argsort(-moved, axis=None)[:_REFINED].tolist()
        for patch in progress.track("Replacing the strongest patches", strongest):
            moved.flat[patch] = self._moved_by(*divmod(patch, GRID[1]))
        return moved

    def _estimate(self, encoder: LatentEncoder, progress: Progress) -> Array:
        """(2, 45, 60) Each patch's shift of the latent.

        A patch is a large change to the first layers and a small one to the rest. So those run, on
        many distant patches at once, and the gradient stands in for the rest.
        """
        slopes = gradients(encoder, self._grey, (0, 1), early=True)
        [before] = encoder.early_stage(self._grey[None, None])
        shifts = np.zeros((2, *GRID), np.float32)
        offsets = list(product(range(_SPACING), repeat=2))
        for down, across in progress.track("Replacing patches", offsets):
            rows, columns = range(down, GRID[0], _SPACING), range(across, GRID[1], _SPACING)
            [after] = encoder.early_stage(self._replaced(product(rows, columns))[None, None])
            effects = np.einsum("acyx,cyx->ayx", slopes, (after - before)[0])
            shifts[:, down::_SPACING, across::_SPACING] = (
                _nearest(rows, GRID[0], effects.shape[1])
                @ effects
                @ _nearest(columns, GRID[1], effects.shape[2]).T
            )
        return shifts

    def _moved_by(self, row: int, column: int) -> float:
        """The paper's equation 4."""
        return float(np.linalg.norm(self._encode(self._replaced([(row, column)])) - self._latent))

    def _replaced(self, patches: Iterable[tuple[int, int]]) -> Array:
        grey = self._grey.copy()
        for row, column in patches:
            window = slice(*self._rows[row : row + 2]), slice(*self._columns[column : column + 2])
            grey[window] = self._reference[window]
        return grey

    def _encode(self, grey: Array) -> Array:
        return np.concatenate([encoder.latent(grey) for encoder in self._encoders])

    def _differs(self) -> NDArray[np.bool_]:
        """(45, 60)"""
        by_row = np.logical_or.reduceat(self._reference != self._grey, self._rows[:-1], axis=0)
        return np.logical_or.reduceat(by_row, self._columns[:-1], axis=1)


def _nearest(patches: range, of: int, cells: int) -> Array:
    """(patches, cells) Along one side, 1 where that patch is the nearest to that cell of a map."""
    apart = np.abs((np.array(patches)[:, None] + 0.5) / of - (np.arange(cells) + 0.5) / cells)
    return (apart.argmin(axis=0) == np.arange(len(patches))[:, None]).astype(np.float32)
