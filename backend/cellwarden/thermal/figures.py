"""The channel's figures: a frame with its boxes, PR curves, and missed people."""

import base64
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from cellwarden.evaluation.style import GREY, ORANGE, PURPLE, SKY, VERMILION, Look, blank, text
from cellwarden.media.images import Picture, to_jpeg
from cellwarden.prose import percent
from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.layout import Layout
from cellwarden.thermal.misses import Misses
from cellwarden.thermal.precision import Ranking
from cellwarden.thermal.scoring import Sighting

_YELLOW = "#F0E442"
_MOST_POINTS = 400
# More boxes than this hide the frame under their names.
_MOST_NAMED = 8


def frame_figure(
    picture: Picture, size: tuple[int, int], celsius: NDArray[np.floating] | None = None
) -> go.Figure:
    """In the frame's own pixels, of which `picture` may have fewer. Pointing shows degrees."""
    (width, height), figure = size, blank("", "", 440)
    step = width / picture.shape[1]
    source = f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(picture, 95)).decode()}"
    figure.add_image(source=source, x0=step / 2, y0=step / 2, dx=step, dy=step, hoverinfo="skip")
    if celsius is not None:
        figure.add_heatmap(
            z=celsius.astype(np.float32),
            x0=0.5,
            y0=0.5,
            opacity=0,
            showscale=False,
            hovertemplate="%{z:.1f} °C<extra></extra>",
        )
    figure.update_xaxes(visible=False, range=[0, width], constrain="domain", constraintoward="left")
    figure.update_yaxes(visible=False, range=[height, 0], constrain="domain", constraintoward="top")
    return figure.update_layout(margin={"l": 0, "r": 0, "b": 0}, showlegend=True)


def add_labels(figure: go.Figure, truth: Boxes) -> None:
    _outlines(figure, "Labelled", [_ring(box) for box in truth.corners], SKY, "dot", 1.5)


def add_region(figure: go.Figure, corners: NDArray[np.float64]) -> None:
    _outlines(figure, "Removed", [_ring(corners)], VERMILION, "solid", 3)


def add_zones(figure: go.Figure, layout: Layout, size: tuple[int, int]) -> None:
    for kind, colour, dash in (("warning", ORANGE, "dash"), ("stop", VERMILION, "solid")):
        rings = [[*z.corners, z.corners[0]] for z in layout.zones if z.kind == kind]
        placed = [np.multiply(ring, size) for ring in rings]
        _outlines(figure, f"{kind.capitalize()} zone", placed, colour, dash, 2)


def add_sighting(figure: go.Figure, seen: Sighting, layout: Layout) -> None:
    add_zones(figure, layout, seen.size)
    boxes = seen.counted
    _outlines(figure, "Found", [_ring(box) for box in boxes.corners], _YELLOW, "solid", 1.5)
    hidden = [_ring(person.xyxy) for person in seen.scene.people if person.hidden]
    _outlines(figure, "Hidden, and kept", hidden, PURPLE, "dashdot", 2)
    for number, box in enumerate(boxes.listed()[: 4 * _MOST_NAMED], 1):
        figure.add_annotation(
            x=box.x0,
            y=box.y0,
            text=f"{number}" + f" {text(box.label)}" * (len(boxes) <= _MOST_NAMED),
            showarrow=False,
            xanchor="left",
            yanchor="bottom",
            font={"color": "#fff", "size": 11},
            bgcolor="rgba(0,0,0,0.6)",
        )


def _ring(box: Sequence[float] | NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(box)[[[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]]


def _outlines(
    figure: go.Figure,
    name: str,
    rings: Sequence[NDArray[np.float64]],
    colour: str,
    dash: str,
    width: float,
) -> None:
    if not rings:
        return
    x, y = np.vstack([row for ring in rings for row in (ring, [np.nan, np.nan])]).T
    shared = {"x": x, "y": y, "mode": "lines", "hoverinfo": "skip", "legendgroup": name}
    rim = {"color": "rgba(0,0,0,0.6)", "width": width + 2}
    figure.add_scatter(**shared, line=rim, showlegend=False)
    figure.add_scatter(**shared, name=name, line={"color": colour, "dash": dash, "width": width})


def pr_curves(rankings: dict[str, Ranking], items: Sequence[int], cut: float) -> go.Figure:
    """At an IoU of 0.5. A point's `customdata` is the frame of the box that it adds."""
    figure = blank("Recall: the share of objects found", "Precision: the share of boxes right", 420)
    at_cut = []
    for label, ranking in rankings.items():
        look, caught = Look(label, list(rankings)), ranking.hits[0].cumsum()
        recall, precision = caught / ranking.objects.sum(), caught / np.arange(1, len(caught) + 1)
        # Spaced by rank up to the last hit, beyond which the curve only drops.
        last = int(np.searchsorted(caught, caught.max(initial=0))) + bool(len(caught))
        shown = np.unique(np.linspace(0, last - 1, min(last, _MOST_POINTS)).astype(int))
        figure.add_scatter(
            x=recall[shown],
            y=precision[shown],
            name=look.name,
            mode="lines+markers",
            marker={"size": 3},
            line={"color": look.colour, "dash": "solid" if len(rankings) == 1 else look.dash},
            customdata=[items[at] for at in ranking.frame[shown]],
            text=[f"{confidence:.2f}" for confidence in ranking.confidence[shown]],
            hovertemplate="From %{text}: recall %{x:.1%}, precision %{y:.1%}",
        )
        if over := int((ranking.confidence >= cut).sum()):
            at_cut.append((recall[over - 1], precision[over - 1]))
    if at_cut:
        x, y = zip(*at_cut, strict=True)
        ring = {"symbol": "circle-open", "size": 15, "color": VERMILION, "line": {"width": 2}}
        figure.add_scatter(
            x=x, y=y, name="At the threshold", mode="markers", marker=ring, hoverinfo="skip"
        )
    figure.update_xaxes(range=[0, 1.02], tickformat=".0%")
    return figure.update_yaxes(range=[0, 1.03], tickformat=".0%").update_layout(showlegend=True)


def miss_bars(groups: Sequence[Misses], title: str) -> go.Figure:
    """A bar's `customdata` is its place in `groups`. Whiskers are 95% intervals."""
    figure, rates = blank(title, "People missed", 320), [group.rate for group in groups]
    figure.add_bar(
        x=[f"{group.group}<br>{group.missed:,} of {group.people:,}" for group in groups],
        y=[rate.value for rate in rates],
        marker_color=VERMILION,
        customdata=list(range(len(groups))),
        hovertext=[percent(rate.value) for rate in rates],
        hoverinfo="text",
        error_y={
            "array": [(rate.high or 1) - rate.value for rate in rates],
            "arrayminus": [rate.value - (rate.low or 0) for rate in rates],
            "color": GREY,
        },
    )
    return figure.update_yaxes(rangemode="tozero", tickformat=".0%")
