"""A recording with its scores and alerts, thinned to what a screen can show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.style import BLUE, GREY, ORANGE, PURPLE, VERMILION, blank, text
from cellwarden.prose import counted, duration
from cellwarden.signals.alerts import Alert, alerts, raised, shares
from cellwarden.signals.detector import Floats
from cellwarden.signals.judging import Verdicts, reason
from cellwarden.signals.recording import Recording, runs

_COLUMNS = 700
MOST_LANES = 32
_LANE_PX = 26
_SCORE_PX = 190


@dataclass(frozen=True, eq=False)
class Trace:
    recording: Recording
    verdicts: Verdicts
    threshold: float
    alerts: list[Alert]

    @classmethod
    def of(cls, recording: Recording, verdicts: Verdicts, rule: AlarmRule) -> "Trace":
        held = raised(verdicts.unsafe, verdicts.faults > 0, rule)
        return cls(recording, verdicts, rule.threshold, alerts(held, rule))

    @property
    def summary(self) -> str:
        rows = counted(len(self.recording), "row")
        if not self.alerts:
            return f"No alert in {rows}."
        first = self.alerts[0]
        return (
            f"{counted(len(self.alerts), 'alert')} in {rows}. The first is at "
            f"{self.when(first.start)}: {self.why(first)}."
        )

    def when(self, row: int) -> str:
        times = self.recording.times
        known = times is not None and np.isfinite(times[row])
        return f"{times[row]:,.1f} s" if times is not None and known else f"row {row:,}"

    def causes(self, start: int, end: int) -> Floats:
        """(sensors,) Shares of the blame for the unsafe rows between these, or else for all."""
        blame, unsafe = self.verdicts.blame[start:end], self.verdicts.unsafe[start:end]
        rows = np.flatnonzero(unsafe) if unsafe.any() else np.arange(len(blame))
        return shares(blame[rows[:: 1 + len(rows) // 20_000]])

    def why(self, alert: Alert) -> str:
        faults, sensors = self.verdicts.faults[alert.start : alert.end], self.recording.sensors
        if faults.any():
            at = alert.start + int(faults.argmax())
            return reason(self.verdicts.faults[at], sensors[self.verdicts.causes[at]])
        return reason(0, sensors[self.causes(*alert).argmax()])

    def described(self, alert: Alert) -> dict[str, str | int | float]:
        times, rows = self.recording.times, alert.end - alert.start
        lasts = np.nan if times is None else times[alert.end - 1] - times[alert.start]
        return {
            "From": self.when(alert.start),
            "Lasts": duration(lasts) if lasts > 0 else counted(rows, "row"),
            "Highest score": round(float(self.verdicts.scores[alert.start : alert.end].max()), 2),
            "Why": self.why(alert),
        }


def extremes(values: Floats, columns: int) -> tuple[NDArray[np.intp], Floats, Floats]:
    """The first row, lowest and highest values of each of `columns` bins, so no spike is lost."""
    starts = np.arange(min(columns, len(values))) * len(values) // min(columns, len(values))
    return starts, np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)


def in_lanes(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Each sensor from 0 to 1 over what is shown."""
    floor = np.fmin.reduce(low)
    span = np.fmax.reduce(high) - floor
    span[~(span > 0)] = 1
    return (low - floor) / span, (high - floor) / span


def axis_of(recording: Recording) -> tuple[Floats, str]:
    times = recording.times
    if times is None or not (np.diff(times) >= 0).all():
        return np.arange(float(len(recording))), "Row"
    return times, "Time (s)"


