"""A register, an estimate and an evaluation as Plotly figures."""

import textwrap
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import plotly.graph_objects as go

from cellwarden.evaluation.style import BLUE, GREY, ORANGE, SKY, blank, mark, text
from cellwarden.hazards.estimate import Estimate
from cellwarden.hazards.evaluating import Report
from cellwarden.hazards.hazard import Hazard
from cellwarden.hazards.rating import INDICES

# From see-through, so that one scale serves the light theme and the dark.
SHADES = [[0, "rgba(0,114,178,0.03)"], [1, BLUE]]


def hover_text(words: str) -> str:
    return "<br>".join(map(text, textwrap.wrap(words, 70, max_lines=5)))


def _by_index(y: str, height: int) -> go.Figure:
    return blank("Risk index", y, height).update_xaxes(tickvals=INDICES, range=[0.4, 6.6])


def index_counts(hazards: Collection[Hazard], height: int = 300) -> go.Figure:
    """Before the measures and after. `customdata`: the index."""
    figure = _by_index("Hazards", height)
    before, after = (
        Counter(h.risk_index for h in hazards),
        Counter(h.residual.index for h in hazards),
    )
    for name, counts, colour, pattern in (
        ("Rated", before, BLUE, ""),
        ("Residual", after, SKY, "/"),
    ):
        if any(values := [counts[index] for index in INDICES]):
            marker = {"color": colour, "pattern_shape": pattern}
            figure.add_bar(x=INDICES, y=values, customdata=INDICES, name=name, marker=marker)
    return figure


def probabilities(estimate: Estimate) -> go.Figure:
    own = [index == estimate.risk_index for index in INDICES]
    figure = _by_index("Probability", 260).add_bar(
        x=INDICES,
        y=estimate.probabilities,
        marker_color=[BLUE if is_own else GREY for is_own in own],
        text=[
            "estimate<br>" * is_own + f"{chance:.0%}"
            for is_own, chance in zip(own, estimate.probabilities, strict=True)
        ],
        textposition="outside",
        hoverinfo="skip",
    )
    return figure.update_yaxes(tickformat=".0%", range=[0, max(estimate.probabilities) * 1.35])


def confusion_matrix(report: Report) -> go.Figure:
    """`customdata`: ten times the true index, plus the estimate."""
    counts = np.array(report.confusion)
    rows, columns = np.nonzero(counts)
    figure = blank("Estimate", "Rated in the register").add_heatmap(
        x=INDICES,
        y=INDICES,
        z=counts,
        colorscale=SHADES,
        showscale=False,
        hoverinfo="skip",
        opacity=0.7,
    )
    # A heatmap's cells cannot be selected, so each has a point.
    figure.add_scatter(
        x=columns + 1,
        y=rows + 1,
        text=counts[rows, columns].astype(str),
        customdata=(10 * rows + columns + 11).tolist(),
        mode="markers+text",
        marker={"size": 40, "symbol": "square", "color": "rgba(0,0,0,0)"},
        hovertemplate="%{text} rated %{y} and estimated %{x}<extra></extra>",
    )
    axis = {"tickvals": INDICES, "range": [0.5, 6.5], "showgrid": False}
    return figure.update_layout(xaxis=axis, yaxis=axis)


def deviations(report: Report) -> go.Figure:
    """`customdata`: the deviation."""
    figure = blank("Estimate minus rating (below 0 is too low)", "Hazards").update_xaxes(dtick=1)
    steps = list(report.overall.deviations)
    for name, agreement, marker in (
        ("This run", report.overall, {"color": BLUE}),
        ("Majority class", report.majority, {"color": GREY, "pattern_shape": "/"}),
    ):
        counts = list(agreement.deviations.values())
        figure.add_bar(x=steps, y=counts, customdata=steps, name=name, marker=marker)
    return figure


def coverage(report: Report) -> go.Figure:
    """Accuracy against the share of estimates that no assessor is asked about."""
    shares, accuracies = zip(*report.coverage, strict=True)
    figure = blank("Estimates kept, the most trusted first", "Right among them").add_scatter(
        x=shares, y=accuracies, name="This run", mode="lines", line={"color": BLUE}
    )
    figure.add_scatter(
        x=[0, 1],
        y=[report.majority.accuracy] * 2,
        name="Majority class",
        mode="lines",
        line={"color": GREY, "dash": "dash"},
    )
    if report.kept:
        figure.add_scatter(
            x=[report.kept.hazards / report.overall.hazards],
            y=[report.kept.accuracy],
            name="The rest go to an assessor",
            mode="markers",
            marker={"color": ORANGE, "size": 13, "symbol": "diamond"},
        )
    axis = {"tickformat": ".0%", "range": [0, 1.02]}
    return figure.update_layout(xaxis=axis, yaxis=axis)


def lengths(counts: Sequence[int], cut: int) -> go.Figure:
    """The paper's histogram of words per description. `customdata`: where the bar starts."""
    width = bar_width(counts)
    bars = Counter(count // width * width for count in counts)
    figure = blank("Words in a description", "Hazards", 220).add_bar(
        x=[start + width / 2 for start in bars],
        y=list(bars.values()),
        customdata=list(bars),
        width=width * 0.92,
        marker_color=BLUE,
        hovertemplate="%{y} from %{customdata} words<extra></extra>",
    )
    if max(counts) > cut:
        line = {"dash": "dash", "color": GREY}
        mark(figure, cut, "x", "the paper's networks read to here", line=line)
    return figure


def bar_width(counts: Sequence[int]) -> int:
    return max(1, max(counts) // 20)
