"""What is worth keeping in memory of sensor tables. A `Dataset` names one version."""

from functools import lru_cache

import streamlit as st

from cellwarden.items import TEST
from cellwarden.signals import stretches as stored
from cellwarden.signals.recording import Recording
from cellwarden.signals.stretches import Stretch
from cellwarden.workspace.datasets import Dataset
from cellwarden_app import served
from cellwarden_app.in_hand import pick


@served.until_changed
def stretches(dataset: Dataset) -> dict[str, Stretch]:
    return {s.name: s for s in stored.list_stretches(served.workspace(), dataset)}


@lru_cache(8)
def sensors(dataset: Dataset) -> tuple[str, ...]:
    return stored.sensors_of(served.workspace(), dataset)


@lru_cache(2)
def recording(stretch: Stretch, names: tuple[str, ...]) -> Recording:
    return stretch.load(served.workspace(), names)


def pick_stretch(dataset: Dataset) -> Stretch:
    """The one in hand, or that `?frame=ID` names; else a test recording with something to see."""
    known = stretches(dataset)
    if item := st.query_params.pop("frame", None):
        named = (name for name, stretch in known.items() if str(stretch.item.id) == item)
        st.query_params["recording"] = next(named, "")
    first = min(known.values(), key=lambda s: (not s.intervals, s.item.split != TEST))
    return known[pick("recording", "Recording", list(known), first.name, 380)]
