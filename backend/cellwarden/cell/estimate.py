"""A guess at the miss rate where nobody has recorded an intrusion yet."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from cellwarden.cell.pasting import Cutout, paste, person, thing
from cellwarden.evaluation.intervals import proportion
from cellwarden.evaluation.report import Pasted
from cellwarden.items import Item
from cellwarden.media.images import Mask, Picture
from cellwarden.progress import Progress

_TRIALS = 60
# Seen from above, a person in a cell spans about a quarter of the frame's height.
_PERSON_SIZE = 0.25
OBJECT_SIZE = 0.1

_Figure = Callable[[Generator], Cutout]


@dataclass(frozen=True)
class Paster:
    """Pastes figures into Ok frames, and scores them."""

    ok_frames: Sequence[Item]
    read: Callable[[Item], Picture]
    score: Callable[[Picture], float]
    threshold: float
    mask: Mask | None
    progress: Progress

    def people(self, trials: int = _TRIALS) -> Pasted:
        return self._estimate("people", person, _PERSON_SIZE, trials)

    def objects(self, size: float, trials: int = _TRIALS) -> Pasted:
        return self._estimate("objects", thing, size, trials)

    def threshold_for_people(self, share: float) -> float:
        """The highest at which this share of pasted people is flagged."""
        scores = self._scores("people", person, _PERSON_SIZE, _TRIALS)
        return math.nextafter(float(np.quantile(scores, 1 - share, method="lower")), -math.inf)

    def _estimate(self, kind: str, figure: _Figure, size: float, trials: int) -> Pasted:
        caught = sum(score > self.threshold for score in self._scores(kind, figure, size, trials))
        recall = proportion(caught, trials)
        return Pasted(kind=kind, size=size, frames=trials, frames_caught=caught, recall=recall)

    def _scores(self, kind: str, figure: _Figure, size: float, trials: int) -> list[float]:
        rng = np.random.default_rng(0)
        picks = np.linspace(0, len(self.ok_frames) - 1, trials).round().astype(int).tolist()
        return [
            self.score(paste(self.read(self.ok_frames[pick]), figure(rng), size, rng, self.mask)[0])
            for pick in self.progress.track(f"Trying pasted {kind}", picks)
        ]
