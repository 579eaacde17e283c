"""Runs side by side."""

from collections.abc import Mapping

import plotly.graph_objects as go

from cellwarden.evaluation.headline import Figure
from cellwarden.evaluation.style import BLUE, blank, text


def figure_by_run(figures: Mapping[str, Figure]) -> go.Figure:
    """One figure of each run, with its interval. A point's `customdata` is its place."""
    first = next(iter(figures.values()))
    better = "lower" if first.lower_is_better else "higher"
    plot = blank(f"{text(first.title)} ({better} is better)", "", 120 + 40 * len(figures))
    values = [figure.value for figure in figures.values()]

    def reach(bound: str) -> list[float]:
        bounds = [getattr(figure, bound) for figure in figures.values()]
        pairs = zip(values, bounds, strict=True)
        return [0.0 if value is None or to is None else abs(to - value) for value, to in pairs]

    plot.add_scatter(
        x=values,
        y=list(map(text, figures)),
        mode="markers",
        marker={"size": 12, "color": BLUE},
        error_x={"array": reach("high"), "arrayminus": reach("low")},
        customdata=list(range(len(figures))),
        hovertext=[text(figure) for figure in figures.values()],
        hoverinfo="y+text",
    )
    plot.update_yaxes(type="category", autorange="reversed")
    return plot.update_xaxes(tickformat=".0%" if first.unit == "share" else None)
