"""A run's planes and distances, each point leading to its frame."""

from collections.abc import Sequence

import streamlit as st

from cellwarden.analysis.latents import Space, latent_spaces
from cellwarden.evaluation import latent_figures
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.widgets.charts import chart, table
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import plain

_ELLIPSE_SHARE = 0.95


@served.until_changed
def _kept(_run: str) -> list[Space]:
    """Filled by `spaces_of`, whose progress bar is no key for a cache."""
    return []


def spaces_of(run: Run) -> list[Space]:
    if not (kept := _kept(run.name)):
        with progress_bar() as progress:
            kept[:] = latent_spaces(served.workspace(), run.name, progress=progress)
    return kept


def planes_view(run: Run, spaces: Sequence[Space]) -> None:
    joined = len(spaces) > 1
    st.caption(
        "Each point is a test frame. Click one, or drag a box around many, to see them. The deeper "
        "the blue, the likelier a place is under the mixture of normal work."
        + " Each plane shows its encoder's own mixture; the hybrid scores in both at once."
        * joined
    )
    for space in spaces[:2]:
        mixture, chosen = space.mixture, []
        for column, close_up in zip(st.columns(2), (False, True), strict=True):
            figure = latent_figures.plane(
                space.frames,
                space.latents,
                space.supplementary,
                mixture.score,
                [mixture.outline(component, _ELLIPSE_SHARE) for component in mixture.in_use],
                None if joined else run.record.rule.threshold,
                close_up=close_up,
            )
            with column:
                title = "Close up on normal work" if close_up else plain(space.name)
                st.subheader(title, anchor=False)
                chosen += chart(figure, f"plane {run.id} {space.name} {close_up}")
        open_frames(run, spaces[-1], chosen, f"plane frames {space.name}")


def distances_view(run: Run, spaces: Sequence[Space]) -> None:
    space = spaces[-1]
    if len(spaces) > 1:
        named = {other.name: other for other in reversed(spaces)}
        space = named[st.selectbox("Space", list(named), width=360)]
    if not space.frames:
        st.caption("The test split has no labelled frame.")
        return
    st.caption(
        "How far each test frame lies from the nearest supplementary frame, which is normal work "
        "that the encoder never learned from. Click a point, or a row of the table, to see frames."
    )
    key = f"{run.id} {space.name}"
    chosen = chart(latent_figures.bell_curves(space.frames, space.distances), f"bells {key}")
    open_frames(run, spaces[-1], chosen, "distance frames")
    row = table(space.table(), f"separations {key}")
    st.caption(
        "The overlap is the area under both bell curves: 0 for none, 1 for no difference. The test "
        "takes frames to be independent, which neighbours are not, so its p-value flatters."
    )
    if row is not None:
        nearest_first = [space.frames[at] for at in space.distances.argsort()]
        own = [frame.id for frame in nearest_first if frame.label == space.separations[row].label]
        open_frames(run, spaces[-1], own, "label frames")


def open_frames(run: Run, space: Space, ids: Sequence[int], key: str) -> None:
    """With their scores in `space`."""
    if not ids:
        return
    dataset = served.datasets()[run.dataset.name]
    items = served.items(dataset)
    scores = dict(zip((frame.id for frame in space.frames), space.scores.tolist(), strict=True))
    scores |= {item: float(space.mixture.score(at)) for item, at in space.supplementary.items()}
    frames = [items[item] for item in dict.fromkeys(ids) if item in scores]
    gallery(dataset, frames, key, run=run.name, scores=scores, per_page=10)
