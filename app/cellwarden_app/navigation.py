"""The list of pages, and the ways from one to another."""

from dataclasses import dataclass

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from cellwarden_app.shipped import PAGES as FOLDER


@dataclass(frozen=True)
class Entry:
    group: str
    title: str
    icon: str


# By address. The page `train` is the file `pages/train_page.py`.
PAGES = {
    "home": Entry("", "Home", "home"),
    "datasets": Entry("Data", "Datasets", "photo_library"),
    "label": Entry("Data", "Label", "label"),
    "review": Entry("Data", "Review", "rate_review"),
    "check": Entry("Data", "Data check", "scatter_plot"),
    "exchange": Entry("Data", "Export and sync", "sync_alt"),
    "train": Entry("Models", "Train", "model_training"),
    "evaluate": Entry("Models", "Evaluate", "fact_check"),
    "compare": Entry("Models", "Compare", "leaderboard"),
    "inspect": Entry("Understand", "Inspect", "frame_inspect"),
    "explain": Entry("Understand", "Explain", "visibility"),
    "latent": Entry("Understand", "Latent space", "bubble_chart"),
}


def page(name: str) -> StreamlitPage:
    entry = PAGES[name]
    return st.Page(
        FOLDER / f"{name}_page.py",
        title=entry.title,
        icon=f":material/{entry.icon}:",
        url_path=name,
        default=name == "home",
    )


def current_page() -> StreamlitPage:
    groups: dict[str, list[StreamlitPage]] = {}
    for name, entry in PAGES.items():
        groups.setdefault(entry.group, []).append(page(name))
    return st.navigation(groups, expanded=True)


def link(name: str, label: str, **query: object) -> None:
    """`label` is Markdown."""
    st.page_link(page(name), label=label, query_params={k: str(v) for k, v in query.items()})


def go_to(name: str, **query: object) -> None:
    st.switch_page(page(name), query_params={k: str(v) for k, v in query.items() if v is not None})
