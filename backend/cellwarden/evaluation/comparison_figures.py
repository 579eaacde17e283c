"""A comparison as Plotly figures. `customdata` is a run's place among those given."""

from collections.abc import Sequence

import plotly.graph_objects as go

from cellwarden.evaluation.intervals import Estimate, proportion
from cellwarden.evaluation.ranking import METRICS, Ranking
from cellwarden.evaluation.recommendation import Candidate
from cellwarden.evaluation.resampling import Metric
from cellwarden.evaluation.style import BLUE, COLOURS, GREY, SYMBOLS, blank, text


def _whisker(estimate: Estimate, colour: str) -> dict[str, object]:
    if estimate.low is None or estimate.high is None:
        return {"visible": False}
    above, below = estimate.high - estimate.value, estimate.value - estimate.low
    return {"array": [above], "arrayminus": [below], "color": colour, "thickness": 1.5}


def latency_against_accuracy(
    ranking: Ranking, metric: Metric, recommended: str | None
) -> go.Figure:
    figure = blank("Time a frame (ms); left is faster", f"{METRICS[metric]} on the test", 380)
    for at, entry in enumerate(ranking.entries):
        found, chosen = entry.areas[None][metric], entry.run == recommended
        colour = BLUE if chosen else COLOURS[at % len(COLOURS)]
        symbols = [symbol for symbol in SYMBOLS if symbol != "star"]
        figure.add_scatter(
            x=[entry.ms],
            y=[found.value],
            error_y=_whisker(found, colour),
            customdata=[at],
            mode="markers",
            name=text(entry.run) + " (recommended)" * chosen,
            marker={
                "color": colour,
                "symbol": "star" if chosen else symbols[at % len(symbols)],
                "size": 18 if chosen else 12,
            },
            hovertemplate="%{y:.4f} in %{x:.1f} ms",
        )
    areas = [entry.areas[None][metric] for entry in ranking.entries]
    span = max(0.05, *(1 - (area.value if area.low is None else area.low) for area in areas))
    figure.update_yaxes(range=[1 - 1.1 * span, 1 + 0.08 * span])
    figure.update_xaxes(range=[0, 1.1 * max(entry.ms for entry in ranking.entries)])
    return figure.update_layout(showlegend=True, hoverlabel_namelength=-1)


def caught_in_validation(candidates: Sequence[Candidate], tied: Sequence[str]) -> go.Figure:
    """A bar for each run, with its exact interval. Those that caught clearly fewer are hatched."""
    figure = blank("Validation intrusions caught", "", 110 + 38 * len(candidates))
    for at, own in enumerate(candidates):
        if share := proportion(own.count, len(own.caught)):
            behind = bool(tied) and own.run not in tied
            figure.add_bar(
                x=[share.value],
                y=[at],
                error_x=_whisker(share, GREY),
                customdata=[at],
                orientation="h",
                marker={"color": BLUE, "pattern": {"shape": "/" * behind, "fillmode": "overlay"}},
                unselected={"marker": {"opacity": 0.5}},
                hovertemplate="%{x:.1%}<extra></extra>",
            )
    names = [text(own.run) for own in candidates]
    figure.update_yaxes(tickvals=list(range(len(names))), ticktext=names, autorange="reversed")
    figure.update_xaxes(range=[0, 1.02], tickformat=".0%")
    return figure.update_layout(showlegend=False, barmode="overlay")
