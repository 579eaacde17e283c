"""Labelling intervals on the studio's timeline, below the sensors' traces."""

import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st

from cellwarden.evaluation.style import COLOURS, VERMILION
from cellwarden.items import OK, clean_label
from cellwarden.prose import counted
from cellwarden.signals.reading import ANOMALY
from cellwarden.signals.stretches import Stretch, label_interval
from cellwarden.signals.traces import MOST_LANES, axis_of, extremes, in_lanes
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.channels.signals import held
from cellwarden_app.widgets.assets import component, packed
from cellwarden_app.widgets.words import answer

# Beyond this a step of the timeline is several rows, until the user narrows the rows shown.
_MOST_STEPS = 20_000
_KEYS = 9


@dataclass
class _Saved:
    """How many strokes of each visit to the editor are saved, the latest visit last."""

    counts: dict[str, int] = field(default_factory=dict)
    # A run that Streamlit has given up goes on writing, beside the one that replaces it.
    lock: threading.Lock = field(default_factory=threading.Lock)


def label_view(dataset: Dataset, stretch: Stretch) -> None:
    answer(
        f"{counted(len(stretch.intervals), 'interval')} labelled as unusual. "
        "All other rows count as normal work.",
        dataset,
    )
    start, end = 0, stretch.rows
    if stretch.rows > _MOST_STEPS:
        hint = f"Within {_MOST_STEPS:,} rows, each row is a step of its own."
        start, end = st.slider("Rows shown", 0, end, (0, end), help=hint, key=stretch.name)
        start, end = min(start, stretch.rows - 1), max(end, start + 1)
    editor = st.container()
    used = [i.label for other in held.stretches(dataset).values() for i in other.intervals]
    typed = st.text_input("Another label", placeholder="Such as: collision", width=280).strip()
    labels = [*dict.fromkeys([*sorted({*used} or {ANOMALY}), clean_label(typed or ANOMALY)])]
    labels = [label for label in labels if label != OK]

    recording = held.recording(stretch, held.sensors(dataset)[:MOST_LANES])
    starts, low, high = extremes(recording.values[start:end], _MOST_STEPS)
    lanes = np.stack(in_lanes(low, high)).transpose(2, 0, 1)
    clock, title = axis_of(recording)
    key = f"intervals {stretch.item.id} {start} {end}"
    saved = st.session_state.setdefault(f"saved {key}", _Saved())
    with editor:
        component("intervals")(
            data={
                "sensors": recording.sensors,
                # 255 stands for a missing value.
                "lanes": packed(np.nan_to_num(lanes * 254, nan=255), "u1"),
                "rows": packed([*start + starts, min(end, stretch.rows)], "<u4"),
                "clock": packed(clock[start + starts], "<f8"),
                "unit": "" if title == "Row" else " s",
                "labels": labels,
                "colours": [VERMILION, *COLOURS],
                "keys": _KEYS,
                "intervals": stretch.intervals,
                "saved": next(reversed(list(saved.counts.items())), None),
            },
            key=key,
            on_strokes_change=lambda: _save(
                dataset, stretch, st.session_state[key]["strokes"], saved
            ),
        )


def _save(dataset: Dataset, stretch: Stretch, sent: dict[str, Any], saved: _Saved) -> None:
    """The editor sends all its strokes each time, since a rerun can swallow a message."""
    workspace, visit = served.workspace(), sent["visit"]
    with saved.lock:
        for start, end, label in sent["list"][saved.counts.setdefault(visit, 0) :]:
            label_interval(workspace, dataset.name, stretch.name, start, end, label)
            saved.counts[visit] += 1
