"""Figures, pictures and tables, whose points and rows can be opened."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from cellwarden.media.images import Picture, shrink, to_jpeg
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.glossary import meaning

PLOTLY = {"displaylogo": False, "modeBarButtonsToRemove": ["autoScale2d", "sendChartToCloud"]}
Rows = Sequence[Mapping[str, object]]


def keys_of(selection: Any) -> list[int]:
    """The `customdata` of the points that are chosen in a chart's state."""
    found = [point.get("customdata") for point in selection["selection"]["points"]]
    return list(dict.fromkeys(k[0] if isinstance(k, list) else k for k in found if k is not None))


def chart(figure: go.Figure, key: str) -> list[int]:
    """Show a figure. Returns the `customdata` of the points that the user clicked or boxed."""
    return keys_of(st.plotly_chart(figure, key=key, on_select="rerun", config=PLOTLY))


def seeking_chart(figure: go.Figure, key: str, seek: Callable[[int], None]) -> None:
    """A click calls `seek` with its point's `customdata`, before the page is drawn again."""

    def clicked() -> None:
        for chosen in keys_of(st.session_state[key])[:1]:
            seek(chosen)

    st.plotly_chart(figure, key=key, on_select=clicked, selection_mode="points", config=PLOTLY)


def show_picture(picture: Picture) -> None:
    st.image(to_jpeg(shrink(picture, FULL)), width="stretch")


def show_rows(rows: Rows, **looks: Any) -> Any:
    """`looks` go to `st.dataframe`. Column heads that are in the glossary explain themselves."""
    explained = {
        name: {"help": said} for row in rows[:1] for name in row if (said := meaning(name))
    }
    columns = explained | looks.pop("column_config", {})
    return st.dataframe(list(rows), hide_index=True, column_config=columns, placeholder="", **looks)


def cell_of(rows: Rows, key: str, **looks: Any) -> tuple[int, str] | None:
    """Show rows. Returns the row and the column that the user clicked in."""
    state = show_rows(rows, key=key, on_select="rerun", selection_mode="single-cell", **looks)
    return next(((row, name) for row, name in state["selection"]["cells"] if row < len(rows)), None)


def table(rows: Rows, key: str, **looks: Any) -> int | None:
    """Show rows. Returns the one that the user clicked in."""
    return cell[0] if (cell := cell_of(rows, key, **looks)) else None