def trace_figure(
    recording: Recording, start: int, end: int, trace: Trace | None = None, lane_px: int = _LANE_PX
) -> go.Figure:
    """Rows `start` to `end`. With a `trace`, the score is above, and alerts are shaded."""
    clock, title = axis_of(recording)
    blamed = trace.causes(start, end) if trace else np.zeros(len(recording.sensors))
    lanes = np.sort(np.argsort(-blamed, kind="stable")[:MOST_LANES])
    lanes_px = max(lane_px * len(lanes), 6 * lane_px)
    figure = blank(title, "", lanes_px + 80 + (_SCORE_PX if trace else 0))
    starts, low, high = extremes(recording.values[start:end], _COLUMNS)
    x = np.repeat(clock[start + starts], 2)
    lines = np.stack(in_lanes(low, high), axis=1).reshape(len(x), -1).astype(np.float32)
    for lane, at in enumerate(lanes):
        figure.add_scatter(
            x=x,
            y=0.85 * (lines[:, at] - 0.5) - lane,
            mode="lines",
            line={"color": BLUE, "width": 1},
            hoverinfo="skip",
            showlegend=False,
        )
    names = [text(recording.sensors[at][:30]) for at in lanes]
    top = lanes_px / (lanes_px + _SCORE_PX) if trace else 1.0
    figure.update_layout(
        yaxis={"tickvals": -np.arange(len(lanes)), "ticktext": names, "domain": [0, top]},
        xaxis={"range": [clock[start], clock[end - 1]]},
        dragmode="select",
        selectdirection="h",
    )
    figure.update_yaxes(showgrid=False, zeroline=False, range=[0.4 - len(lanes), 0.6])
    marks = [("Labelled unusual", ORANGE, [interval[:2] for interval in recording.intervals])]
    if trace:
        _add_score(figure, trace, x, start, end, top)
        faults = trace.verdicts.faults > 0
        marks.append(("Alert", VERMILION, [(alert.start, alert.end) for alert in trace.alerts]))
        marks.append(("Sensor fault", PURPLE, [(a, b) for a, b in runs(faults) if faults[a]]))
    for level, (name, colour, spans) in enumerate(marks):
        _shade(figure, name, colour, level, spans, clock, start + starts, end)
    figure.update_layout(yaxis3={"range": [0, 1], "visible": False, "overlaying": "y"})
    return figure


def _add_score(
    figure: go.Figure, trace: Trace, x: Floats, start: int, end: int, top: float
) -> None:
    _, low, high = extremes(trace.verdicts.scores[start:end], _COLUMNS)
    scores, level = np.column_stack([low, high]).ravel(), trace.threshold
    figure.add_scatter(x=x, y=scores, yaxis="y2", name="Score", line={"color": GREY, "width": 1.5})
    dashed = {"color": VERMILION, "dash": "dash", "width": 1.5}
    figure.add_scatter(
        x=x[[0, -1]], y=[level] * 2, yaxis="y2", name="Threshold", mode="lines", line=dashed
    )
    # One wild score would flatten all the others against the threshold.
    wide = level > 0 and scores.min() >= 0 and scores.max() > 8 * level
    axis = {"title": "Score", "domain": [top + 0.03, 1], "type": "log" if wide else "linear"}
    figure.update_layout(yaxis2=axis)


def _shade(
    figure: go.Figure,
    name: str,
    colour: str,
    level: int,
    spans: Sequence[tuple[int, int]],
    clock: Floats,
    starts: NDArray[np.intp],
    end: int,
) -> None:
    """Spans that share a bin become one, so thousands of them cost no more than a few."""
    covered = np.zeros(len(starts), bool)
    for first, last in spans:
        if first < end and last > starts[0]:
            covered[max(0, starts.searchsorted(first, "right") - 1) : starts.searchsorted(last)] = 1
    edges = clock[[*starts, end - 1]]
    boxes = [[*edges[[a, a, b, b, a]].tolist(), None] for a, b in runs(covered) if covered[a]]
    if boxes:
        # Labels and faults are bands at the foot and the head, so that colour is not all.
        low, high = [(0, 0.025), (0, 1), (0.975, 1)][level]
        figure.add_scatter(
            x=[corner for box in boxes for corner in box],
            y=[low, high, high, low, low, None] * len(boxes),
            yaxis="y3",
            name=name,
            mode="lines",
            fill="toself",
            fillcolor=colour,
            line={"color": colour, "width": 1},
            opacity=0.22 if name == "Alert" else 0.95,
            hoverinfo="skip",
        )
