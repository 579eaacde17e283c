"""The simulated cycles of the demo, the benchmark and the tests."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cellwarden.demo.procedure.bench import FPS, film
from cellwarden.demo.procedure.work import SEQUENCES, Work, plan
from cellwarden.items import OK, TEST, TRAIN
from cellwarden.media.images import Picture
from cellwarden.media.video import write_video
from cellwarden.procedure.faults import EXCHANGED, MISSING, UNFINISHED, UNFIXED

FAULTS = (MISSING, EXCHANGED, UNFIXED, UNFINISHED)
# The pace and the pause, in seconds, that the correct test cycles take in turn.
TRIALS = ((0.7, 0.0), (1.4, 0.0), (1.0, 3.0), (1.2, 0.0), (0.85, 1.5))
# As a network camera compresses.
CRF = 27


@dataclass(frozen=True)
class Take:
    seed: int
    number: int
    split: str
    label: str

    @property
    def name(self) -> str:
        return f"cycle-{self.number + 1:02d}"

    @cached_property
    def work(self) -> Work:
        rng = np.random.default_rng([self.seed, self.number])
        tried = self.split == TEST and self.label == OK
        pace, pause_s = TRIALS[self.number % len(TRIALS)] if tried else (rng.uniform(0.85, 1.2), 0)
        return plan(rng, self.label, self.number % len(SEQUENCES), pace, pause_s)

    def write(self, folder: Path, zoom: float = 1.0) -> Path:
        """As SPLIT/LABEL/NAME.mp4."""
        path = folder / self.split / self.label / f"{self.name}.mp4"
        write_video(path, self.pictures(zoom), FPS, CRF)
        return path

    def pictures(self, zoom: float = 1.0) -> Iterator[Picture]:
        return film(self.work, np.random.default_rng([self.seed, self.number, 1]), zoom)


def takes(train: int, correct: int, each_fault: int, seed: int = 0) -> list[Take]:
    """`train` correct cycles to learn from; `correct` more and the faulty ones to test with."""
    kinds = [(TRAIN, OK)] * train + [(TEST, OK)] * correct
    kinds += [(TEST, fault) for fault in FAULTS for _ in range(each_fault)]
    return [Take(seed, number, *kind) for number, kind in enumerate(kinds)]
