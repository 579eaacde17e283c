"""Heatmaps, masks and boxes, drawn over a picture."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.items import Box
from cellwarden.media.images import Mask, Picture, resize_mask

# On the shared scale, 0 is a typical Ok frame and 1 is the threshold.
_CLEAR_BELOW = 0.6
_HOTTEST = 2.0
# Yellow shows on black, on white once it has a rim, and on most thermal palettes.
_BOX_COLOUR = 240, 228, 66
_WIDEST_ENLARGED = 640


def peak_of(values: NDArray[np.float32]) -> tuple[float, float]:
    """A map's highest point, as shares of the picture's width and height."""
    rows, columns = values.shape
    row, column = divmod(int(values.argmax()), columns)
    return (column + 0.5) / columns, (row + 0.5) / rows


def with_heatmap(
    picture: Picture,
    heatmap: NDArray[np.float32],
    typical: float,
    threshold: float,
    opacity: float = 0.6,
) -> Picture:
    """On one scale for all frames: clear where calm, and outlined where over the threshold."""
    height, width = picture.shape[:2]
    level = (np.nan_to_num(heatmap) - typical) / max(threshold - typical, 1e-9)
    if level.max() <= _CLEAR_BELOW:
        return picture
    level = cv2.resize(level.clip(-1, 2 * _HOTTEST).astype(np.float32), (width, height))
    heat = ((level - _CLEAR_BELOW) / (_HOTTEST - _CLEAR_BELOW)).clip(0, 1)
    colours = cv2.applyColorMap((90 + 165 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO)
    alpha = ((level - _CLEAR_BELOW) / (1 - _CLEAR_BELOW)).clip(0, 1) ** 2 * np.float32(opacity)
    drawn = cv2.blendLinear(picture, cv2.cvtColor(colours, cv2.COLOR_BGR2RGB), 1 - alpha, alpha)
    outlines, _ = cv2.findContours((level > 1).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    cv2.drawContours(drawn, outlines, -1, (255, 255, 255), max(1, width // 400), cv2.LINE_AA)
    return np.asarray(drawn, np.uint8)


def with_boxes(picture: Picture, boxes: Sequence[Box], width: int) -> Picture:
    """At no more than `width` across. A small frame is enlarged, so that lines hide less."""
    scale = min(width, max(picture.shape[1], _WIDEST_ENLARGED)) / picture.shape[1]
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
    drawn = cv2.resize(picture, size, interpolation=how)
    for box in boxes:
        x0, y0, x1, y1 = (round(edge * scale) for edge in (box.x0, box.y0, box.x1, box.y1))
        for colour, thickness in (((0, 0, 0), 2), (_BOX_COLOUR, 1)):
            cv2.rectangle(drawn, (x0, y0), (x1, y1), colour, thickness)
            if x1 - x0 > 5 * len(box.label):
                place, font = (x0, max(10, y0 - 4)), cv2.FONT_HERSHEY_SIMPLEX
                cv2.putText(drawn, box.label, place, font, 0.4, colour, thickness, cv2.LINE_AA)
    return np.asarray(drawn, np.uint8)


def with_mask(picture: Picture, mask: Mask | None) -> Picture:
    """Dark where nothing counts."""
    if mask is None:
        return picture
    inside = resize_mask(mask, picture.shape[1], picture.shape[0])
    return np.asarray(cv2.copyTo(picture, inside.view(np.uint8), picture // 3), np.uint8)
