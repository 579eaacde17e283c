"""The robustness sweep, drawn."""

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from cellwarden.evaluation.style import BLUE, GREY, VERMILION, blank, mark
from cellwarden.evidence.sweep import TOLERANCE, Sweep

_ACROSS = 3
_CURVES = (("missed", "Missed", VERMILION, "x"), ("false_alarms", "False alarms", BLUE, "circle"))


def sweep_figure(sweep: Sweep) -> go.Figure:
    """`customdata`: the level's number, counted through all changes."""
    rows = -(-len(sweep.changes) // _ACROSS)
    figure = make_subplots(rows, _ACROSS, subplot_titles=list(sweep.changes), vertical_spacing=0.26)
    seen = 0
    for at, levels in enumerate(sweep.changes.values()):
        place = {"row": at // _ACROSS + 1, "col": at % _ACROSS + 1}
        first, seen = seen, seen + len(levels)
        for field, name, colour, symbol in _CURVES:
            figure.add_scatter(
                x=[level.name.partition(" ")[0] for level in levels],
                y=[getattr(level, field) for level in levels],
                customdata=list(range(first, seen)),
                name=name,
                legendgroup=name,
                showlegend=not at,
                marker={"color": colour, "symbol": symbol, "size": 8},
                **place,
            )
        number = at + 1 if at else ""
        line = {"dash": "dash", "color": GREY, "width": 1}
        mark(figure, TOLERANCE, "y", line=line, xref=f"x{number} domain", yref=f"y{number}")
        figure.update_xaxes(type="category", title=levels[0].name.partition(" ")[2], **place)
    figure.update_yaxes(range=[-0.05, 1.05], tickformat=".0%").update_annotations(font_size=14)
    shared = blank("", "").layout
    return figure.update_layout(
        height=230 * rows + 30, margin=shared.margin, legend=shared.legend, legend_y=1.08
    )
