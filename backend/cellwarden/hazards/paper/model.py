"""The `lstm`, `bilstm` and `cnn` models."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from pydantic import BaseModel, Field

from cellwarden import models
from cellwarden.hazards.elements import missing_elements
from cellwarden.hazards.examples import Example, fewest_folds, indices_of, require_enough
from cellwarden.hazards.grams import words_of
from cellwarden.hazards.paper.augmentation import Augmentation, augment
from cellwarden.hazards.paper.preparation import LENGTH, Dictionary
from cellwarden.hazards.precedents import Array, Precedents
from cellwarden.hazards.rater import Opinion, Rater
from cellwarden.hazards.rating import INDICES
from cellwarden.progress import Progress

if TYPE_CHECKING:
    from cellwarden.hazards.paper.networks import Network

# The paper trains until its training set is learned by heart. This loss says that it is.
_LEARNED = 0.03
_LONGEST_GRADIENT = 2.0


class NetworkSettings(models.Settings):
    augment: Augmentation = Field(
        "none", title="Augmentation", description="none, 2x or 6x: 0, 1 or 6 rewordings of each."
    )
    epochs: int = Field(30, ge=1, le=1000, title="Epochs at most")
    units: int = Field(250, ge=4, le=2048, title="Hidden units")
    embedding: int = Field(50, ge=2, le=1024, title="Word embedding size")
    length: int = Field(LENGTH, ge=5, le=1000, title="Words read")
    batch: int = Field(16, ge=1, le=4096, title="Batch size")
    learning_rate: float = Field(0.002, gt=0, le=0.1, title="Learning rate")


class _Saved(BaseModel, frozen=True):
    settings: NetworkSettings
    tokens: list[str]
    epochs: int


@dataclass(frozen=True)
class PaperModel(Rater):
    Settings: ClassVar[type[models.Settings]] = NetworkSettings
    precedents: Precedents
    network: "Network"
    dictionary: Dictionary
    settings: NetworkSettings
    epochs: int

    @staticmethod
    @abstractmethod
    def build(words: int, settings: NetworkSettings) -> "Network": ...

    @classmethod
    def fit(
        cls, examples: Sequence[Example], settings: NetworkSettings, progress: Progress
    ) -> Self:
        import torch

        require_enough(examples)
        # A training shares its budget with the fits for its held-out figure.
        until = time.monotonic() + 60 * (settings.minutes or np.inf) / (1 + fewest_folds(examples))
        lessons = augment(examples, settings.augment, settings.seed)
        dictionary = Dictionary.fit((lesson.text for lesson in lessons), settings.length)
        sequences = torch.from_numpy(dictionary.sequences([words_of(e.text) for e in lessons]))
        targets = torch.from_numpy(indices_of(lessons) - 1)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            network = cls.build(len(dictionary.tokens), settings)
            optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
            for epoch in progress.track("Training", range(1, settings.epochs + 1)):
                losses = []
                for batch in torch.randperm(len(lessons)).split(settings.batch):
                    logits = network(network.embed(sequences[batch]))
                    loss = torch.nn.functional.cross_entropy(logits, targets[batch])
                    optimiser.zero_grad()
                    loss.backward()
                    torch.nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT)
                    optimiser.step()
                    losses.append(loss.item())
                    if time.monotonic() > until:
                        break
                progress.curve("Training loss", epoch, float(np.mean(losses)))
                if np.mean(losses) < _LEARNED or time.monotonic() > until:
                    break
        return cls(Precedents.of(examples), network.eval(), dictionary, settings, epoch)

    def save(self, folder: Path) -> None:
        from safetensors.torch import save_file

        self.precedents.save(folder)
        save_file(self.network.state_dict(), folder / "network.safetensors")
        saved = _Saved(
            settings=self.settings, tokens=list(self.dictionary.tokens), epochs=self.epochs
        )
        (folder / "network.json").write_bytes(saved.model_dump_json().encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        from safetensors.torch import load

        saved = _Saved.model_validate_json((folder / "network.json").read_bytes())
        network = cls.build(len(saved.tokens), saved.settings).eval()
        network.load_state_dict(load((folder / "network.safetensors").read_bytes()))
        dictionary = Dictionary(saved.tokens, saved.settings.length)
        return cls(Precedents.load(folder), network, dictionary, saved.settings, saved.epochs)

    @property
    def facts(self) -> dict[str, str | int | float]:
        return {"Words in the dictionary": len(self.dictionary.tokens), "Epochs": self.epochs}

    def opine(self, texts: Sequence[Sequence[str]], explain: bool) -> Opinion:
        """As in the paper, the index is the likeliest one. Words count by gradient times input."""
        import torch

        pushes = []
        with torch.set_grad_enabled(explain):
            embedded = self.network.embed(torch.from_numpy(self.dictionary.sequences(texts)))
            chances = self.network(embedded).softmax(1)
            if explain:
                [slopes] = torch.autograd.grad((chances * torch.tensor(INDICES)).sum(), embedded)
                for words, steps in zip(texts, (slopes * embedded.detach()).sum(2), strict=True):
                    places = [at for at, _ in self.dictionary.known(words)]
                    pushes.append(np.zeros(len(words)))
                    pushes[-1][places] = steps[len(steps) - len(places) :].numpy()
        probabilities = chances.detach().double().numpy()
        rows = self.precedents.grams.rows(texts)
        near = self.precedents.neighbours(texts, rows, np.zeros((len(texts), 0), np.float32))
        harmless = ["hazard" in (missing_elements(" ".join(words)) or ()) for words in texts]
        no_hazard = np.array(harmless) & (
            near.similarities[:, 0] < self.precedents.least_similar * 2
        )
        return Opinion(probabilities, probabilities.argmax(1) + 1, near, no_hazard, pushes)

    def activations(self, text: str) -> tuple[list[str], Array]:
        """The words that the network reads, and (words, units) what its middle layer puts out."""
        import torch

        words = words_of(text)
        read = [self.dictionary.tokens[number - 1] for _, number in self.dictionary.known(words)]
        with torch.no_grad():
            embedded = self.network.embed(torch.from_numpy(self.dictionary.sequences([words])))
            return read, self.network.activations(embedded)[
                0, self.dictionary.length - len(read) :
            ].numpy()


class Lstm(PaperModel):
    """The paper's LSTM. It learns its words from the register alone, so it needs a large one."""

    @staticmethod
    def build(words: int, settings: NetworkSettings) -> "Network":
        from cellwarden.hazards.paper.networks import Recurrent

        return Recurrent(words, settings.embedding, settings.units, both_ways=False)


class BiLstm(PaperModel):
    """The paper's LSTM, reading in both directions."""

    @staticmethod
    def build(words: int, settings: NetworkSettings) -> "Network":
        from cellwarden.hazards.paper.networks import Recurrent

        return Recurrent(words, settings.embedding, settings.units, both_ways=True)


class Cnn(PaperModel):
    """The paper's convolutional network, over runs of two to five words."""

    @staticmethod
    def build(words: int, settings: NetworkSettings) -> "Network":
        from cellwarden.hazards.paper.networks import Convolutional

        return Convolutional(words, settings.embedding, settings.units)
