"""The paper's hybrid: the latents of two encoders, joined under one mixture."""

from pathlib import Path
from typing import ClassVar

from cellwarden.cell.contrastive.augmentation import fingerprint, read_cutouts
from cellwarden.cell.contrastive.greyscale import Greyscale
from cellwarden.cell.contrastive.latent_encoder import LatentEncoder, Manifest
from cellwarden.cell.contrastive.latent_model import (
    LatentModel,
    clock_for,
    encoder_folders,
    train_encoder,
)
from cellwarden.cell.contrastive.settings import ContrastiveSettings, HybridSettings
from cellwarden.inference.weights import tagged, weights_file
from cellwarden.models import Fitted, Footage
from cellwarden.progress import Progress


class Hybrid(LatentModel):
    """Joins two contrastive encoders. Trained ones are reused; give each new one 3 minutes."""

    Settings: ClassVar[type[HybridSettings]] = HybridSettings
    builds_on = ("contrastive", "hybrid")

    @classmethod
    def fit(cls, footage: Footage, settings: HybridSettings, progress: Progress) -> Fitted:
        clock = clock_for(settings.minutes)
        members = [settings.member(name) for name in settings.encoders]
        earlier = _trained_before(footage, settings) if settings.reuse else {}
        missing = [member for member in members if _recipe(member) not in earlier]
        for member in missing:
            # So that the second one's missing weights do not waste the first one's training.
            weights_file(member.encoder)
        encoders, facts = [], dict[str, str | int | float]()
        for member in members:
            if member in missing:
                share = clock.share(1 / len(missing[missing.index(member) :]))
                encoder, source = train_encoder(footage, member, share, progress), "trained here"
            else:
                run, folder = earlier[_recipe(member)]
                encoder, source = LatentEncoder.load(folder), f"reused from '{run}'"
            encoders.append(encoder)
            facts[member.encoder] = source
            facts |= {f"{member.encoder}: {k}": v for k, v in encoder.manifest.facts.items()}
        return cls.fit_mixture(encoders, footage, facts)


def _recipe(settings: ContrastiveSettings) -> tuple[str, str]:
    rest = settings.model_dump_json(exclude={"encoder", "minutes", "cutouts"})
    return tagged(settings.encoder), rest


def _trained_before(
    footage: Footage, settings: HybridSettings
) -> dict[tuple[str, str], tuple[str, Path]]:
    """For each recipe, the run and folder of the encoder that had the most epochs."""
    framing = Greyscale.choose(footage, settings).framing
    # Both encoders share one input, and another release may have chosen another size for it.
    wanted = fingerprint(read_cutouts(settings.cutouts)), framing.width, framing.height
    found = [
        (Manifest.read(folder), run, folder)
        for run, saved in reversed(footage.earlier)
        for folder in encoder_folders(saved)
    ]
    # Among equals the oldest comes last, and that is the run that trained it.
    found.sort(key=lambda candidate: candidate[0].epochs)
    return {
        _recipe(m.settings): (run, folder)
        for m, run, folder in found
        if (m.cutouts, m.width, m.height) == wanted
    }
