"""A guess at the miss rate where nobody has recorded an intrusion yet."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from cellwarden.cell.pasting import paste, person, thing
from cellwarden.evaluation.intervals import proportion
from cellwarden.evaluation.report import Pasted
from cellwarden.items import KO, OK, Item
from cellwarden.media.images import Mask, Picture
from cellwarden.progress import Progress

_TRIALS = 60
# Seen from above, a person in a cell spans about a quarter of the frame's height.
_PERSON_SIZE = 0.25
OBJECT_SIZE = 0.1


def estimate_by_pasting(
    ok_frames: Sequence[Item],
    read: Callable[[Item], Picture],
    is_unsafe: Callable[[Picture], bool],
    mask: Mask | None,
    tested: Collection[str | None],
    object_size: float,
    progress: Progress,
) -> list[Pasted]:
    """For people and for objects, each unless the labels in `tested` hold real ones."""
    kinds = {}
    if KO not in tested:
        kinds["people"] = person, _PERSON_SIZE
    if set(tested) <= {OK, KO}:
        kinds["objects"] = thing, object_size
    estimates = []
    for kind, (figure, size) in kinds.items():
        rng = np.random.default_rng(0)
        picks = np.linspace(0, len(ok_frames) - 1, _TRIALS).round().astype(int).tolist()
        caught = sum(
            is_unsafe(paste(read(ok_frames[pick]), figure(rng), size, rng, mask)[0])
            for pick in progress.track(f"Pasting {kind}", picks)
        )
        recall = proportion(caught, _TRIALS)
        estimates.append(
            Pasted(kind=kind, size=size, frames=_TRIALS, frames_caught=caught, recall=recall)
        )
    return estimates
