"""From the network's cells on every level to boxes in the frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from cellwarden.inference.networks import Array
from cellwarden.thermal.boxes import Boxes, ious, suppress
from cellwarden.thermal.fast.pyramid import LONGEST, SHORTEST, STRIDE, UNIT

# The focal loss leaves empty ground at about 0.05. Going under 0.1 adds time and no precision.
_FAINTEST_LOGIT = float(np.log(0.1 / 0.9))
# Most cells lie in faint patches of ground. Where their boxes are wide, the next cell's box would
# suppress theirs anyway, so only the patch's peak is decoded.
_FAINT_LOGIT, _WIDE = float(np.log(0.2 / 0.8)), float(np.log(3 * STRIDE / UNIT))
_AROUND = np.ones((3, 3), np.uint8)
# Six cells answer for an object, so this is room for a crowd of 300.
_MOST_CELLS = 2000
_SAME_OBJECT, _VOTES = 0.55, 0.55


def decode(outputs: Sequence[Array], scales: Sequence[Array], classes: Sequence[str]) -> Boxes:
    """`scales` has each level's frame pixels a pixel, across and down."""
    parts = []
    for level, (output, scale) in enumerate(zip(outputs, scales, strict=True)):
        if not np.isfinite(output).all():
            raise FloatingPointError
        logits = output[0, :-4]
        peaks = np.array([cv2.dilate(plane, _AROUND) for plane in logits])
        peaks[:, output[0, -2] < _WIDE] = _FAINTEST_LOGIT
        found = np.flatnonzero(logits >= peaks.clip(_FAINTEST_LOGIT, _FAINT_LOGIT))
        if len(found) > _MOST_CELLS:
            found = found[np.argpartition(-logits.ravel()[found], _MOST_CELLS)[:_MOST_CELLS]]
        label, row, column = np.unravel_index(found, logits.shape)
        raw = output[0, -4:, row, column].astype(float)
        middle = (np.column_stack([column, row]) + 0.5 + raw[:, :2]) * STRIDE
        half = np.exp(np.minimum(raw[:, 2:], 4)) * UNIT / 2
        length = 2 * half.max(1, initial=0)
        own = (length < 1.25 * LONGEST) & (length > (SHORTEST if level else 0))
        corners = np.hstack([(middle - half) * scale, (middle + half) * scale])
        parts.append((corners[own], label[own], logits[label, row, column][own]))
    corners, label, logit = map(np.concatenate, zip(*parts, strict=True))
    confidence = 1 / (1 + np.exp(-logit.astype(float)))
    kept = suppress(corners, label, confidence, _SAME_OBJECT)
    # The cells that agree on an object vote on its edges, which evens out their errors.
    votes = (ious(corners[kept], corners) > _VOTES) & (label[kept, None] == label)
    weights = votes * confidence**2
    voted = weights @ corners / np.maximum(weights.sum(1, keepdims=True), 1e-12)
    return Boxes.of(voted, np.asarray(classes)[label[kept]], confidence[kept])
