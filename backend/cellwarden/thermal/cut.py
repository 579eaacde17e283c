"""The confidence from which a box counts."""

from collections.abc import Sequence

import numpy as np

from cellwarden.thermal.boxes import Boxes, ious
from cellwarden.thermal.precision import IOUS, match
from cellwarden.thermal.roles import Roles

# Never above a half: however well validation went, a likely person is a person.
CUTS = np.arange(5, 51) / 100
# The F2 score: one missed person weighs as much as this many false boxes.
MISS_WEIGHT = 4
# Scores this close to the best differ by chance.
_AS_GOOD = 0.005
# Where validation shows no person, there is nothing to choose by.
CAUTIOUS_CUT = 0.15
# Any rounding flips a box that sits on the cut. Sensor noise alone moves a confidence this far.
_BORDERLINE = 0.1


def choose_cut(truth: Sequence[Boxes], found: Sequence[Boxes], roles: Roles) -> float:
    """From the low end of the cuts that find people best, by F2, on validation frames."""
    truth, found = [roles.people_in(t) for t in truth], [roles.people_in(f) for f in found]
    if not (people := sum(map(len, truth))):
        return CAUTIOUS_CUT
    hits = np.concatenate(
        [match(t, f, IOUS[:1])[0] >= 0 for t, f in zip(truth, found, strict=True)]
    )
    counted = np.concatenate([boxes.confidence for boxes in found]) >= CUTS[:, None]
    caught = (counted & hits).sum(1)
    merit = (1 + MISS_WEIGHT) * caught / (MISS_WEIGHT * people + counted.sum(1))
    return float(np.quantile(CUTS[merit >= merit.max() - _AS_GOOD], 0.25, method="lower"))


def keeps_boxes(reference: Sequence[Boxes], found: Sequence[Boxes], cut: float) -> bool:
    """Whether each box that is clearly over the cut, on either side, is over it on the other."""
    for first, second in [*zip(reference, found, strict=True), *zip(found, reference, strict=True)]:
        clear, other = first.over(cut + _BORDERLINE), second.over(cut)
        # In a crowd, rounding may change which of two overlapping boxes is suppressed.
        alike = (ious(clear.corners, other.corners) > 0.3) & (clear.labels[:, None] == other.labels)
        if not alike.any(1).all():
            return False
    return True
