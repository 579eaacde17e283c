"""Batches of examples for the siamese network, from augmented copies of frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import torch
from numpy.random import Generator

from cellwarden.cell.contrastive.augmentation import Augmenter, Copy
from cellwarden.cell.contrastive.carving import labelled
from cellwarden.cell.contrastive.latent_encoder import watched_places
from cellwarden.cell.contrastive.settings import ContrastiveSettings
from cellwarden.cell.contrastive.siamese import Bag
from cellwarden.cell.framing import COARSEST, Framing
from cellwarden.items import KO, OK, Item

# Frames in a batch: half Ok, half with a person.
BATCH = 16
# Our head judges each place by itself, so one pass of the trunk can serve this many figures.
_FIGURES = 6


@dataclass(frozen=True)
class Examples:
    augmenter: Augmenter
    framing: Framing
    settings: ContrastiveSettings

    def copies(self, frames: Sequence[Item], rng: Generator) -> Iterator[Copy]:
        """Without end: every second one Ok, and the others with real or pasted people in turn."""
        ok, ko = (_shuffled(labelled(frames, label), rng) for label in (OK, KO))
        real = self.settings.people != "pasted" and any(frame.label == KO for frame in frames)
        turns = [(ko, 0)] if real else []
        if self.settings.people != "real" or not real:
            turns.append((ok, _FIGURES if self.settings.head == "places" else 1))
        for source, figures in cycle(turns):
            yield self.augmenter.copy(next(ok), rng)
            yield self.augmenter.copy(next(source), rng, figures)

    def bags(self, copies: Sequence[Copy], features: torch.Tensor) -> list[list[Bag]]:
        """The examples in each copy: the whole of it, or each figure that was pasted into it.

        `features` is (copies, places, channels).
        """
        watched = torch.from_numpy(watched_places(self.framing)).to(features.device)
        rows, columns = (watched // self._across, watched % self._across)
        found = []
        for copy, own in zip(copies, features, strict=True):
            if not copy.figures or self.settings.head != "places":
                found.append([Bag(own[watched], watched, copy.unsafe)])
                continue
            boxes = np.array([(b.x0, b.y0, b.x1 - 1, b.y1 - 1) for b in copy.figures]) // COARSEST
            parts = (
                watched[(columns >= x0) & (columns <= x1) & (rows >= y0) & (rows <= y1)]
                for x0, y0, x1, y1 in boxes.tolist()
            )
            found.append([Bag(own[places], places, True, partial=True) for places in parts])
        return found

    @property
    def _across(self) -> int:
        return self.framing.width // COARSEST


def _shuffled(frames: Sequence[Item], rng: Generator) -> Iterator[Item]:
    while True:
        yield from (frames[at] for at in rng.permutation(len(frames)))


def drawn(pool: Sequence[list[Bag]], rng: Generator) -> Iterator[list[Bag]]:
    """Batches without end, from the examples of copies in the order that `copies` gives them."""
    while True:
        picks = 2 * rng.integers(len(pool) // 2, size=BATCH) + np.arange(BATCH) % 2
        yield [bag for at in picks for bag in pool[at]]
