"""How far a dataset's labels lie beside what they mark.

Tools count pixels from their centres or from their corners, which shifts every box by up to one.
On a person 8 px wide that is much. The network cannot learn it, since half its tiles are mirrored.
"""

from collections.abc import Sequence

import numpy as np

from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.precision import IOUS, match

FEWEST_PAIRS = 30
# In standard errors. So many, since the boxes of neighbouring frames err alike.
_SURE = 5
# In the frame's pixels. More than this is no matter of counting.
_FURTHEST = 1.0


def label_offset(truth: Sequence[Boxes], found: Sequence[Boxes]) -> tuple[float, float]:
    """Across and down, from the centres of found boxes to those of their labels."""
    apart = []
    for labelled, own in zip(truth, found, strict=True):
        [taken] = match(labelled, own, IOUS[:1])
        apart.append(labelled.corners[taken[taken >= 0]] - own.corners[taken >= 0])
    centres = np.vstack(apart).reshape(-1, 2, 2).mean(1)
    if len(centres) < FEWEST_PAIRS:
        return 0.0, 0.0
    offset = np.median(centres, 0)
    offset *= np.abs(offset) > _SURE * centres.std(0) / np.sqrt(len(centres))
    across, down = offset.clip(-_FURTHEST, _FURTHEST).round(2).tolist()
    return across, down
