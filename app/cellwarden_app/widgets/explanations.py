"""One frame's maps side by side."""

from functools import lru_cache

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.analysis.explainer import (
    ABLATION,
    HEATMAP,
    SALIENCY,
    Explainer,
    Map,
    where_sentence,
)
from cellwarden.analysis.latent_store import members
from cellwarden.items import Item
from cellwarden.media.images import to_jpeg
from cellwarden.prose import duration
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import show_picture
from cellwarden_app.widgets.inspector import caption_of
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import answer, plain

_MEANING = {
    ABLATION: "How far the latent moves when a patch is taken from the nearest Ok frame.",
    SALIENCY: "The pixels to which the latent is most sensitive.",
    HEATMAP: "How unlike all remembered normal work each place is.",
}


@lru_cache(16)
def explainer_of(run: str, frame: Item) -> Explainer:
    workspace = served.workspace()
    return Explainer(workspace, served.viewer(run), workspace.media.picture(frame.sha256), frame.id)


@lru_cache(64)
def _kept(_run: str, _frame: Item) -> dict[str, Map]:
    return {}


def map_of(run: str, frame: Item, kind: str, *, exact: bool = False) -> Map:
    kept = _kept(run, frame)
    if kind not in kept or (exact and not kept[kind].exact):
        with progress_bar() as progress:
            kept[kind] = explainer_of(run, frame).map(kind, exact=exact, progress=progress)
    return kept[kind]


def pick_companion(run: Run) -> Run | None:
    """A run of the same dataset that gives the maps which `run` does not."""
    others = {
        other.name: other
        for other in reversed(served.runs_of(run.dataset))
        if bool(members(other)) != bool(members(run))
    }
    if len(others) < 2:
        return next(iter(others.values()), None)
    # A hybrid's maps take twice as long, so a single encoder comes first.
    names = sorted(others, key=lambda name: len(members(others[name])))
    return others[st.selectbox("Beside", names, key=f"beside {run.id}", width=260)]


def maps_view(run: Run, frame: Item, top: DeltaGenerator) -> None:
    """`top` takes the page's opening sentence."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        opacity = st.slider("Opacity", 0, 100, 60, 5, "%d%%", width=220) / 100
        companion = pick_companion(run)
        stretched = st.toggle(
            "Stretch each map to its own peak",
            help="Otherwise a map is only as hot as the frame's score is high, so that a safe "
            "frame looks calm. Stretched, even a safe frame has a hot spot.",
        )
    own = explainer_of(run.name, frame)
    shown = [own, *([explainer_of(companion.name, frame)] if companion else [])]
    panels = [(explainer, kind) for explainer in shown for kind in explainer.kinds]
    opening = top.empty()
    with opening.container():
        answer(where_sentence(own.verdict, []), run.dataset)
    places = st.columns(max(2, len(panels)))
    _plain_pictures(own, frame, len(places))
    if not companion:
        with places[-1] if len(panels) < len(places) else st.container():
            _what_is_missing(run)

    maps = {}
    # The quick ones are drawn while the ablation is still to come.
    for at in sorted(range(len(panels)), key=lambda at: panels[at][1] == ABLATION):
        with places[at]:
            maps[at] = _panel(*panels[at], frame, opacity, stretched)
    with opening.container():
        answer(where_sentence(own.verdict, [maps[at] for at in sorted(maps)]), run.dataset)


def _panel(explainer: Explainer, kind: str, frame: Item, opacity: float, stretched: bool) -> Map:
    run, state = explainer.run.name, "unsafe" if explainer.verdict.unsafe else "safe"
    st.markdown(f"**{kind.capitalize()}**  \n{plain(run)} says **{state}**")
    with st.spinner(f"Working out the {kind}"):
        found = map_of(run, frame, kind, exact=bool(st.session_state.get(f"exact {kind}")))
    st.image(to_jpeg(explainer.draw(found, FULL, opacity, stretched=stretched)), width="stretch")
    most = f" At most {found.values.max():.2g}." if kind == ABLATION else ""
    how = "Computed" if found.exact else "Estimated"
    st.caption(f"{_MEANING[kind]}{most} {how} in {duration(found.ms / 1000)}.")
    if not found.exact:
        st.button(
            "Compute the exact map",
            key=f"exact {kind}",
            help="One pass for each of the 2,700 patches. It takes over 20 times as long.",
        )
    return found


def _plain_pictures(explainer: Explainer, frame: Item, across: int) -> None:
    pictures = (
        ("This frame", explainer.picture, frame),
        ("Nearest Ok frame", explainer.reference_picture, explainer.reference),
    )
    for column, (title, picture, item) in zip(st.columns(across), pictures, strict=False):
        with column:
            st.markdown(f"**{title}**")
            show_picture(picture)
            st.caption(caption_of(item))


def _what_is_missing(run: Run) -> None:
    if members(run):
        link("train", "Train a patch-memory run to see its heatmap beside these")
        return
    st.markdown("**A contrastive run would add two maps**")
    st.markdown(
        "It learns in another way, so it is a second opinion. Its patch ablation shows what would "
        "have to go for the frame to look normal, and its saliency map the pixels it reacts to."
    )
    link("train", "Train a contrastive run")
