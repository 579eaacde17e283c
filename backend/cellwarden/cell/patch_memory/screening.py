"""Finding the frames labelled Ok that show an intruder, before memory learns them as safe."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.cell.folds import other_view, spread_sample
from cellwarden.cell.patch_memory.heat import heat, learn_allowance
from cellwarden.cell.patch_memory.memory import Described, remember
from cellwarden.cell.patch_memory.patches import Search
from cellwarden.progress import Progress

# Each jury remembers a few frames from all over the footage, and a patch passes only if two juries
# know it. With 2% contaminated, about one jury in seven holds an intruder, and a walk-through is
# shorter than the step between jurors, so its frames cannot vouch for one another.
JURIES, JURORS, QUORUM = 5, 7, 2
# What more than a tenth of the footage shows is taken to be normal work.
COMMON = 0.9
# How far beyond that a suspect lies. At 1.15 fingertips beside a robot are found too, but the
# demo's rare normal frames go with them, and its false alarms rise to 9%.
MARGIN = 1.4


def find_suspects(
    clean: Described,
    changed: Described,
    watched: NDArray[np.bool_],
    rng: Generator,
    progress: Progress,
) -> NDArray[np.bool_]:
    """(frames,) `changed` holds a disturbed copy of each frame: what is merely ordinary change."""
    progress.step("Screening the Ok frames", 0, len(clean))
    drawn = spread_sample(len(clean), JURIES * JURORS, rng)
    juries = [drawn[first::JURIES] for first in range(JURIES)]
    searches = [Search(remember(clean, changed, jury, rng)[0], watched) for jury in juries]
    distances = np.empty((2, len(clean), *watched.shape), np.float32)
    for frame in progress.track("Screening the Ok frames", range(len(clean))):
        sitting = [ask for ask, jury in zip(searches, juries, strict=True) if frame not in jury]
        for version, patches in enumerate((clean, changed)):
            asked = patches[frame].astype(np.float32)
            distances[version, frame] = np.sort([ask(asked) for ask in sitting], 0)[QUORUM - 1]
    allowance = learn_allowance(np.concatenate(distances), watched, COMMON)
    scores = np.array([heat(grid, allowance, watched).max() for grid in distances[0]])
    return (scores > MARGIN) & ~other_view(distances[0], watched)
