"""The checks of a run's explanations, as Plotly figures."""

import base64

import numpy as np
import plotly.graph_objects as go

from cellwarden.evaluation.pointing import ExplanationCheck
from cellwarden.evaluation.style import BLUE, VERMILION, blank
from cellwarden.media.images import Picture, to_jpeg


def moves_by_kind(check: ExplanationCheck) -> go.Figure:
    """On a log scale, with a place of its own for exactly nothing. `customdata`: the item's id."""
    kinds = (
        ("Intruders", check.intruders, VERMILION, "x"),
        ("Bystanders", check.bystanders, BLUE, "circle"),
    )
    moved = [value for _, own, *_ in kinds for value in own.values() if value > 0] or [1.0]
    low, high = int(np.floor(np.log10(min(moved)))), int(np.ceil(np.log10(max(moved))))
    figure = blank(f"How far taking them out moves the {check.moves}", "", 220)
    rng = np.random.default_rng(0)
    for row, (name, own, colour, symbol) in enumerate(kinds):
        figure.add_scatter(
            x=np.log10(np.maximum(list(own.values()), 10.0 ** (low - 1))),
            y=row + rng.uniform(-0.3, 0.3, len(own)),
            customdata=list(own),
            text=[f"{value:.3g}" for value in own.values()],
            mode="markers",
            name=name,
            marker={"color": colour, "symbol": symbol, "size": 8, "opacity": 0.75},
            hovertemplate="%{text}",
        )
    ticks = ["not at all", *(f"{10.0**power:g}" for power in range(low, high + 1))]
    figure.update_xaxes(
        tickvals=list(range(low - 1, high + 1)), ticktext=ticks, range=[low - 1.3, high + 0.1]
    )
    names = [f"{name} ({len(own)})" for name, own, *_ in kinds]
    figure.update_yaxes(tickvals=[0, 1], ticktext=names, range=[1.5, -0.5], zeroline=False)
    return figure.update_layout(showlegend=False, dragmode="select")


def marking_board(picture: Picture, width: int, height: int) -> go.Figure:
    """A picture to drag a box on. Its axes are in pixels of a frame of this size."""
    figure = blank("", "", 360)
    figure.add_layout_image(
        source=f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(picture)).decode()}",
        xref="x",
        yref="y",
        x=0,
        y=0,
        sizex=width,
        sizey=height,
        sizing="stretch",
        layer="below",
    )
    # Plotly selects only where there is a trace with markers.
    figure.add_scatter(x=[0], y=[0], mode="markers", marker={"opacity": 0}, hoverinfo="none")
    axis = {"visible": False, "constrain": "domain"}
    return figure.update_layout(
        xaxis={"range": [0, width], **axis},
        yaxis={"range": [height, 0], "scaleanchor": "x", "constraintoward": "top", **axis},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        dragmode="select",
        selectdirection="d",
        newselection={"line": {"color": VERMILION, "width": 3, "dash": "solid"}},
    )
