"""The Ok frames that one training works on, and the copies that it makes of them."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field

from cellwarden.cell.creeping import Creep
from cellwarden.cell.exposure import is_blank
from cellwarden.cell.folds import spread_sample
from cellwarden.cell.framing import OBJECT_PIXELS, Framing
from cellwarden.cell.pasting import Cutout, paste, person, thing
from cellwarden.cell.patch_memory.patches import STRIDES
from cellwarden.errors import InputError
from cellwarden.inference.encoders import Stages
from cellwarden.inference.networks import CpuNetwork
from cellwarden.items import OK, TEST, Item
from cellwarden.media.images import Picture
from cellwarden.models import Footage, Settings
from cellwarden.parallel import in_threads
from cellwarden.progress import Progress

# Two frames for each fold, and two to spare for screening.
FEWEST_FRAMES = 10
# About 1,000 frames at the default resolution: a minute or so on two cores, and under 1.5 GB.
MOST_PATCHES, MOST_FRAMES = 1_600_000, 1500
# What a small training costs for each frame, in passes of the encoder at full precision.
PASSES = 8
# A pasted pixel shows if it moves this many grey levels, three times the worst sensor noise; and a
# patch shows the thing if this share of its pixels does.
VISIBLE, COVERED = 25, 0.3

Pasted = tuple[Picture, NDArray[np.bool_]]
"""A view with figures pasted in, and (watched patches,) which patches show them."""


class PatchMemorySettings(Settings):
    encoder: str = Field(
        default="resnet18",
        title="Encoder",
        description="A pretrained convolutional network, by its name in timm.",
    )
    smallest_object: float = Field(
        default=0.1,
        ge=0.01,
        le=0.5,
        title="Smallest object (share of the frame's height)",
        description="Sets the resolution, up to the camera's own and to the area of 960×540. "
        "Half the size takes four times as long.",
    )


@dataclass(frozen=True)
class Study:
    stages: Stages
    framing: Framing
    frames: Sequence[Item]
    """In recording order: all Ok frames, or an even spread of them."""
    views: Sequence[Picture]
    blank: Sequence[Item]
    """Frames that show nothing, which are not among `frames`."""
    offered: int
    contrast: float
    """That of a typical view."""
    object_pixels: float
    """The smallest object, in a view."""
    creep: Creep

    @classmethod
    def open(cls, footage: Footage, settings: PatchMemorySettings, progress: Progress) -> Self:
        started = time.monotonic()
        offered = [f for f in footage.frames if f.label == OK and f.split != TEST]
        require_enough(len(offered))
        width, height = Counter((f.width, f.height) for f in offered).most_common(1)[0][0]
        framing = Framing.choose(width, height, footage.mask, settings.smallest_object)
        progress.step("Loading the encoder")
        stages = Stages.pretrained(settings.encoder, STRIDES)

        def read(frame: Item) -> Picture:
            return framing.view(footage.read(frame))

        most = min(MOST_FRAMES, MOST_PATCHES // framing.watched.size)
        if settings.minutes is not None:
            encode = CpuNetwork(stages.graph(framing.height, framing.width))
            encode(framing.tensor(read(offered[0])))
            before = time.monotonic()
            encode(framing.tensor(read(offered[-1])))
            now = time.monotonic()
            affordable = (settings.minutes * 60 - (now - started)) / (PASSES * (now - before))
            # In coarse steps, so that a repeat of the training mostly takes the same frames.
            steps = math.floor(math.log2(max(1, affordable / (2 * FEWEST_FRAMES))))
            most = min(most, 2 * FEWEST_FRAMES * 2**steps)
        rng = np.random.default_rng(settings.seed)
        frames = [offered[i] for i in spread_sample(len(offered), most, rng)]
        views = list(in_threads(read, progress.track("Reading frames", frames)))

        contrasts = [framing.contrast(view) for view in views]
        usual = float(np.median(contrasts))
        if usual == 0:
            raise InputError("Most Ok frames are of one flat colour where the region mask counts.")
        shown = [i for i, contrast in enumerate(contrasts) if not is_blank(contrast, usual)]
        require_enough(len(shown))
        _, down = framing.zoom(width, height)
        return cls(
            stages,
            framing,
            frames=[frames[i] for i in shown],
            views=[views[i] for i in shown],
            blank=[frames[i] for i in sorted(set(range(len(frames))) - set(shown))],
            offered=len(offered),
            contrast=usual,
            object_pixels=settings.smallest_object * framing.height * down,
            creep=Creep.of(framing, frames, footage.read),
        )

    def disturbed(self, frame: int, rng: Generator) -> Picture:
        return self.creep.disturbed(self.views[frame], rng)

    def littered(self, frame: int, count: int, rng: Generator) -> Pasted:
        """With `count` things around the smallest size, since they are the hard ones."""
        small = min(self.object_pixels, OBJECT_PIXELS) / self.framing.height
        figures = (
            (person(rng), small * rng.uniform(1.5, 4))
            if rng.random() < 0.1
            else (thing(rng), small * rng.uniform(0.7, 1.8))
            for _ in range(count)
        )
        return self._pasted(frame, figures, rng)

    def peopled(self, frame: int, rng: Generator) -> Pasted:
        """With people close to the camera: wide, smooth stretches of skin and cloth."""
        return self._pasted(frame, ((person(rng), rng.uniform(0.25, 0.9)) for _ in range(3)), rng)

    def _pasted(
        self, frame: int, figures: Iterable[tuple[Cutout, float]], rng: Generator
    ) -> Pasted:
        view, inside = self.views[frame], self.framing.inside > 0
        shown = np.zeros(inside.shape, np.float32)
        for cutout, size in figures:
            pasted, box = paste(view, cutout, size, rng, inside)
            at = np.s_[int(box.y0) : int(box.y1), int(box.x0) : int(box.x1)]
            shown[at][cv2.absdiff(pasted[at], view[at]).max(-1) > VISIBLE] = 1
            view = pasted
        share = cv2.resize(shown, self.framing.grid[::-1], interpolation=cv2.INTER_AREA)
        return view, share[self.framing.watched] > COVERED


def require_enough(count: int) -> None:
    if count < FEWEST_FRAMES:
        raise InputError(
            f"patch-memory needs at least {FEWEST_FRAMES} Ok frames that show the cell, outside "
            f"the test split, and has {count}. Import more footage of normal work."
        )
