"""Scores, causes and the study of the sensors, as Plotly figures."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from cellwarden.evaluation.style import BLUE, GREY, VERMILION, blank, mark_threshold, text
from cellwarden.signals.contamination import Study
from cellwarden.signals.detector import Floats

TRAINING, NORMAL, UNUSUAL = "Training", "Test, normal", "Test, unusual"
_LOOKS = {TRAINING: (GREY, ""), NORMAL: (BLUE, "/"), UNUSUAL: (VERMILION, "x")}
_BINS = 60
_MOST_BARS = 32


def score_edges(groups: Mapping[str, Floats], threshold: float) -> Floats:
    filled = [scores for scores in groups.values() if len(scores)]
    low = min(threshold, *(scores.min() for scores in filled))
    high = max(threshold, *(np.quantile(scores, 0.98) for scores in filled))
    high = min(high, low + 6 * (threshold - low)) if threshold > low else high
    return np.linspace(low, low + 1.05 * (high - low or 1), _BINS + 1)


def score_histograms(groups: Mapping[str, Floats], threshold: float) -> go.Figure:
    """Each group as shares of its own rows. `customdata`: the bar's place among `score_edges`."""
    groups = {name: scores for name, scores in groups.items() if len(scores)}
    edges = score_edges(groups, threshold)
    figure = blank("Score (higher is more unusual; the last bar holds all beyond)", "Share of rows")
    for name, scores in groups.items():
        colour, pattern = _LOOKS[name]
        figure.add_bar(
            x=(edges[1:] + edges[:-1]) / 2,
            y=np.histogram(np.minimum(scores, edges[-1]), edges)[0] / len(scores),
            name=f"{name} ({len(scores):,} rows)",
            marker={"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            opacity=0.6,
            customdata=list(range(_BINS)),
        )
    mark_threshold(figure, threshold, "x")
    return figure.update_layout(barmode="overlay", bargap=0, yaxis_tickformat=".0%")


def _bars(pairs: Sequence[tuple[str, float]], title: str, colour: str) -> go.Figure:
    names, values = zip(*pairs[:_MOST_BARS], strict=True)
    figure = blank(title, "", 110 + 22 * len(names))
    figure.add_bar(x=values, y=list(map(text, names)), orientation="h", marker_color=colour)
    return figure.update_yaxes(autorange="reversed", type="category")


def cause_bars(sensors: Sequence[str], shares: Floats) -> go.Figure:
    pairs = sorted(zip(sensors, shares.tolist(), strict=True), key=lambda pair: -pair[1])
    return _bars(pairs[:8], "Share of the misfit", VERMILION).update_xaxes(tickformat=".0%")


def ranking_bars(study: Study) -> go.Figure:
    return _bars(study.ranking, "Laplacian score (smaller is better)", BLUE)


def top_two(study: Study, *, by_votes: bool = False) -> go.Figure:
    """The rows on the two best sensors: as they are labelled, or as the detectors flagged them.

    `customdata`: the point's place in the study.
    """
    names = [text(name) for name, _ in study.ranking[:2]]
    figure, points = blank(names[0], names[-1], 460), np.array(study.points)
    found = study.contamination
    hidden = np.array(found.hidden) if found else np.zeros(len(points), bool)
    groups = [("Normal work", ~hidden, BLUE, "circle"), ("Unusual", hidden, VERMILION, "x")]
    if by_votes and found:
        votes = np.array(found.votes)
        groups = [
            ("Flagged by none", votes == 0, GREY, "circle"),
            ("By one or two", (votes == 1) | (votes == 2), BLUE, "diamond"),
            ("By all three", votes == 3, VERMILION, "x"),
        ]
    for at, (name, among, colour, symbol) in enumerate(groups):
        marker = {"color": colour, "symbol": symbol, "size": 7 if at else 4, "opacity": 0.7}
        x, y = points[among].T
        places = np.flatnonzero(among).tolist()
        figure.add_scatter(x=x, y=y, customdata=places, name=name, mode="markers", marker=marker)
    return figure
