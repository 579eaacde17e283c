"""Text on a page. Whatever a user wrote stays text."""

import html
import re

import streamlit as st

from cellwarden.items import Item
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset

_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """For any label or message that Streamlit reads as Markdown."""
    # Links, emoji and arrows are found after escapes are undone, so they are broken up unseen.
    parted = re.sub(r"(:|@|www|[-<>])(?=[^\s\w]|(?<=[:@])\w)", rf"\1{_WORD_JOINER}", str(text))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", parted)


def answer(sentence: str, about: Dataset | None = None) -> None:
    """The one sentence that a page opens with."""
    st.html(f'<p role="status" style="font-size:1.3rem;margin:0">{html.escape(sentence)}</p>')
    if about and about.synthetic:
        st.badge(
            "Synthetic data" if get_channel(about.channel).tables else "Synthetic footage",
            icon=":material/science:",
            color="violet",
        )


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
