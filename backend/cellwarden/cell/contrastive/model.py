"""The paper's model: a siamese encoder, and a Bayesian mixture over its plane."""

from typing import ClassVar

from cellwarden.cell.contrastive.latent_model import LatentModel, clock_for, train_encoder
from cellwarden.cell.contrastive.settings import ContrastiveSettings
from cellwarden.models import Fitted, Footage
from cellwarden.progress import Progress


class Contrastive(LatentModel):
    """Learns to set people apart from Ok. Give it 3 minutes: all 200 epochs take far longer."""

    Settings: ClassVar[type[ContrastiveSettings]] = ContrastiveSettings

    @classmethod
    def fit(cls, footage: Footage, settings: ContrastiveSettings, progress: Progress) -> Fitted:
        encoder = train_encoder(footage, settings, clock_for(settings.minutes), progress)
        return cls.fit_mixture([encoder], footage, encoder.manifest.facts)
