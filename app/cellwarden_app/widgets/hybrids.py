"""The matrix of all hybrids of a dataset's encoders."""

from collections.abc import Sequence

import streamlit as st

from cellwarden.analysis.pairs import Pair, PairMatrix, pair_matrix
from cellwarden.errors import InputError
from cellwarden.evaluation.comparison_tables import to_csv
from cellwarden.evaluation.latent_figures import Cell, pair_grid
from cellwarden.items import OK
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.actions import download
from cellwarden_app.widgets.charts import chart, show_rows, table
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import plain

_HARDEST = 5


@served.until_changed
def _kept(_runs: tuple[str, ...]) -> list[PairMatrix]:
    """Filled by the view, whose progress bar is no key for a cache."""
    return []


def pair_matrix_view(runs: Sequence[Run]) -> None:
    """`runs` are of one dataset. Those without a contrastive encoder are passed over."""
    if not (kept := _kept(tuple(run.name for run in runs))):
        try:
            with progress_bar() as progress:
                kept.append(pair_matrix(served.workspace(), runs, progress=progress))
        except InputError as error:
            st.markdown(plain(error))
            link("train", "Train contrastive runs with different encoders")
            return
    matrix, key = kept[0], " ".join(str(run.id) for run in runs)
    st.markdown(f"**{plain(matrix.summary)}**")
    st.caption(
        "Each square is the PR-AUC of two encoders joined, on the test split; click one for its "
        "categories and frames. It describes and does not choose: a pair that is picked for its "
        "test figure will do less well on new footage."
    )
    if matrix.left_out:
        names = plain(", ".join(matrix.left_out))
        st.caption(f"Left out, as trained on other frames or older than the newest eight: {names}")
    figure = pair_grid(
        {encoder.space.name: encoder.area.value for encoder in matrix.encoders},
        [Cell(pair.members, pair.hybrid.area.value, pair.standing) for pair in matrix.pairs],
    )
    with st.container(width=260 + 140 * len(matrix.encoders)):
        clicked = chart(figure, f"pair grid {key}")
    detail = st.container()
    row = table(matrix.table(), f"pair table {key}")
    download("Download (CSV)", to_csv(matrix.table()), "hybrids.csv")
    if (at := clicked[0] if clicked else row) is not None:
        with detail:
            _pair_detail(runs[0], matrix, matrix.pairs[at])


def _pair_detail(run: Run, matrix: PairMatrix, pair: Pair) -> None:
    space, dataset = pair.hybrid.space, served.datasets()[run.dataset.name]
    st.subheader(f"{plain(space.name)}: {pair.standing.value}", anchor=False)
    show_rows(matrix.categories(pair))
    scores = dict(zip((frame.id for frame in space.frames), space.scores.tolist(), strict=True))
    ranked = sorted(space.frames, key=lambda frame: scores[frame.id])
    unsafe = [frame for frame in ranked if frame.label != OK]
    normal = [frame for frame in reversed(ranked) if frame.label == OK]
    st.caption("Its hardest frames: the unsafe ones that score lowest, the Ok ones highest.")
    gallery(dataset, unsafe[:_HARDEST] + normal[:_HARDEST], "pair frames", scores=scores)
