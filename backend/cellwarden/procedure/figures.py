"""Figures of judged cycles. A mark's `customdata` is the place of its first cycle in `outcomes`."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from cellwarden.evaluation.style import (
    BLUE,
    COLOURS,
    DASHES,
    VERMILION,
    blank,
    mark_threshold,
    text,
)
from cellwarden.items import OK
from cellwarden.procedure.evaluating import Category
from cellwarden.procedure.spans import span_of
from cellwarden.procedure.tallying import Outcome
from cellwarden.prose import label_name
from cellwarden.workspace.runs import Run

_ROW = 58


def _name(label: str) -> str:
    return text(label_name(label, "procedure"))


def confusion_matrix(outcomes: Sequence[Outcome], labels: Sequence[str]) -> go.Figure:
    """What cycles were labelled, against what they were called."""
    cells: dict[tuple[str, str], list[int]] = {}
    for at, outcome in enumerate(outcomes):
        cells.setdefault((outcome.label, outcome.fault or OK), []).append(at)
    called = {verdict for _, verdict in cells} | {OK}
    columns = [name for name in dict.fromkeys([OK, *labels, *sorted(called)]) if name in called]
    figure = blank("Judged as", "Labelled as", 110 + _ROW * len(labels))
    for right, name, colour, symbol in (
        (True, "right verdict", BLUE, "square"),
        (False, "wrong verdict", VERMILION, "diamond"),
    ):
        own = {cell: rows for cell, rows in cells.items() if outcomes[rows[0]].right == right}
        figure.add_scatter(
            x=[_name(verdict) for _, verdict in own],
            y=[_name(label) for label, _ in own],
            text=[str(len(rows)) for rows in own.values()],
            customdata=[rows[0] for rows in own.values()],
            mode="markers+text",
            marker={"symbol": symbol, "size": 40 if right else 32, "color": colour},
            textfont={"color": "white", "size": 15},
            hovertemplate="%{text} labelled %{y}, judged %{x}<extra></extra>",
            name=name,
            showlegend=False,
        )
    figure.update_xaxes(type="category", categoryarray=list(map(_name, columns)), showgrid=True)
    figure.update_xaxes(range=[-0.5, len(columns) - 0.5])
    return _by_label(figure, labels)


def error_rates(outcomes: Sequence[Outcome], categories: Mapping[str, Category]) -> go.Figure:
    """Misses by type of fault, and false alarms, with their 95% intervals."""
    labels = [outcome.label for outcome in outcomes]
    rates = [found.error_rate for found in categories.values()]
    figure = blank("Error rate, with its 95% interval", "", 110 + _ROW * len(categories))
    figure.add_scatter(
        x=[rate.value for rate in rates],
        y=list(map(_name, categories)),
        text=[f"{found.errors} of {found.cycles}" for found in categories.values()],
        customdata=[labels.index(label) for label in categories],
        mode="markers+text",
        textposition="top right",
        marker={"size": 12, "color": BLUE},
        error_x={
            "array": [(rate.high or 0) - (rate.value or 0) for rate in rates],
            "arrayminus": [(rate.value or 0) - (rate.low or 0) for rate in rates],
        },
        hovertext=list(map(str, rates)),
        hoverinfo="y+text",
    )
    return _by_label(figure.update_xaxes(tickformat=".0%", range=[-0.04, 1.15]), list(categories))


def cycle_scores(outcomes: Sequence[Outcome], labels: Sequence[str], threshold: float) -> go.Figure:
    figure = blank("Score", "", 110 + 40 * len(labels))
    faulty = np.array([outcome.label != OK for outcome in outcomes])
    figure.add_scatter(
        x=[outcome.score for outcome in outcomes],
        y=[_name(outcome.label) for outcome in outcomes],
        customdata=list(range(len(outcomes))),
        mode="markers",
        marker={
            "size": 11,
            "opacity": 0.75,
            "color": np.where(faulty, VERMILION, BLUE).tolist(),
            "symbol": np.where(faulty, "x", "circle").tolist(),
        },
        hovertext=[text(outcome.name) for outcome in outcomes],
        hoverinfo="x+text",
    )
    mark_threshold(figure, threshold, "x")
    return _by_label(figure.update_xaxes(rangemode="tozero"), labels)


def span_curves(runs: Sequence[Run], curve: str, x: str) -> go.Figure:
    """One of the curves that the paper's model leaves, for each span."""
    figure = blank(x, "Prediction error (held-out MSE)")
    for at, run in enumerate(runs):
        points = run.record.curves.get(curve, [])
        figure.add_scatter(
            x=[point[0] for point in points],
            y=[point[1] for point in points],
            mode="lines" if len(points) > 1 else "markers",
            line={"color": COLOURS[at % len(COLOURS)], "dash": DASHES[at % len(DASHES)]},
            name=f"{span_of(run)} frames",
            showlegend=True,
        )
    return figure


def _by_label(figure: go.Figure, labels: Sequence[str]) -> go.Figure:
    names = list(map(_name, labels))
    return figure.update_yaxes(type="category", categoryarray=names, range=[len(names) - 0.5, -0.5])
