"""The paper's patch ablation: how far the latent moves when a patch is taken from an Ok frame."""

from collections.abc import Sequence

import numpy as np

from cellwarden.cell.latent_encoder import LatentEncoder
from cellwarden.cell.saliency import gradients
from cellwarden.inference.networks import Array
from cellwarden.progress import SILENT, Progress

GRID = (45, 60)
# With the gradient's cost, about 100 passes in place of 2,700.
_REFINED = 90
# Within a patch, the pixels' first-order effects can cancel where the true ones do not. So a patch
# is also worth a pass by this many times their root sum of squares.
_DOUBT = 3.0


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
        differing = np.flatnonzero(self._by_patch(np.abs(self._reference - self._grey)))
        for patch in progress.track("Replacing each patch", differing.tolist()):
            moved.flat[patch] = self._moved_by(patch)
        return moved

    def fast(self, progress: Progress = SILENT) -> Array:
        """(45, 60) To first order everywhere, and exact for the patches that may matter most."""
        slopes = np.concatenate([gradients(own, self._grey, (0, 1)) for own in self._encoders])
        effects = slopes * (self._reference - self._grey)
        moved = np.linalg.norm(self._by_patch(effects), axis=0)
        at_most = moved + _DOUBT * np.sqrt(self._by_patch((effects**2).sum(axis=0)))
        strongest = np.argsort(-at_most, axis=None)[:_REFINED]
        for patch in progress.track("Replacing the strongest patches", strongest.tolist()):
            moved.flat[patch] = self._moved_by(patch)
        return moved

    def _moved_by(self, patch: int) -> float:
        """The paper's equation 4. Patches are numbered row by row."""
        row, column = divmod(patch, GRID[1])
        window = slice(*self._rows[row : row + 2]), slice(*self._columns[column : column + 2])
        grey = self._grey.copy()
        grey[window] = self._reference[window]
        return float(np.linalg.norm(self._encode(grey) - self._latent))

    def _encode(self, grey: Array) -> Array:
        return np.concatenate([encoder.latent(grey) for encoder in self._encoders])

    def _by_patch(self, pixels: Array) -> Array:
        """(..., 45, 60) The sums of (..., height, width)."""
        by_row = np.add.reduceat(pixels, self._rows[:-1], axis=-2)
        return np.add.reduceat(by_row, self._columns[:-1], axis=-1)
