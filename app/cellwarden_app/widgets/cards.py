"""How a run did, in the same cards and words for every channel."""

from collections.abc import Iterable, Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.evaluation.headline import Figure
from cellwarden.evidence.criteria import Judgement
from cellwarden.prose import counted
from cellwarden_app.widgets.glossary import meaning
from cellwarden_app.widgets.words import plain, status_badge

# What a line's safety rests on comes first.
_FIRST = ("Misses per", "False stops", "Time to")
# Stored evaluations and packs are verified by their titles, so these change on the page alone.
_SHOWN_AS = {"Time to alert": "Time to alarm"}
_MOST_LEAKS_SHOWN = 50


def cards(name: str, *, large: bool = False) -> DeltaGenerator:
    """A grid, which `assets/page.css` lays out."""
    return st.container(key=f"cards-{'large' if large else 'small'}-{name}")


def figure_cards(figures: Sequence[Figure], details: Mapping[str, str]) -> None:
    """`details` stand below the figures of their titles, in place of an interval."""
    with cards("figures"):
        for figure in sorted(figures, key=lambda figure: not figure.title.startswith(_FIRST)):
            if figure.value is None and not figure.title.startswith(_FIRST):
                continue
            title = _SHOWN_AS.get(figure.title, figure.title)
            st.metric(
                plain(title),
                figure.show(figure.value),
                details.get(title, figure.interval) or None,
                "off",
                delta_arrow="off",
                border=True,
                help=meaning(title),
            )


def standing(judgements: Iterable[Judgement], cautions: Iterable[str]) -> None:
    """What the test does and does not show."""
    lines = [
        f"{status_badge(one.status)} **{one.criterion}, at most {one.limit}.** "
        + plain(f"Measured {one.measured}. " * (one.status == "not met") + one.needs)
        for one in judgements
    ]
    lines += [f":orange[:material/warning:] {plain(caution)}" for caution in cautions]
    if lines:
        st.markdown("  \n".join(lines))


def leaks_warning(leaks: Sequence[object]) -> None:
    if leaks:
        said = f"{counted(len(leaks), 'leak')} into the test: its figures may be too good"
        with st.expander(said, icon=":material/warning:"):
            st.text("\n".join(map(str, leaks[:_MOST_LEAKS_SHOWN])))
            st.caption("Recordings from another day are the better test.")
