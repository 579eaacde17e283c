"""One look for every figure."""

import html
from typing import Any

import plotly.graph_objects as go

from cellwarden.items import KO, OK
from cellwarden.prose import label_name

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, ORANGE, GREEN = "#0072B2", "#D55E00", "#E69F00", "#009E73"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#8A8F98"
# For object types and runs. Blue and vermilion are kept for Ok and Ko.
COLOURS = (ORANGE, GREEN, PURPLE, SKY, "#9A8F1E", "#8C6BB1", "#A6761D", "#5F6B7A")
SYMBOLS = ("diamond", "square", "triangle-up", "star", "triangle-down", "cross", "hexagon")
DASHES = ("dash", "dot", "dashdot", "longdash", "longdashdot")
PATTERNS = ("/", "\\", "-", "|", "+", ".")
# Beyond this many points SVG gets slow, and WebGL takes over.
_MOST_SVG_POINTS = 3000


def text(words: object) -> str:
    """Plotly reads tags in any text, so users' words go through here."""
    return html.escape(str(words), quote=False)


class Look:
    """A label's colour, and the shapes that say the same without colour."""

    def __init__(self, label: str | None, among: list[str | None], channel: str = "cell") -> None:
        fixed = {OK: (BLUE, "circle", "solid", ""), KO: (VERMILION, "x", "solid", "x")}
        at = sorted(
            {other for other in among if other and other not in fixed} | {label or ""}
        ).index(label or "")
        turns = tuple(kinds[at % len(kinds)] for kinds in (COLOURS, SYMBOLS, DASHES, PATTERNS))
        unlabelled = GREY, "circle-open", "dot", "."
        self.colour, self.symbol, self.dash, self.pattern = (
            fixed.get(label, turns) if label else unlabelled
        )
        self.name = text(label_name(label, channel))


def points(count: int, **trace: Any) -> go.Scatter | go.Scattergl:
    return (go.Scattergl if count > _MOST_SVG_POINTS else go.Scatter)(**trace)


def blank(x: str, y: str, height: int = 360) -> go.Figure:
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "xaxis": {"title": x},
            "yaxis": {"title": y},
            "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0},
            "hovermode": "closest",
        }
    )


def mark(figure: go.Figure, at: float, axis: str, name: str = "", **looks: Any) -> None:
    """A line across the figure. Plotly's own `add_vline` takes ten times as long."""
    across = "y" if axis == "x" else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{across}0": 0, f"{across}1": 1}
    refs = {f"{axis}ref": axis, f"{across}ref": f"{across} domain"}
    figure.layout.shapes += ({"type": "line"} | ends | refs | looks,)
    if name:
        anchors = ("left", "top") if axis == "x" else ("right", "bottom")
        place = {axis: at, across: 1, "xanchor": anchors[0], "yanchor": anchors[1]}
        figure.layout.annotations += ({"text": name, "showarrow": False} | place | refs,)


def mark_threshold(figure: go.Figure, threshold: float, axis: str) -> None:
    mark(figure, threshold, axis, "threshold", line={"dash": "dash", "color": GREY, "width": 2})
