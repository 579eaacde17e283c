"""The intrusions that runs are chosen on. Objects are pasted: real ones are kept for the test."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cellwarden.cell.pasting import paste, person, thing
from cellwarden.evaluation.events import stretches
from cellwarden.items import KO, OK, SUPPLEMENTARY, TRAIN, VAL, Item
from cellwarden.media.images import Mask, Picture

OBJECTS, PEOPLE, REAL_PEOPLE = "Pasted objects", "Pasted people", "Real people"
# How many, and from what to what share of the frame's height. The smallest are meant to be hard:
# trials that every run passes tell none apart.
_PASTED = {OBJECTS: (150, 0.04, 0.16), PEOPLE: (50, 0.15, 0.3)}
_MOST_REAL = 50


@dataclass(frozen=True)
class Trial:
    kind: str
    frame: Item
    size: float | None = None
    """Of what is pasted into the frame, if anything is."""
    seed: int = 0

    def picture(self, plain: Picture, mask: Mask | None, *, outlined: bool = False) -> Picture:
        """From the frame's own picture; the same pixels each time. `outlined` is for the eye."""
        if self.size is None:
            return plain
        rng = np.random.default_rng([self.seed, len(self.kind)])
        figure = thing if self.kind == OBJECTS else person
        pasted, box = paste(plain, figure(rng), self.size, rng, mask)
        if outlined:
            line = max(1, len(pasted) // 180)
            left, top, right, bottom = int(box.x0), int(box.y0), int(box.x1), int(box.y1)
            corners = (left - 3 * line, top - 3 * line), (right + 3 * line, bottom + 3 * line)
            cv2.rectangle(pasted, *corners, (255, 255, 255), line)
        return pasted


def plan_trials(frames: Sequence[Item]) -> list[Trial]:
    """On the val split's Ok frames or, with none, on any outside the test."""
    ok = [f for f in frames if f.label == OK and f.split in (TRAIN, VAL, SUPPLEMENTARY)]
    backdrops = [frame for frame in ok if frame.split == VAL] or ok
    if not backdrops:
        return []
    trials = []
    for kind, (count, least, most) in _PASTED.items():
        picks = np.linspace(0, len(backdrops) - 1, count).round().astype(int).tolist()
        sizes = np.random.default_rng(0).permutation(np.geomspace(least, most, count)).round(3)
        trials += [Trial(kind, backdrops[picks[n]], float(sizes[n]), n) for n in range(count)]
    # One frame from each intrusion, since its other frames would be the same trial again.
    visits = [s.frames for s in stretches([f for f in frames if f.split == VAL]) if s.label == KO]
    return trials + [Trial(REAL_PEOPLE, visit[len(visit) // 2]) for visit in visits[:_MOST_REAL]]
