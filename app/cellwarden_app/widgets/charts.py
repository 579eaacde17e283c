"""Figures and tables whose points and rows can be opened."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

PLOTLY = {"displaylogo": False, "modeBarButtonsToRemove": ["autoScale2d", "sendChartToCloud"]}


def keys_of(selection: Any) -> list[int]:
    """The `customdata` of the points that are chosen in a chart's state."""
    found = [point.get("customdata") for point in selection["selection"]["points"]]
    return list(dict.fromkeys(k[0] if isinstance(k, list) else k for k in found if k is not None))


def chart(figure: go.Figure, key: str) -> list[int]:
    """Show a figure. Returns the `customdata` of the points that the user clicked or boxed."""
    return keys_of(st.plotly_chart(figure, key=key, on_select="rerun", config=PLOTLY))


def table(rows: Sequence[Mapping[str, object]], key: str, **looks: Any) -> int | None:
    """Show rows. Returns the one that the user clicked in. `looks` go to `st.dataframe`."""
    state = st.dataframe(
        list(rows),
        key=key,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-cell",
        **looks,
    )
    return next((row for row, _ in state["selection"]["cells"] if row < len(rows)), None)
