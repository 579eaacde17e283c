"""Where in the cell the intruders were, and the floor on which none has been tested."""

import base64
from collections.abc import Sequence
from typing import Literal, NamedTuple

import cv2
import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, gaussian_filter

from cellwarden.evaluation.style import DASHES, SKY, Look, blank, points
from cellwarden.items import TEST, Item
from cellwarden.media.images import Mask, Picture, resize_mask, to_jpeg

# The paper draws the 50th to the 99th.
PERCENTILES = (50, 75, 90, 99)
# A test counts for the floor within this share of the picture's height: about a person's width.
REACH = 0.1
# In shares of a side. An object that never moves still gets a contour that can be seen.
_LEAST_BANDWIDTH = 0.015
_GRID_ROWS = 300

Source = Literal["point", "box", "estimate"]


class Position(NamedTuple):
    """An intruder's middle, as shares of the picture's width and height."""

    frame: Item
    x: float
    y: float
    source: Source


def grid_for(frame: Item) -> tuple[int, int]:
    """Rows and columns of square cells over its picture."""
    return _GRID_ROWS, max(1, round(_GRID_ROWS * frame.width / frame.height))


def density(positions: Sequence[Position], grid: tuple[int, int]) -> NDArray[np.float64]:
    """(rows, columns), summing to 1: a Gaussian kernel estimate, by Scott's rule on each side."""
    spread = np.std([(p.y, p.x) for p in positions], axis=0, ddof=min(1, len(positions) - 1))
    bandwidth = np.maximum(spread * len(positions) ** (-1 / 6), _LEAST_BANDWIDTH)
    smooth = gaussian_filter(_counts(positions, grid), bandwidth * grid, mode="constant")
    return smooth / smooth.sum()


def densest(field: NDArray[np.float64], percentile: float) -> NDArray[np.bool_]:
    """The smallest region that holds this much of a `density`."""
    falling = np.sort(field, axis=None)[::-1]
    return field >= falling[np.searchsorted(falling.cumsum(), percentile / 100)]


def untested(
    positions: Sequence[Position], grid: tuple[int, int], mask: Mask | None
) -> tuple[Mask, float]:
    """The watched floor out of `REACH` of every test intruder, and its share of what is watched."""
    watched = np.ones(grid, bool) if mask is None else resize_mask(mask, *grid[::-1])
    bare = watched.copy()
    if tested := [position for position in positions if position.frame.split == TEST]:
        bare &= distance_transform_edt(_counts(tested, grid) == 0) > REACH * grid[0]
    return bare, float(bare.sum() / watched.sum())


def _counts(positions: Sequence[Position], grid: tuple[int, int]) -> NDArray[np.float64]:
    y, x = np.clip([(position.y, position.x) for position in positions], 0, 1).T
    return np.histogram2d(y, x, bins=grid, range=[(0, 1), (0, 1)])[0]


def location_map(
    picture: Picture, positions: Sequence[Position], labels: list[str | None], bare: Mask
) -> go.Figure:
    """Positions and their contours over the cell, with `bare` hatched.

    `labels` are all that there are, so that each keeps its look. `customdata`: the item's id.
    """
    rows, columns = grid = bare.shape
    figure = blank("", "", 620)
    shown = [label for label in labels if any(p.frame.label == label for p in positions)]
    field = density(positions, grid)
    colour = Look(shown[0], labels).colour if len(shown) == 1 else SKY
    for turn, percentile in enumerate(PERCENTILES):
        x, y = _outline(densest(field, percentile))
        line = {"color": colour, "width": 2, "dash": ("solid", *DASHES)[turn]}
        name = f"{percentile}%"
        figure.add_scatter(x=x, y=y, mode="lines", name=name, line=line, hoverinfo="skip")
    for label in shown:
        look, own = Look(label, labels), [p for p in positions if p.frame.label == label]
        for estimated, name in ((False, look.name), (True, f"{look.name}, estimated")):
            if part := [p for p in own if (p.source == "estimate") == estimated]:
                symbol = look.symbol.removesuffix("-open") + "-open" * estimated
                figure.add_trace(
                    points(
                        len(positions),
                        x=np.array([p.x * columns for p in part]),
                        y=np.array([p.y * rows for p in part]),
                        customdata=[p.frame.id for p in part],
                        mode="markers",
                        name=name,
                        marker={"color": look.colour, "symbol": symbol, "size": 7},
                        hoverinfo="name",
                    )
                )
    jpeg = base64.b64encode(to_jpeg(_hatched(picture, bare))).decode()
    figure.add_layout_image(
        source=f"data:image/jpeg;base64,{jpeg}",
        **{"xref": "x", "yref": "y", "x": 0, "y": 0, "sizex": columns, "sizey": rows},
        sizing="stretch",
        layer="below",
    )
    figure.update_xaxes(visible=False, range=[0, columns], constrain="domain")
    figure.update_yaxes(visible=False, range=[rows, 0], scaleanchor="x", constrain="domain")
    return figure.update_layout(dragmode="lasso", showlegend=True, hoverlabel_namelength=-1)


def _outline(region: NDArray[np.bool_]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Closed lines, with a NaN between one and the next."""
    rings = cv2.findContours(region.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    corners = (cv2.approxPolyDP(ring, 0.7, closed=True)[:, 0] + 0.5 for ring in rings)
    x, y = np.concatenate([[*ring, ring[0], (np.nan, np.nan)] for ring in corners]).T
    return x, y


def _hatched(picture: Picture, bare: Mask) -> Picture:
    """In dim grey, so that the colours on it are the labels'."""
    height, width = picture.shape[:2]
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) * 0.6
    period = max(8, width // 60)
    stripes = np.add.outer(np.arange(height), np.arange(width)) % period < max(1, period // 6)
    drawn = np.where(resize_mask(bare, width, height) & stripes, 215, grey)
    return np.dstack([drawn.astype(np.uint8)] * 3)
