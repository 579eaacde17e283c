"""The paper's patch ablation: how far the latent moves when a patch is taken from an Ok frame."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.contrastive.latent_encoder import LatentEncoder
from cellwarden.cell.contrastive.saliency import gradients
from cellwarden.cell.framing import COARSEST
from cellwarden.inference.networks import Array
from cellwarden.progress import SILENT, Progress

GRID = (45, 60)
# Enough for a person who fills a corner. On windows, they cost about 100 passes in place of 2,700.
_REFINED = 290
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
        """(45, 60) To first order everywhere, and by a small pass where it may matter most."""
        slopes = np.concatenate([gradients(own, self._grey, (0, 1)) for own in self._encoders])
        effects = slopes * (self._reference - self._grey)
        moved = np.linalg.norm(self._by_patch(effects), axis=0)
        at_most = moved + _DOUBT * np.sqrt(self._by_patch((effects**2).sum(axis=0)))
        strongest = np.argsort(-at_most, axis=None)[:_REFINED]
        windows = [_Windows(encoder, self._grey) for encoder in self._encoders]
        for patch in progress.track("Replacing the strongest patches", strongest.tolist()):
            grey, centre = self._replaced(patch), np.add(divmod(patch, GRID[1]), 0.5) / GRID
            latent = np.concatenate([own.latent(grey, centre) for own in windows])
            moved.flat[patch] = np.linalg.norm(latent - self._latent)
        return moved

    def _moved_by(self, patch: int) -> float:
        """The paper's equation 4."""
        return float(np.linalg.norm(self._encode(self._replaced(patch)) - self._latent))

    def _replaced(self, patch: int) -> Array:
        """Patches are numbered row by row."""
        row, column = divmod(patch, GRID[1])
        window = slice(*self._rows[row : row + 2]), slice(*self._columns[column : column + 2])
        grey = self._grey.copy()
        grey[window] = self._reference[window]
        return grey

    def _encode(self, grey: Array) -> Array:
        return np.concatenate([encoder.latent(grey) for encoder in self._encoders])

    def _by_patch(self, pixels: Array) -> Array:
        """(..., 45, 60) The sums of (..., height, width)."""
        by_row = np.add.reduceat(pixels, self._rows[:-1], axis=-2)
        return np.add.reduceat(by_row, self._columns[:-1], axis=-1)


class _Windows:
    """Latents of copies of a frame that differ in one spot, from a pass over its surroundings."""

    def __init__(self, encoder: LatentEncoder, grey: Array) -> None:
        self._encoder, self._grey = encoder, grey
        self._trunk, self._size = encoder.window_trunk
        self._grid = np.array(grey.shape) // COARSEST
        self._features = encoder.features(grey).reshape(*self._grid, -1)
        self._unchanged: dict[tuple[int, int], Array] = {}

    def latent(self, changed: Array, centre: NDArray[np.float64]) -> Array:
        """`centre` is the spot, as shares of the height and the width."""
        # Strided layers centre a place's features near its first pixel, not on its middle.
        corner = np.rint(centre * self._grid - (np.array(self._size) - 1) / 2).astype(int)
        top, left = corner.clip(0, self._grid - self._size).tolist()
        if (top, left) not in self._unchanged:
            self._unchanged[top, left] = self._pass(self._grey, top, left)
        # A window's edges skew its features, and alike with and without the change.
        change = self._pass(changed, top, left) - self._unchanged[top, left]
        features = self._features.copy()
        features[top : top + self._size[0], left : left + self._size[1]] += change
        [cues] = self._encoder.compiled_cues(features.reshape(1, -1, features.shape[2]))
        return self._encoder.project(cues)

    def _pass(self, grey: Array, top: int, left: int) -> Array:
        rows, columns = np.multiply(self._size, COARSEST)
        window = grey[top * COARSEST :, left * COARSEST :][:rows, :columns]
        return self._trunk(np.ascontiguousarray(window)[None, None])[0].reshape(*self._size, -1)
