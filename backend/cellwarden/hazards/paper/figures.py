"""The paper's figures: word cloud, box plots, and heatmaps of similarity and of activations."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from cellwarden.evaluation.style import BLUE, GREY, ORANGE, VERMILION, blank, text
from cellwarden.hazards.examples import Example
from cellwarden.hazards.experiments import DESIGNS, Experiment
from cellwarden.hazards.figures import SHADES, hover_text
from cellwarden.hazards.precedents import Array

BOXED = {
    "accuracy": "Accuracy",
    "acceptable_rate": "Acceptable rate",
    "kappa": "Weighted kappa",
    "too_low_by_two": "Too low by two or more",
    "mean_deviation": "Mean RI deviation",
    "ri_dis": "RI_dis",
}
_SHARES = ("accuracy", "acceptable_rate", "too_low_by_two")
_WIDTH, _HEIGHT = 460, 420
_FILLERS = frozenset(
    "the and for with from that this was were are has had have his her its their which when "  # noqa: SIM905
    "while during into onto being been they she him there then than also but".split()
)
# A letter of a monospaced font is this wide, as a share of its size.
_LETTER = 0.62
_UNITS_SHOWN = 10


def cloud_words(counts: Counter[str]) -> list[tuple[str, int]]:
    kept = {
        w: n for w, n in counts.items() if 2 < len(w) < 24 and w.isalpha() and w not in _FILLERS
    }
    return Counter(kept).most_common(80)


def word_cloud(words: Sequence[tuple[str, int]]) -> go.Figure:
    """Each word takes the first free place along a spiral. `customdata`: its place in `words`."""
    turns = np.arange(0, 260, 0.1)
    spiral = (
        np.column_stack([np.cos(turns) * _WIDTH, np.sin(turns) * _HEIGHT]) * turns[:, None] / 400
    )
    free: list[tuple[int, float, float, float]] = []
    taken = np.zeros((0, 4))
    for at, (word, count) in enumerate(words):
        size = 10 + 22 * math.sqrt(count / words[0][1]) ** 1.5
        half = np.array([len(word) * size * _LETTER + 9, size + 3]) / 2
        inside = (np.abs(spiral) + half < (_WIDTH / 2, _HEIGHT / 2)).all(1)
        clash = (np.abs(spiral[:, None] - taken[:, :2]) < half + taken[:, 2:]).all(2).any(1)
        if len(places := spiral[inside & ~clash]):
            taken = np.vstack([taken, [*places[0], *half]])
            free.append((at, places[0, 0], places[0, 1], size))
    order, x, y, sizes = zip(*free, strict=True) if free else ((), (), (), ())
    colours = [VERMILION if at < 5 else BLUE if at < 25 else GREY for at in order]
    figure = blank("", "", _HEIGHT + 30).add_scatter(
        x=x,
        y=y,
        text=[text(words[at][0]) for at in order],
        hovertext=[f"{words[at][1]:,} times" for at in order],
        customdata=order,
        mode="markers+text",
        marker={"size": sizes, "color": "rgba(0,0,0,0)"},
        textfont={"size": sizes, "color": colours, "family": "monospace"},
        hoverinfo="text",
    )
    figure.update_xaxes(visible=False, fixedrange=True, range=[-_WIDTH / 2, _WIDTH / 2])
    figure.update_yaxes(visible=False, fixedrange=True, range=[-_HEIGHT / 2, _HEIGHT / 2])
    return figure.update_layout(width=_WIDTH, margin={"l": 0, "r": 0, "t": 15, "b": 15})


def box_plots(experiments: Sequence[Experiment], figure_name: str) -> go.Figure:
    figure = blank("", BOXED[figure_name], 380).update_layout(boxmode="group")
    series = {
        "Held out": (BLUE, [[getattr(r, figure_name) for r in e.repeats] for e in experiments]),
        "Majority class": (
            GREY,
            [[getattr(r, figure_name) for r in e.majority] for e in experiments],
        ),
    }
    if figure_name == "accuracy":
        series["Training texts"] = ORANGE, [e.training_accuracy for e in experiments]
    titles = [
        f"{e.name}: {DESIGNS[e.name].title}<br>"
        + ("events seen, reworded" if DESIGNS[e.name].leaks else "<b>events unseen</b>")
        for e in experiments
    ]
    for (name, (colour, groups)), symbol in zip(
        series.items(), ("circle", "x", "diamond"), strict=False
    ):
        figure.add_box(
            x=[title for title, group in zip(titles, groups, strict=True) for _ in group],
            y=[value for group in groups for value in group],
            name=name,
            marker={"color": colour, "symbol": symbol, "size": 5},
            boxpoints="all",
            pointpos=0,
        )
    return figure.update_yaxes(tickformat=".0%" if figure_name in _SHARES else "")


def similarity_heatmap(
    learned: Sequence[Example], held: Sequence[Example], cosines: Array
) -> go.Figure:
    """Rewordings of one hazard stand side by side, so a leak shows as a dark streak."""
    # More columns than pixels would drop just those streaks, so each shows the highest of several.
    starts = np.arange(0, len(learned), -(-len(learned) // 400))
    figure = blank("Training texts", "Held-out texts", 380).add_heatmap(
        x=starts,
        z=np.maximum.reduceat(cosines, starts, axis=1).round(2),
        zmin=0,
        zmax=1,
        colorscale=SHADES,
        colorbar={"title": "Cosine", "thickness": 12},
        hoverinfo="skip",
    )
    closest = cosines.argmax(1).tolist()
    figure.add_scatter(
        x=closest,
        y=list(range(len(held))),
        hovertext=[
            f"<b>Held out, index {new.risk_index}</b><br>{hover_text(new.text)}<br><b>Closest, "
            f"{row[at]:.2f}, index {learned[at].risk_index}</b><br>{hover_text(learned[at].text)}"
            for new, at, row in zip(held, closest, cosines, strict=True)
        ],
        mode="markers",
        marker={"color": "rgba(0,0,0,0)"},
        hoverinfo="text",
    )
    figure.update_xaxes(range=[0, len(learned)], showgrid=False)
    return figure.update_yaxes(range=[len(held) - 0.5, -0.5], showgrid=False, zeroline=False)


def activation_heatmap(words: Sequence[str], activations: Array) -> go.Figure:
    """The first ten units, word by word, as in the paper."""
    figure = blank("", "Hidden unit", 360).add_heatmap(
        y=list(range(1, _UNITS_SHOWN + 1)),
        z=activations[:, :_UNITS_SHOWN].T.round(3),
        zmid=0,
        colorscale=[[0, BLUE], [0.5, "rgba(138,143,152,0.1)"], [1, VERMILION]],
        colorbar={"title": "Activation", "thickness": 12},
        hovertemplate="%{z}<extra></extra>",
    )
    figure.update_xaxes(tickvals=list(range(len(words))), ticktext=list(map(text, words)))
    return figure.update_yaxes(dtick=1, autorange="reversed", showgrid=False)
