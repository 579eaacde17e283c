"""Where the intruder is in each unsafe frame, from the best source that the frame has."""

from collections.abc import Mapping, Sequence

from cellwarden.evaluation.coverage import Position
from cellwarden.items import BYSTANDER, OK, Box, Item


def locate(
    frames: Sequence[Item],
    points: Mapping[int, tuple[float, float]],
    boxes: Mapping[int, Sequence[Box]],
    peaks: Mapping[int, tuple[float, float]],
) -> list[Position]:
    """A marked point, else the middle of each box, else a heatmap's peak (in shares of the sides).

    A frame with boxes and no label of its own stands under the label of each box.
    """
    positions = []
    for frame in frames:
        if frame.label == OK:
            continue
        if frame.label and frame.id in points:
            x, y = points[frame.id]
            positions.append(Position(frame, x / frame.width, y / frame.height, "point"))
        elif drawn := [box for box in boxes.get(frame.id, ()) if box.label != BYSTANDER]:
            for box in drawn:
                x, y = (box.x0 + box.x1) / 2 / frame.width, (box.y0 + box.y1) / 2 / frame.height
                named = frame if frame.label else frame._replace(label=box.label)
                positions.append(Position(named, x, y, "box"))
        elif frame.label and frame.id in peaks:
            positions.append(Position(frame, *peaks[frame.id], "estimate"))
    return positions
