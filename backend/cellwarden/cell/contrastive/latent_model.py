"""What the paper's two models share: the latents of one encoder or more, under one mixture."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from cellwarden.cell.contrastive.anchors import Anchors
from cellwarden.cell.contrastive.clock import Clock
from cellwarden.cell.contrastive.latent_encoder import LatentEncoder, opening
from cellwarden.cell.contrastive.mixture import Mixture
from cellwarden.cell.contrastive.settings import ContrastiveSettings
from cellwarden.cell.exposure import is_blank
from cellwarden.inference.networks import Array
from cellwarden.media.images import Picture
from cellwarden.models import Fitted, Footage, Reading
from cellwarden.progress import Progress

# Of a budget, for what follows the encoders: the mixture, the threshold and the saving.
_AFTERWARDS = 0.05
_MIXTURE = "mixture.npz"


def encoder_folders(folder: Path) -> list[Path]:
    """Of a saved model, in the order in which their latents are joined."""
    return sorted(folder.glob("encoder-*"))


def clock_for(minutes: float | None) -> Clock:
    clock = Clock.of(minutes).share(1 - _AFTERWARDS)
    # Slow to import and needed at the very end, so it is paid for while there is time to make up.
    import sklearn.mixture  # noqa: F401

    return clock


def train_encoder(
    footage: Footage, settings: ContrastiveSettings, clock: Clock, progress: Progress
) -> LatentEncoder:
    progress.step(f"Loading {settings.encoder}")
    # It brings torch, which scoring and the forms do without.
    from cellwarden.cell.contrastive.siamese_training import Training

    return Training(footage, settings, progress).run(clock)


@dataclass
class LatentModel:
    encoders: Sequence[LatentEncoder]
    mixture: Mixture
    blank_score: float
    """What a frame that shows nothing scores: far above any threshold."""

    @classmethod
    def fit_mixture(
        cls,
        encoders: Sequence[LatentEncoder],
        footage: Footage,
        facts: dict[str, str | int | float],
    ) -> Fitted:
        """From the encoders' stored latents alone."""
        settings = encoders[0].manifest.settings
        anchors = Anchors.join([encoder.anchors for encoder in encoders])
        mixture = anchors.mixture(settings.widen_mixture, settings.margin)
        held_out = anchors.held_out(mixture, footage.frames)
        far = mixture.score(mixture.means[0] + settings.margin)
        highest = np.abs([*held_out.scores, *held_out.disturbed]).max()
        model = cls(encoders, mixture, float(max(far, 100 * (highest + 1))))
        facts = facts | {
            "Frames under the mixture": len(anchors.frames(supplementary=True)),
            "Mixture components in use": len(mixture.in_use),
        }
        return Fitted(model, held_out, facts=facts)  # type: ignore[arg-type]

    def grey(self, picture: Picture) -> Array:
        """(height, width) The input, which is the same for all the encoders."""
        greyscale = self.encoders[0].greyscale
        return greyscale(greyscale.framing.view(picture))

    def latent(self, grey: Array) -> Array:
        """(2 × encoders,)"""
        return np.concatenate([encoder.latent(grey) for encoder in self.encoders])

    def read(self, picture: Picture) -> Reading:
        first = self.encoders[0]
        view = first.greyscale.framing.view(picture)
        latent = self.latent(first.greyscale(view))
        if is_blank(first.greyscale.framing.contrast(view), first.manifest.contrast):
            return Reading(self.blank_score, latent=latent)
        return Reading(float(self.mixture.score(latent)), latent=latent)

    def save(self, folder: Path) -> None:
        for number, encoder in enumerate(self.encoders, 1):
            encoder.save(folder / f"encoder-{number}")
        np.savez(folder / _MIXTURE, **asdict(self.mixture), blank_score=self.blank_score)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with opening(folder), np.load(folder / _MIXTURE) as saved:
            arrays = dict(saved)
            blank_score = float(arrays.pop("blank_score"))
            mixture = Mixture(**arrays)
        numbers = range(1, 1 + mixture.means.shape[1] // 2)
        encoders = [LatentEncoder.load(folder / f"encoder-{number}") for number in numbers]
        return cls(encoders, mixture, blank_score)
