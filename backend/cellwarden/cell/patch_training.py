"""Training patch-memory: metric, screening, memory, held-out scores, precision."""

import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from cellwarden.cell import screening
from cellwarden.cell.disturbances import CREEP, disturb
from cellwarden.cell.folds import FOLDS, assign_folds, clear_of_cuts, spread_sample
from cellwarden.cell.framing import Framing
from cellwarden.cell.heat import allowance, place_columns, smooth
from cellwarden.cell.memory import cover
from cellwarden.cell.metric import Patches, learn_metric
from cellwarden.cell.pasting import paste, person, thing
from cellwarden.cell.patches import STRIDES, Search
from cellwarden.cell.recall import Describe, Recall
from cellwarden.errors import InputError
from cellwarden.inference.encoders import Stages
from cellwarden.inference.networks import CpuNetwork, Network
from cellwarden.items import OK, Item
from cellwarden.media.images import Picture
from cellwarden.models import Footage, HeldOut, Settings
from cellwarden.progress import Progress

FEWEST_FRAMES = 10
MOST_PATCHES = 1_200_000
SAMPLE = 24
ENTRIES = 0.5
CANDIDATES = 30000


@dataclass(frozen=True)
class Lesson:
    recall: Recall
    held_out: HeldOut
    suspects: Sequence[Item]
    learned: int


class Training:
    def __init__(
        self,
        footage: Footage,
        encoder: str,
        smallest: float,
        settings: Settings,
        progress: Progress,
    ) -> None:
        self.progress = progress
        self.rng = np.random.default_rng(settings.seed)
        frames = [frame for frame in footage.frames if frame.label == OK]
        self.offered = len(frames)
        if len(frames) < FEWEST_FRAMES:
            raise InputError(
                f"patch-memory needs at least {FEWEST_FRAMES} Ok frames outside the test split, "
                f"and there are {len(frames)}."
            )
        width, height = Counter((f.width, f.height) for f in frames).most_common(1)[0][0]
        self.framing = framing = Framing.choose(width, height, footage.mask, smallest)
        self.object_pixels = smallest * framing.height
        progress.step("Loading the encoder")
        self.stages = Stages.pretrained(encoder, STRIDES)
        most = MOST_PATCHES // framing.watched.size
        self.frames = [frames[i] for i in spread_sample(len(frames), most, self.rng)]
        self.views = [
            framing.view(footage.read(f)) for f in progress.track("Reading frames", self.frames)
        ]
        self.contrast = float(np.median([framing.contrast(view) for view in self.views]))

    def run(self) -> tuple[Lesson, CpuNetwork]:
        graph = self.stages.graph(self.framing.height, self.framing.width)
        samples = [
            self.framing.tensor(self.views[i]) for i in spread_sample(len(self.views), 6, self.rng)
        ]
        network = CpuNetwork.lowered(graph, "int8", samples)
        self.shapes = network.shapes
        with threadpool_limits(1, "blas"):
            return self.learn(network), network

    def litter(self, view):
        rng = self.rng
        touched = np.zeros(view.shape[:2], np.float32)
        size = self.object_pixels / self.framing.height
        for j in range(10):
            cutout, share = (
                (person(rng), rng.uniform(1.5, 4))
                if j == 0
                else (thing(rng), rng.uniform(0.7, 1.8))
            )
            pasted, box = paste(view, cutout, share * size, rng, self.framing.inside > 0)
            at = np.s_[int(box.y0) : int(box.y1), int(box.x0) : int(box.x1)]
            touched[at] += cv2.absdiff(pasted[at], view[at]).max(-1) > 25
            view = pasted
        share = cv2.resize(touched, self.framing.grid[::-1], interpolation=cv2.INTER_AREA)
        return view, share[self.framing.watched] > 0.3

    def learn(self, encode: Network) -> Lesson:
        framing, rng, progress, views = self.framing, self.rng, self.progress, self.views
        watched = framing.watched
        folds = assign_folds(self.frames)
        channels = sum(shape[1] for shape in self.shapes)
        raw = Describe(
            framing, self.shapes, np.eye(channels, dtype=np.float32), np.zeros(channels, np.float32)
        )
        normal, foreign = [], []
        for turn, i in enumerate(
            progress.track("Learning what matters", spread_sample(len(views), SAMPLE, rng).tolist())
        ):
            normal.append(
                (raw(encode(framing.tensor(disturb(views[i], rng) if turn % 2 else views[i]))), i)
            )
            view, touched = self.litter(views[i])
            foreign.append(
                (
                    raw(encode(framing.tensor(view if turn % 2 else disturb(view, rng, (0, 0)))))[
                        touched
                    ],
                    i,
                )
            )

        def gather(parts):
            rows = np.concatenate([p for p, _ in parts])
            return Patches(
                rows[:, :-2], rows[:, -2:], np.concatenate([np.full(len(p), i) for p, i in parts])
            )

        metric, centre = learn_metric(gather(normal), gather(foreign), folds, rng)
        describe = Describe(framing, self.shapes, metric, centre)
        clean = np.stack(
            [
                describe(encode(framing.tensor(v))).astype(np.float16)
                for v in progress.track("Describing frames", views)
            ]
        )
        self.screened = screening.screen(clean, watched, rng, progress)
        suspect = screening.suspects(self.screened, watched)
        kept = np.flatnonzero(~suspect)
        frames = [self.frames[i] for i in kept]
        clean, folds = clean[kept], assign_folds(frames)
        changed = np.stack(
            [
                describe(encode(framing.tensor(disturb(views[i], rng)))).astype(np.float16)
                for i in progress.track("Describing changed copies", kept.tolist())
            ]
        )
        memories = []
        for fold in progress.track("Choosing the memory", range(FOLDS)):
            rows = np.concatenate([clean[folds == fold], changed[folds == fold]]).reshape(
                -1, clean.shape[2]
            )
            rows = rows[rng.permutation(len(rows))[:CANDIDATES]].astype(np.float32)
            memory, radii = cover(rows, int(ENTRIES * clean.shape[1]) + 1, rng)
            memories.append(memory)
            progress.curve("Coverage distance", sum(map(len, memories)), radii[-1])
        maps = np.empty((2, len(frames), *watched.shape), np.float32)
        for fold in progress.track("Scoring held-out frames", range(FOLDS)):
            search = Search(np.concatenate(memories[:fold] + memories[fold + 1 :]), clean.shape[1])
            for i in np.flatnonzero(folds == fold):
                maps[:, i] = [smooth(search(p[i]), watched) for p in (clean, changed)]
        scores = np.empty((2, len(frames)))
        for fold in range(FOLDS):
            others = maps[:, folds != fold].reshape(-1, *watched.shape)
            scores[:, folds == fold] = (maps[:, folds == fold] / allowance(others, watched)).max(
                (2, 3)
            )
        recall = Recall(
            framing,
            self.shapes,
            metric,
            centre,
            np.concatenate(memories),
            allowance(maps.reshape(-1, *watched.shape), watched),
        )
        clear = clear_of_cuts(frames, folds)
        held_out = HeldOut(
            [f for f, c in zip(frames, clear) if c], scores[0, clear], scores[1, clear]
        )
        return Lesson(
            recall, held_out, [self.frames[i] for i in np.flatnonzero(suspect)], len(frames)
        )
