"""What is wrong with a dataset: near copies across splits, a test unlike train, wrong labels.

Under a fixed camera all frames look alike, so each rule takes its yardstick from the dataset's own
distances. The rules read today's labels, and are cheap enough to run after every change.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cellwarden.evaluation.splits import grouped
from cellwarden.items import GAP, OK, SPLITS, TEST, Item
from cellwarden.prose import counted, percent

# A copy that was saved again lies at about a tenth of the usual spacing; a robot that strikes the
# same pose on another day, at about half of it or more.
_COPY_SPACING = 1 / 3
# A test frame is unlike train beyond this many times what 95% of train's own frames keep within.
_REMOTE, _LIGHT = 1.3, 1.15
# In units of the picture's contrast. Below these, footage of a still scene differs by noise alone.
_LEAST_REMOTENESS, LEAST_STRANGENESS = 0.1, 0.5
# The share of the test that may be unlike train before it is worth a word.
_FEW = 0.1
_FEWEST_FRAMES = 10
# Twice the frames that a frame's strangeness is measured against.
FEWEST_OK = 24


@dataclass(frozen=True)
class Likeness:
    """(frames,) each, in recording order.

    Distances are in units of the picture's contrast, and not finite where there is no other frame.
    """

    nearest: NDArray[np.intp]
    """The row of the frame that looks most like it."""
    twin: NDArray[np.intp]
    """The same among the other splits."""
    twin_distance: NDArray[np.float64]
    spacing: NDArray[np.float64]
    """The distance to the nearest frame of its own split."""
    remoteness: NDArray[np.float64]
    """To the nearest frame that is `learned_from`; for one of those, in another part of them."""
    light: NDArray[np.float64]
    """The mean grey level."""
    strangeness: NDArray[np.float64]
    """How far its strangest spot is from the Ok frames; NaN where they are too few."""


@dataclass(frozen=True)
class Finding:
    sentence: str
    frames: Sequence[Item] = ()
    sound: bool | None = None
    """None where it cannot be told."""


def learned_from(frames: Sequence[Item]) -> NDArray[np.bool_]:
    """(frames,) Normal work outside the test. A frame with no label counts as normal."""
    return np.array([f.split not in (TEST, GAP, None) and f.label in (OK, None) for f in frames])


def resemblance(frames: Sequence[Item], likeness: Likeness) -> Finding:
    """Of normal frames only: an intruder is meant to look different. Most remote first."""
    remoteness, light = likeness.remoteness, likeness.light
    known = np.isfinite(remoteness)
    learned = learned_from(frames) & known
    test = np.array([f.split == TEST and f.label in (OK, None) for f in frames]) & known
    if learned.sum() < _FEWEST_FRAMES or not test.any():
        return Finding(
            "Whether the test resembles train is unknown: that takes normal frames in the test, "
            f"and {_FEWEST_FRAMES} or more outside it."
        )
    limit = max(_REMOTE * float(np.quantile(remoteness[learned], 0.95)), _LEAST_REMOTENESS)
    darkest, brightest = np.quantile(light[learned], [0.01, 0.99])
    ways = {
        "darker": test & (light < darkest / _LIGHT),
        "brighter": test & (light > brightest * _LIGHT),
        "of another view or layout": test & (remoteness > limit),
    }
    unlike = np.flatnonzero(np.any(list(ways.values()), axis=0))
    shown = [frames[row] for row in unlike[np.argsort(-remoteness[unlike])]]
    share, of_all = len(unlike) / test.sum(), f"of its {counted(int(test.sum()), 'normal frame')}"
    if share <= _FEW:
        sentence = f"The test resembles train: {percent(1 - share)} {of_all} have their like there."
        return Finding(sentence, shown, sound=True)
    how = " or ".join(way for way, rows in ways.items() if rows.sum() > _FEW * len(unlike))
    return Finding(
        f"{'The test does not resemble' if share > 0.5 else 'Part of the test is unlike'} train: "
        f"{percent(share)} {of_all} are {how}. Expect false alarms on them, and add such footage "
        "to train if it is normal.",
        shown,
        sound=False,
    )


def near_copies(frames: Sequence[Item], likeness: Likeness) -> Finding:
    """Its frames come two by two: a frame, then its copy in another split. Nearest first."""
    twin, distance = likeness.twin, likeness.twin_distance
    if not np.isfinite(distance).any():
        return Finding("Near copies across splits cannot occur: all frames are in one split.")
    spacing = np.minimum(likeness.spacing, likeness.spacing[twin])
    close = np.isfinite(spacing) & (distance <= _COPY_SPACING * spacing) | (distance == 0)
    follows = _follows(frames)
    rows = np.arange(len(frames))
    # Frames next to each other in a recording are near copies, however even their spacing.
    close |= (np.abs(twin - rows) == 1) & follows[np.maximum(twin, rows)]
    found = [row for row in np.flatnonzero(close).tolist() if frames[row].split in SPLITS]
    found.sort(key=lambda row: distance[row])
    pairs = dict.fromkeys((min(row, twin[row]), max(row, twin[row])) for row in found)
    if not pairs:
        return Finding("No frame has a near copy in another split.", sound=True)
    shown = [frames[row] for pair in pairs for row in pair]
    leaked = len({frame.id for frame in shown if frame.split == TEST})
    effect = (
        f"With {counted(leaked, 'test frame')} among them, the test's figures are too good"
        if leaked
        else "None is in the test, but they can make the threshold too tight"
    )
    return Finding(
        f"Near copies lie across splits: {counted(len(pairs), 'pair')}. {effect}.", shown, False
    )


def ok_levels(strangeness: NDArray[np.float64], calm: float) -> list[float]:
    """What 75% and 90% of these Ok frames stay under, and a fence beyond; none is below `calm`."""
    typical, upper, high = np.quantile(strangeness, [0.5, 0.75, 0.9]).tolist()
    # Where over a tenth of the Ok labels are wrong, the 90th percentile is one of them.
    high = min(high, typical + 4 * (upper - typical))
    # In an exponential tail, each step as long as that from the median to the 90th percentile makes
    # a frame 5 times rarer. The fence stands where about 5 frames lie beyond it by chance.
    steps = max(2.0, math.log(len(strangeness) / 50, 5))
    return [max(level, calm) for level in (upper, high, high + steps * (high - typical))]


def wrong_labels(
    frames: Sequence[Item],
    strangeness: NDArray[np.float64],
    nearest: NDArray[np.intp] | None,
    calm: float,
) -> Finding:
    """Frames whose look contradicts their label. Nothing up to `calm` counts as strange."""
    labels = np.array([frame.label or "" for frame in frames])
    ok, unsafe = labels == OK, (labels != OK) & (labels != "")
    if ok.sum() < FEWEST_OK or np.isnan(strangeness).any():
        return Finding(f"Labels are not checked: that takes {FEWEST_OK} frames labelled Ok.")
    common, usual, rare = ok_levels(strangeness[ok], calm)
    side = ok.astype(int) - unsafe
    # A label is alone if the frame most like it says the opposite, or both next to it in time do.
    before = _follows(frames) * side * np.roll(side, 1)
    after = np.roll(before, -1)
    backed = (before > 0) | (after > 0)
    alone = (before < 0) & (after < 0)
    if nearest is not None:
        alone |= (side * side[nearest] < 0) & ~backed
    looks_unsafe = strangeness > np.where(alone, usual, rare)
    # An object too small to show in most of its frames says nothing by not showing in one, so a
    # frame is measured against the others of its label.
    least, expected = strangeness[ok].min(), np.full(len(frames), -np.inf)
    for name in set(labels[unsafe]):
        if (middle := np.median(strangeness[labels == name])) > common:
            expected[labels == name] = middle - least
    looks_ok = strangeness <= np.minimum(usual, least + expected * np.where(alone, 0.5, 0.2))
    rows = np.flatnonzero((ok & looks_unsafe) | (unsafe & looks_ok))
    if not len(rows):
        return Finding("No label looks wrong.", sound=True)
    rows = rows[np.lexsort((-side[rows] * strangeness[rows], unsafe[rows]))]
    kinds = {"labelled Ok that look unsafe": ok, "labelled unsafe that look Ok": unsafe}
    told = " and ".join(f"{n:,} {kind}" for kind, own in kinds.items() if (n := own[rows].sum()))
    sentence = f"{counted(len(rows), 'label')} may be wrong: {told}."
    return Finding(sentence, [frames[row] for row in rows.tolist()], sound=False)


def _follows(frames: Sequence[Item]) -> NDArray[np.bool_]:
    """(frames,) Whether each comes straight after the one before it, in one recording."""
    follows: list[bool] = []
    for own in grouped(frames, lambda frame: frame.recording).values():
        steps = [after.position - before.position for before, after in pairwise(own)]
        # Where folders each count from 1, their numbers are no shared clock.
        usual = sorted(steps)[len(steps) // 2] if steps and 0 not in steps else 0
        follows += [False, *(0 < step <= 2 * usual for step in steps)]
    return np.array(follows)
