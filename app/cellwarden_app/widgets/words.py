"""Text on a page. Whatever a user wrote stays text."""

import html
import re

import streamlit as st

from cellwarden.items import Item
from cellwarden.jobs.failures import cause_of
from cellwarden.workspace.datasets import Dataset

_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """For any label or message that Streamlit reads as Markdown."""
    # Links, emoji and arrows are found after escapes are undone, so they are broken up unseen.
    parted = re.sub(r"(:|@|www|[-<>])(?=[^\s\w]|(?<=[:@])\w)", rf"\1{_WORD_JOINER}", str(text))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", parted)


def answer(sentence: str, about: Dataset | None = None) -> None:
    """The one sentence that a page opens with."""
    marked = " <small>Synthetic data</small>" if about and about.synthetic else ""
    st.html(f'<div class="answer"><p role="status">{html.escape(sentence)}</p>{marked}</div>')


def refuse(error: Exception) -> None:
    st.error(plain(cause_of(error)), icon=":material/error:")


def badges(dataset: Dataset) -> str:
    """Its name, its channel and whether it is synthetic, as Markdown."""
    synthetic = " :violet-badge[synthetic]" * dataset.synthetic
    return f"**{plain(dataset.name)}** :gray-badge[{dataset.channel}]{synthetic}"


def status_badge(status: str) -> str:
    """As Markdown. `status` is one of the product's own words."""
    good, bad = ("met", "shown", "sound", "signed off"), ("not met", "out of date")
    colour, icon = "orange", "hourglass_top" if status == "not enough evidence" else "warning"
    if status in good + bad:
        colour, icon = ("green", "check") if status in good else ("red", "close")
    return f":{colour}-badge[:material/{icon}: {status}]"


def place_of(item: Item) -> str:
    at = f"frame {item.position}" if item.time_s is None else f"{item.time_s:.1f} s"
    return f"{item.recording}, {at}"
