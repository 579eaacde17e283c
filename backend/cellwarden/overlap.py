"""How far two sets of boxes say the same."""

from collections.abc import Sequence

from cellwarden.items import Box

# The cut of the PASCAL VOC benchmark: from here on, two boxes mean one object.
SAME_OBJECT_IOU = 0.5


def iou(a: Box, b: Box) -> float:
    """Intersection over union."""
    width = max(0.0, min(a.x1, b.x1) - max(a.x0, b.x0))
    height = max(0.0, min(a.y1, b.y1) - max(a.y0, b.y0))
    union = sum((box.x1 - box.x0) * (box.y1 - box.y0) for box in (a, b)) - width * height
    return width * height / union if union > 0 else 0.0


def paired_ious(first: Sequence[Box], second: Sequence[Box]) -> list[float]:
    """The IoU of each pair in the best pairing within classes. A box left over counts as 0."""
    ious: list[float] = []
    if first and second:
        from scipy.optimize import linear_sum_assignment

        table = [[iou(a, b) * (a.label == b.label) for b in second] for a in first]
        rows, columns = linear_sum_assignment(table, maximize=True)
        ious = [table[row][column] for row, column in zip(rows, columns, strict=True)]
    return ious + [0.0] * abs(len(first) - len(second))


def same_boxes(first: Sequence[Box], second: Sequence[Box]) -> bool:
    return first == second or all(pair >= SAME_OBJECT_IOU for pair in paired_ious(first, second))
