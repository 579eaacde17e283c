"""Latent spaces and hybrids as Plotly figures. `customdata` is an item's id, unless it is said."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from cellwarden.evaluation.resampling import Standing
from cellwarden.evaluation.separation import Doubles, bell_curve, decades, grid_over
from cellwarden.evaluation.style import BLUE, GREY, VERMILION, Look, blank, points, text
from cellwarden.items import KO, OK, Item

_Points = NDArray[np.floating]
_FIELD_POINTS = 160
_MARKS = {
    Standing.BETTER: ("▲", BLUE),
    Standing.WORSE: ("▼", VERMILION),
    Standing.TIE: ("=", GREY),
    Standing.UNKNOWN: ("?", GREY),
}


def _groups(frames: Sequence[Item]) -> list[tuple[Look, NDArray[np.intp]]]:
    labels = [frame.label for frame in frames]
    order = sorted(set(labels), key=lambda label: (label != OK, label != KO, label or ""))
    return [(Look(own, order), np.flatnonzero([own == k for k in labels])) for own in order]


def plane(
    frames: Sequence[Item],
    latents: _Points,
    supplementary: Mapping[int, _Points],
    score: Callable[[_Points], Doubles],
    ellipses: Sequence[Doubles],
    threshold: float | None,
    *,
    close_up: bool,
) -> go.Figure:
    """`latents` is (frames, 2), `score` their negative log-likelihood, an ellipse (points, 2)."""
    figure = blank("Latent dimension 1", "Latent dimension 2", 480)
    anchors, ids = np.array(list(supplementary.values())), np.array([f.id for f in frames])
    everything = np.vstack([anchors, *ellipses, latents])
    room = 0.08 * np.ptp(everything, axis=0)
    low, high = everything.min(axis=0) - room, everything.max(axis=0) + room
    if close_up:
        reach = np.minimum(np.ptp(np.vstack([anchors, *ellipses]), axis=0), 2 * room)
        low, high = np.median(anchors, axis=0) - reach, np.median(anchors, axis=0) + reach
    _draw_likelihood(figure, score, low, high, threshold)
    for look, rows in _groups(frames):
        marker = {"color": look.colour, "symbol": look.symbol, "size": 7, "opacity": 0.8}
        _draw_frames(figure, look.name, ids[rows], latents[rows], score, marker, len(frames))
    ring = {"color": GREY, "symbol": "circle-open", "size": 9}
    _draw_frames(figure, "Supplementary", np.array(list(supplementary)), anchors, score, ring, 0)
    for number, ellipse in enumerate(ellipses):
        figure.add_scatter(
            x=ellipse[:, 0],
            y=ellipse[:, 1],
            mode="lines",
            line={"color": BLUE, "width": 2},
            name="Mixture (95%)",
            legendgroup="mixture",
            showlegend=not number,
            hoverinfo="skip",
        )
    axis = {"showgrid": False, "zeroline": False}
    return figure.update_layout(
        xaxis={"range": [low[0], high[0]], **axis},
        yaxis={"range": [low[1], high[1]], **axis},
        dragmode="select",
        legend={"y": -0.18, "yanchor": "top"},
        margin={"t": 10},
    )


def _draw_frames(
    figure: go.Figure,
    name: str,
    ids: NDArray[np.int64],
    latents: _Points,
    score: Callable[[_Points], Doubles],
    marker: dict[str, object],
    count: int,
) -> None:
    figure.add_trace(
        points(
            count,
            x=latents[:, 0],
            y=latents[:, 1],
            customdata=ids.tolist(),
            text=[f"{value:.4g}" for value in score(latents)],
            mode="markers",
            name=name,
            marker=marker,
            hovertemplate="Score %{text}",
        )
    )


def _draw_likelihood(
    figure: go.Figure,
    score: Callable[[_Points], Doubles],
    low: Doubles,
    high: Doubles,
    threshold: float | None,
) -> None:
    x, y = np.linspace(low, high, _FIELD_POINTS).T
    field = score(np.dstack(np.meshgrid(x, y)))
    shared = {"x": x, "y": y, "hoverinfo": "skip", "showscale": False}
    figure.add_heatmap(
        # The score grows with the square of the distance, and even steps would all lie far out.
        z=np.log1p(field - field.min()).round(3),
        colorscale=[[0, "rgba(86,180,233,0.55)"], [1, "rgba(86,180,233,0)"]],
        zsmooth="best",
        **shared,
    )
    if threshold is not None:
        figure.add_contour(
            z=field.astype(np.float32),
            contours={"coloring": "none", "start": threshold, "end": threshold, "size": 1},
            line={"color": GREY, "dash": "dash", "width": 2},
            name="Threshold",
            showlegend=True,
            **shared,
        )


def bell_curves(frames: Sequence[Item], distances: Doubles) -> go.Figure:
    """A row for each label: its frames as points, under their bell curve."""
    groups, logs = _groups(frames), decades(distances)
    figure = blank("Distance to the nearest supplementary frame", "", 130 + 58 * len(groups))
    grid = grid_over(*(logs[rows] for _, rows in groups), points=600, reach=2.5)
    rng = np.random.default_rng(0)
    for row, (look, rows) in enumerate(groups):
        curve = bell_curve(logs[rows], grid)
        figure.add_scatter(
            x=10 ** np.concatenate([grid, grid[[-1, 0]]]),
            y=-row + np.append(0.7 * curve / curve.max(), [0, 0]),
            fill="toself",
            mode="lines",
            line={"color": look.colour, "width": 1},
            hoverinfo="skip",
        )
        figure.add_trace(
            points(
                len(frames),
                x=10 ** logs[rows],
                y=-row - rng.uniform(0.04, 0.22, len(rows)),
                customdata=[frames[at].id for at in rows],
                mode="markers",
                name=look.name,
                marker={"color": look.colour, "symbol": look.symbol, "size": 6, "opacity": 0.75},
                hovertemplate="%{x:.3g}",
            )
        )
    names = [f"{look.name} ({len(rows):,})" for look, rows in groups]
    figure.update_yaxes(tickvals=-np.arange(len(groups)), ticktext=names, zeroline=False)
    figure.update_xaxes(type="log", dtick=1, exponentformat="none")
    return figure.update_layout(showlegend=False, dragmode="select")


class Cell(NamedTuple):
    members: tuple[int, int]
    pr_auc: float
    standing: Standing


def pair_grid(encoders: Mapping[str, float], cells: Sequence[Cell]) -> go.Figure:
    """Each encoder's own PR-AUC on the diagonal. `customdata`: the place in `cells`."""
    figure = blank("", "", 110 + 72 * len(encoders))
    places = list(range(len(encoders)))
    names = [f"{text(name)} · {number}" for number, name in enumerate(encoders, 1)]
    alone = [f"alone<br>{area:.4f}" for area in encoders.values()]
    figure.add_scatter(
        x=places, y=places, text=alone, mode="text", hoverinfo="skip", showlegend=False
    )
    for standing, (mark, colour) in _MARKS.items():
        own = {at: cell for at, cell in enumerate(cells) if cell.standing == standing}
        if own:
            figure.add_scatter(
                x=[cell.members[0] for cell in own.values()],
                y=[cell.members[1] for cell in own.values()],
                text=[f"{mark}<br>{cell.pr_auc:.4f}" for cell in own.values()],
                customdata=list(own),
                mode="markers+text",
                name=f"{mark} {standing.value}",
                marker={"symbol": "square", "size": 62, "color": colour},
                textfont={"color": "white"},
                hovertemplate=f"{standing.value}<extra></extra>",
            )
    axis = {"tickvals": places, "showgrid": False, "zeroline": False, "fixedrange": True}
    ends = [-0.6, len(places) - 0.4]
    return figure.update_layout(
        xaxis={"range": ends, "ticktext": [f"with {at + 1}" for at in places], **axis},
        yaxis={"range": ends[::-1], "ticktext": names, **axis},
        showlegend=True,
    )
