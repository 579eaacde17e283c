"""Training patch-memory: a metric, screening, a memory, held-out scores and a precision."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from cellwarden.cell.disturbances import disturb
from cellwarden.cell.folds import FOLDS, assign_folds, clear_of_cuts, other_view, spread_sample
from cellwarden.cell.patch_memory.heat import heat, learn_allowance
from cellwarden.cell.patch_memory.memory import BATCH, Described, remember
from cellwarden.cell.patch_memory.metric import Patches, learn_metric
from cellwarden.cell.patch_memory.patches import Search
from cellwarden.cell.patch_memory.recall import Describe, Learned, Recall
from cellwarden.cell.patch_memory.screening import find_suspects
from cellwarden.cell.patch_memory.study import Study
from cellwarden.evaluation.alarm import AlarmSettings, calibrate
from cellwarden.inference.devices import has_cuda
from cellwarden.inference.networks import Array, CpuNetwork, Network, TorchNetwork
from cellwarden.inference.precision import keeps_verdicts, lowest_precision
from cellwarden.items import Item
from cellwarden.models import HeldOut
from cellwarden.progress import Progress

# The metric's sample: 400 pasted things, 60 people, and 800 patches of each frame.
METRIC_FRAMES, THINGS, PEOPLE_EVERY, METRIC_PATCHES = 40, 10, 2, 800
# Frames that set the int8 ranges; and frames, each in two versions, that check a precision.
RANGE_FRAMES, CHECK_FRAMES = 8, 10
# One copy in three is described at full precision. In a still scene, rounding to 8 bits moves a
# patch as far as ordinary change does, so it is learned as such, and the run suits any device.
EXACT_EVERY = 3


@dataclass(frozen=True)
class Lesson:
    learned: Learned
    held_out: HeldOut
    suspects: Sequence[Item]
    frames: int


def train(study: Study, seed: int, progress: Progress) -> tuple[Lesson, CpuNetwork]:
    """What was learned, and the encoder at the lowest precision that keeps its verdicts."""
    framing, rng = study.framing, np.random.default_rng(seed)
    graph = study.stages.graph(framing.height, framing.width)
    full = CpuNetwork(graph)
    learn = partial(_learn, study, full, rng, progress)
    ranged = spread_sample(len(study.views), RANGE_FRAMES, rng)
    samples = [framing.tensor(disturb(study.littered(i, THINGS, rng)[0], rng)) for i in ranged]
    trials = [
        framing.tensor(view)
        for i in spread_sample(len(study.views), CHECK_FRAMES, rng)
        for view in (study.disturbed(i, rng), study.littered(i, 1, rng)[0])
    ]

    def faithful(lesson: Lesson, network: Network) -> bool:
        both = [Recall(framing, x, full.shapes, lesson.learned) for x in (network, full)]
        scores = [
            [recall(trial).max() for recall in both]
            for trial in progress.track("Checking the precision", trials)
        ]
        low, reference = np.array(scores, np.float64).T
        threshold = calibrate(lesson.held_out, AlarmSettings()).threshold
        return keeps_verdicts(low, reference, threshold, float(np.median(lesson.held_out.scores)))

    # BLAS threads keep spinning after each product, on the cores that the encoder needs next.
    with threadpool_limits(1, "blas"):
        if has_cuda():
            lesson = learn(TorchNetwork(study.stages.module()))
        else:
            # int8 nearly always passes, and learning with it takes half the time.
            fastest = CpuNetwork.lowered(graph, "int8", samples)
            if faithful(lesson := learn(fastest), fastest):
                return lesson, fastest
            lesson = learn(full)
        return lesson, lowest_precision(graph, samples, partial(faithful, lesson))


def _learn(
    study: Study, full: CpuNetwork, rng: Generator, progress: Progress, encode: Network
) -> Lesson:
    framing, watched = study.framing, study.framing.watched
    metric, centre = _metric(study, full, encode, rng, progress)
    describe, exactly = (Describe(framing, x, full.shapes, metric, centre) for x in (encode, full))
    both = np.empty((2, len(study.views), watched.sum(), len(centre) + 2), np.float16)
    for i in progress.track("Describing frames and changed copies", range(len(study.views))):
        both[0, i] = describe(framing.tensor(study.views[i]))
        copy = framing.tensor(study.disturbed(i, rng))
        both[1, i] = describe(copy) if i % EXACT_EVERY else exactly(copy)
    clean, changed = both
    suspect = find_suspects(clean, changed, watched, rng, progress)
    kept = np.flatnonzero(~suspect)
    frames = [study.frames[i] for i in kept.tolist()]

    folds = assign_folds(frames)
    memory, distances = _hold_out(clean, changed, kept, folds, watched, rng, progress)
    if (apart := other_view(distances[0], watched)).any():
        # A view that only one fold holds would be scored as an intrusion from edge to edge, and
        # lift the threshold over real ones. So each view is shared among all folds.
        for group in (apart, ~apart):
            folds[group] = np.arange(group.sum()) * FOLDS // group.sum()
        memory, distances = _hold_out(clean, changed, kept, folds, watched, rng, progress)

    scores = np.empty((2, len(kept)))
    for fold in range(FOLDS):
        allowance = learn_allowance(np.concatenate(distances[:, folds != fold]), watched)
        for i in np.flatnonzero(folds == fold).tolist():
            scores[:, i] = [heat(grid, allowance, watched).max() for grid in distances[:, i]]
    allowance = learn_allowance(np.concatenate(distances), watched)
    clear = np.flatnonzero(clear_of_cuts(frames, folds))
    return Lesson(
        Learned(metric, centre, memory, allowance),
        HeldOut([frames[i] for i in clear], scores[0, clear], scores[1, clear]),
        suspects=[*study.blank, *(study.frames[i] for i in np.flatnonzero(suspect).tolist())],
        frames=len(kept),
    )


def _metric(
    study: Study, full: CpuNetwork, encode: Network, rng: Generator, progress: Progress
) -> tuple[Array, Array]:
    features = sum(shape[1] for shape in full.shapes)
    identity = np.eye(features, dtype=np.float32)
    origin = np.zeros(features, np.float32)
    raw, exactly = (
        Describe(study.framing, x, full.shapes, identity, origin) for x in (encode, full)
    )
    sample = spread_sample(len(study.views), METRIC_FRAMES, rng).tolist()
    normal, things, people = [], [], []
    for turn, i in enumerate(progress.track("Learning which differences matter", sample)):
        littered, shown = study.littered(i, THINGS, rng)
        if turn % 2:
            # Without the scenery, which would teach it that dark edges matter nowhere.
            views = disturb(study.views[i], rng, study.creep.most), littered
        else:
            views = study.views[i], disturb(littered, rng, creep=(0, 0))
        plain, pasted = map(study.framing.tensor, views)
        usual, strange = raw(plain) if turn % EXACT_EVERY else exactly(plain), raw(pasted)
        normal.append(usual[rng.permutation(len(usual))[:METRIC_PATCHES]])
        things.append(strange[shown])
        if turn % PEOPLE_EVERY:
            people.append(strange[:0])
        else:
            peopled, shown = study.peopled(i, rng)
            people.append(raw(study.framing.tensor(disturb(peopled, rng, creep=(0, 0))))[shown])
    folds = assign_folds([study.frames[i] for i in sample])
    return learn_metric(Patches.of(normal), Patches.of(things), Patches.of(people), folds, rng)


def _hold_out(
    clean: Described,
    changed: Described,
    kept: NDArray[np.intp],
    folds: NDArray[np.intp],
    watched: NDArray[np.bool_],
    rng: Generator,
    progress: Progress,
) -> tuple[Array, Array]:
    """The memory of all folds, and each kept frame's distances to that of the other folds.

    The distances are (2, kept frames, rows, columns): as recorded, and disturbed.
    """
    covers = [
        remember(clean, changed, kept[folds == fold], rng)
        for fold in progress.track("Choosing the memory", range(FOLDS))
    ]
    memories = [memory for memory, _ in covers]
    for batch, radii in enumerate(zip(*(radii for _, radii in covers), strict=False), 1):
        progress.curve("Coverage distance by patches remembered", batch * BATCH * FOLDS, max(radii))
    searches = [
        Search(np.concatenate(memories[:fold] + memories[fold + 1 :]), watched)
        for fold in range(FOLDS)
    ]
    distances = np.empty((2, len(kept), *watched.shape), np.float32)
    for i in progress.track("Scoring held-out frames", range(len(kept))):
        distances[:, i] = [searches[folds[i]](version[kept[i]]) for version in (clean, changed)]
    return np.concatenate(memories), distances
