"""The paper's patch ablation: how far the latent moves when a patch is taken from an Ok frame."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.framing import COARSEST
from cellwarden.cell.latent_encoder import LatentEncoder, watched_places
from cellwarden.inference.networks import Array
from cellwarden.progress import SILENT, Progress

GRID = (45, 60)
# Patches this many rows and columns apart share a pass. 56 passes cover the grid.
_SPACING = (7, 8)
# So many of the strongest patches then get a pass of their own.
_REFINED = 56

Patch = tuple[int, int]


class Ablation:
    """Of one frame against one reference, both as (height, width) inputs of the encoders."""

    def __init__(self, encoders: Sequence[LatentEncoder], grey: Array, reference: Array) -> None:
        self._encoders, self._grey, self._reference = encoders, grey, reference
        self._edges = [
            np.linspace(0, side, parts + 1).round().astype(int)
            for side, parts in zip(grey.shape, GRID, strict=True)
        ]
        self._cues = [encoder.cues(grey) for encoder in encoders]
        self._latent = self._project(self._cues)

    def exact(self, progress: Progress = SILENT) -> Array:
        """(45, 60) One pass for each patch."""
        moved = np.zeros(GRID, np.float32)
        for patch in progress.track("Replacing each patch", self._differing()):
            moved[patch] = self.moved_by(patch)
        return moved

    def fast(self, progress: Progress = SILENT) -> Array:
        """(45, 60) Patches that lie far apart are replaced in one pass.

        A patch changes the cues of the places near it and hardly any others, so its effect can be
        read from those places alone.
        """
        moved = np.zeros(GRID, np.float32)
        differing = self._differing()
        for offset in progress.track("Replacing patches", list(product(*map(range, _SPACING)))):
            patches = [p for p in differing if (p[0] % _SPACING[0], p[1] % _SPACING[1]) == offset]
            if not patches:
                continue
            changed, nearest = self._replace(patches), self._nearest(patches)
            for number, patch in enumerate(patches):
                own = (nearest == number)[:, None]
                cues = [np.where(own, *both) for both in zip(changed, self._cues, strict=True)]
                moved[patch] = np.linalg.norm(self._project(cues) - self._latent)
        strongest = sorted(differing, key=lambda patch: -moved[patch])[:_REFINED]
        for patch in progress.track("Refining the strongest patches", strongest):
            moved[patch] = self.moved_by(patch)
        return moved

    def moved_by(self, patch: Patch) -> float:
        """The paper's equation 4."""
        return float(np.linalg.norm(self._project(self._replace([patch])) - self._latent))

    def _differing(self) -> list[Patch]:
        """The others, such as those outside the mask, move nothing."""
        differs = self._grey != self._reference
        return [(r, c) for r, c in np.ndindex(GRID) if differs[self._window((r, c))].any()]

    def _window(self, patch: Patch) -> tuple[slice, ...]:
        return tuple(slice(*e[at : at + 2]) for e, at in zip(self._edges, patch, strict=True))

    def _replace(self, patches: Iterable[Patch]) -> list[Array]:
        grey = self._grey.copy()
        for window in map(self._window, patches):
            grey[window] = self._reference[window]
        return [encoder.cues(grey) for encoder in self._encoders]

    def _project(self, cues: Sequence[Array]) -> Array:
        return np.concatenate([e.project(c) for e, c in zip(self._encoders, cues, strict=True)])

    def _nearest(self, patches: Sequence[Patch]) -> NDArray[np.intp]:
        """(watched places,) Which of `patches` is nearest to each."""
        framing = self._encoders[0].greyscale.framing
        places = np.column_stack(divmod(watched_places(framing), framing.width // COARSEST))
        centres = (np.array(patches) + 0.5) * self._grey.shape / GRID
        offsets = (places[:, None] + 0.25) * COARSEST - centres
        return (offsets**2).sum(axis=2).argmin(axis=1)
