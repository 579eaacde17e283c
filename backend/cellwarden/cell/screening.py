"""Finding the frames labelled Ok that show an intruder, before memory learns them as safe."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.cell.heat import allowance, smooth
from cellwarden.cell.memory import cover
from cellwarden.cell.patches import Search
from cellwarden.inference.networks import Array
from cellwarden.progress import Progress

# Each jury remembers a few frames from all over the footage. With 2% contaminated, one jury in
# eight holds an intruder, so a patch passes only if two juries know it.
JURIES, JURORS, QUORUM = 5, 8, 2
ENTRIES = 0.4
# What more than a tenth of the footage shows is taken to be normal work.
COMMON = 0.9
MARGIN = 1.5


def screen(
    patches: NDArray[np.float16], watched: NDArray[np.bool_], rng: Generator, progress: Progress
) -> Array:
    """(frames, rows, columns) How strange each place is, from (frames, patches, dimensions)."""
    count, per_frame, dimensions = patches.shape
    drawn = np.linspace(0, count - 1, min(count, JURIES * JURORS)).astype(int)
    juries = [drawn[first::JURIES] for first in range(JURIES)]
    searches = []
    for jury in juries:
        candidates = patches[jury].reshape(-1, dimensions).astype(np.float32)
        searches.append(Search(cover(candidates, int(ENTRIES * per_frame) + 1, rng)[0], per_frame))
    maps = []
    for frame in progress.track("Screening the Ok frames", range(count)):
        asked = patches[frame].astype(np.float32)
        votes = [s(asked) for s, jury in zip(searches, juries, strict=True) if frame not in jury]
        maps.append(smooth(np.sort(votes, axis=0)[QUORUM - 1], watched))
    return np.stack(maps)


def suspects(maps: Array, watched: NDArray[np.bool_]) -> NDArray[np.bool_]:
    scores = (maps / allowance(maps, watched, COMMON)).max((1, 2))
    return scores > MARGIN * np.quantile(scores, COMMON)
