"""The list of pages, and the ways from one to another."""

from dataclasses import dataclass

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from cellwarden.roles import ADMINS, ENGINEERS, LABELLERS, OPERATORS, READERS, REVIEWERS, Role
from cellwarden_app import served
from cellwarden_app.shipped import PAGES as FOLDER


@dataclass(frozen=True)
class Entry:
    group: str
    title: str
    icon: str
    roles: frozenset[Role] = READERS


# By address. The page `train` is the file `pages/train_page.py`.
PAGES = {
    "home": Entry("", "Home", "home"),
    "overview": Entry("", "Overview", "dashboard"),
    "datasets": Entry("Data", "Datasets", "photo_library"),
    "label": Entry("Data", "Label", "label", LABELLERS),
    "review": Entry("Data", "Review", "rate_review", REVIEWERS),
    "check": Entry("Data", "Data check", "scatter_plot"),
    "exchange": Entry("Data", "Export and sync", "sync_alt", ENGINEERS),
    "train": Entry("Models", "Train", "model_training", ENGINEERS),
    "evaluate": Entry("Models", "Evaluate", "fact_check"),
    "compare": Entry("Models", "Compare", "leaderboard"),
    "inspect": Entry("Understand", "Inspect", "frame_inspect"),
    "explain": Entry("Understand", "Explain", "visibility"),
    "latent": Entry("Understand", "Latent space", "bubble_chart"),
    "live": Entry("Safety", "Live", "videocam", OPERATORS | READERS),
    "register": Entry("Safety", "Register", "assignment"),
    "case": Entry("Safety", "Safety case", "verified_user"),
    "audit": Entry("Safety", "Audit log", "receipt_long"),
    "people": Entry("Admin", "People and data", "manage_accounts", ADMINS),
}


# Each role's own work. Of several roles, the first here counts.
LANDINGS = {
    Role.ENGINEER: "home",
    Role.AUDITOR: "case",
    Role.MANAGER: "overview",
    Role.REVIEWER: "review",
    Role.OPERATOR: "live",
    Role.ANNOTATOR: "label",
    Role.ADMIN: "people",
}


def may_open(name: str) -> bool:
    roles = served.workspace().roles
    return roles is None or not PAGES[name].roles.isdisjoint(roles)


def landing() -> str:
    roles = served.workspace().roles or ()
    return next((name for role, name in LANDINGS.items() if role in roles), "home")


def page(name: str) -> StreamlitPage:
    entry = PAGES[name]
    return st.Page(
        FOLDER / f"{name}_page.py",
        title=entry.title,
        icon=f":material/{entry.icon}:",
        url_path=name,
        default=name == "home",
        visibility="visible" if may_open(name) else "hidden",
    )


def current_page() -> StreamlitPage:
    groups: dict[str, list[StreamlitPage]] = {}
    for name, entry in PAGES.items():
        groups.setdefault(entry.group, []).append(page(name))
    return st.navigation(groups, expanded=True)


def link(name: str, label: str, otherwise: str = "", **query: object) -> None:
    """`label` is Markdown. A user whose roles do not lead there reads `otherwise`, or nothing."""
    if may_open(name) and (query.get("view") != "Import" or served.may("import")):
        asked = {key: str(value) for key, value in query.items()}
        st.page_link(page(name), label=label, query_params=asked)
    elif otherwise:
        st.caption(otherwise)


def nothing_yet(dataset: str | None = None) -> None:
    """The way on from a page that needs a run: to training, or first to some data."""
    if not served.datasets():
        link("datasets", "Import data", "An engineer can import data.", view="Import")
    else:
        query = {"dataset": dataset} if dataset else {}
        link("train", "Train a run", "An engineer can train a run.", **query)


def go_to(name: str, **query: object) -> None:
    st.switch_page(page(name), query_params={k: str(v) for k, v in query.items() if v is not None})
