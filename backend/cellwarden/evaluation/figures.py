"""Results as Plotly figures. A point's `customdata` says which frames lie behind it."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from cellwarden.evaluation.curves import Curve
from cellwarden.evaluation.splits import grouped
from cellwarden.evaluation.style import (
    BLUE,
    GREY,
    VERMILION,
    Look,
    blank,
    mark,
    mark_threshold,
    points,
    text,
)
from cellwarden.items import GAP, KO, OK, SPLITS, Item

# More than a screen can tell apart along one curve.
_MOST_CURVE_POINTS = 600
# Drawing a mark on each takes a browser half a second. A click finds the others too.
_CURVE_MARKS = {"size": 3, "maxdisplayed": 40}

Scores = Mapping[int, float]
"""By the id of the item."""


def _by_label(frames: Sequence[Item]) -> list[tuple[Look, str | None, list[Item]]]:
    groups = grouped(frames, lambda frame: frame.label)
    order = sorted(groups, key=lambda label: (label != OK, label != KO, label or ""))
    return [(Look(label, order), label, groups[label]) for label in order]


def scores_by_category(frames: Sequence[Item], scores: Scores, threshold: float) -> go.Figure:
    """A row of points for each label. `customdata`: the item's id."""
    groups = _by_label(frames)
    figure = blank("Score (higher is more unusual)", "", 130 + 42 * len(groups))
    rng = np.random.default_rng(0)
    for row, (look, _, group) in enumerate(groups):
        figure.add_trace(
            points(
                len(frames),
                x=np.array([scores[frame.id] for frame in group]),
                y=row + rng.uniform(-0.3, 0.3, len(group)),
                customdata=[frame.id for frame in group],
                mode="markers",
                name=look.name,
                marker={"color": look.colour, "symbol": look.symbol, "size": 7, "opacity": 0.75},
                hovertemplate="%{x:.4g}",
            )
        )
    mark_threshold(figure, threshold, "x")
    names = [f"{look.name} ({len(group):,})" for look, _, group in groups]
    figure.update_yaxes(
        tickvals=list(range(len(groups))), ticktext=names, autorange="reversed", zeroline=False
    )
    return figure.update_layout(showlegend=False)


def _thinned(curve: Curve) -> NDArray[np.int64]:
    return np.unique(np.linspace(0, len(curve.scores) - 1, _MOST_CURVE_POINTS).astype(np.int64))


def ranking_curves(frames: Sequence[Item], scores: Scores, kind: str) -> go.Figure:
    """`kind` is 'pr' or 'roc'. `customdata`: the id of the item whose score makes the point."""
    axes = {
        "pr": ("Unsafe frames caught", "Precision"),
        "roc": ("False alarms", "Unsafe frames caught"),
    }
    figure = blank(*axes[kind], 420)
    normal = [frame for frame in frames if frame.label == OK]
    for look, _, group in _by_label([frame for frame in frames if frame.label != OK]):
        curve = Curve.of([scores[f.id] for f in normal], [scores[f.id] for f in group])
        item_at = {scores[frame.id]: frame.id for frame in normal + group}
        x, y, area = {
            "pr": (curve.recall, curve.precision, curve.pr_auc),
            "roc": (curve.false_alarm_rate, curve.recall, curve.roc_auc),
        }[kind]
        kept = _thinned(curve)
        figure.add_scatter(
            x=x[kept],
            y=y[kept],
            customdata=[item_at[score] for score in curve.scores[kept]],
            mode="lines+markers",
            name=f"{look.name} {area:.3f}",
            line={"color": look.colour, "dash": look.dash},
            marker=_CURVE_MARKS,
            hovertemplate="%{x:.1%}, %{y:.1%}",
        )
    share = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    return figure.update_layout(xaxis=share, yaxis=share)


def trade_off(frames: Sequence[Item], scores: Scores, threshold: float) -> go.Figure:
    """Both kinds of error at every threshold. `customdata`: the id of the item at that score."""
    figure = blank("Threshold", "Share of frames")
    curve = Curve.of(
        *([scores[f.id] for f in frames if (f.label == OK) == ok] for ok in (True, False))
    )
    item_at = {scores[frame.id]: frame.id for frame in frames}
    kept = _thinned(curve)
    for name, share, colour, dash in (
        ("Ok frames flagged", curve.false_alarm_rate, BLUE, "solid"),
        ("Unsafe frames missed", 1 - curve.recall, VERMILION, "dash"),
    ):
        figure.add_scatter(
            x=curve.scores[kept],
            y=share[kept],
            customdata=[item_at[score] for score in curve.scores[kept]],
            mode="lines+markers",
            name=name,
            line={"color": colour, "dash": dash},
            marker=_CURVE_MARKS,
            hovertemplate="%{y:.1%} at %{x:.4g}",
        )
    mark_threshold(figure, threshold, "x")
    return figure.update_yaxes(tickformat=".0%")


def timeline(
    places: Sequence[float],
    scores: Sequence[float],
    labels: Sequence[str | None],
    threshold: float,
    current: int,
    axis: str,
) -> go.Figure:
    """Scores along one recording, marked at `current`. `customdata`: the place in the sequences."""
    figure = blank(axis, "Score", 260)
    x, y = np.asarray(places), np.asarray(scores)
    line = {"color": GREY, "width": 1}
    figure.add_trace(
        points(len(x), x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)
    )
    present = list(dict.fromkeys(labels))
    for label in present:
        look, at = Look(label, present), [i for i, own in enumerate(labels) if own == label]
        marker = {"color": look.colour, "symbol": look.symbol, "size": 7}
        figure.add_trace(
            points(
                len(x),
                x=x[at],
                y=y[at],
                customdata=at,
                mode="markers",
                name=look.name,
                marker=marker,
            )
        )
    mark(figure, x[current], "x", line={"color": GREY, "width": 6}, opacity=0.35)
    mark_threshold(figure, threshold, "y")
    return figure.update_layout(showlegend=present != [None])


def split_sizes(
    frames: Mapping[tuple[str | None, str | None], int], channel: str = "cell"
) -> go.Figure:
    """From counts by split and label. `customdata`: the key's place in `frames`."""
    figure = blank("Frames", "", 280)
    keys = list(frames)
    labels = sorted({label for _, label in keys}, key=lambda k: (k != OK, k != KO, k or ""))
    for label in labels:
        look, own = Look(label, labels, channel), [key for key in keys if key[1] == label]
        figure.add_bar(
            y=[split for split, _ in own],
            x=[frames[key] for key in own],
            customdata=[keys.index(key) for key in own],
            orientation="h",
            name=look.name,
            marker={
                "color": look.colour,
                "pattern": {"shape": look.pattern, "fillmode": "overlay"},
            },
        )
    figure.update_yaxes(categoryorder="array", categoryarray=[GAP, *reversed(SPLITS)])
    return figure.update_layout(barmode="stack", showlegend=True, legend_traceorder="normal")


def learning_curve(name: str, values: Sequence[tuple[float, float]]) -> go.Figure:
    x, y = zip(*values, strict=True)
    figure = blank("", "", 220).add_scatter(x=x, y=y, mode="lines", line={"color": BLUE})
    return figure.update_layout(title={"text": text(name), "font": {"size": 14}})
