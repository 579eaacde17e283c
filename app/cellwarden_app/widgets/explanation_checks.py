"""Whether the maps point at intruders and the run ignores bystanders: measured, or marked."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.analysis.explaining import DEFAULT_FRAMES, latest_check
from cellwarden.evaluation.pointing import ExplanationCheck, box_region, points_at
from cellwarden.evaluation.pointing_figures import marking_board, moves_by_kind
from cellwarden.items import Box, Item
from cellwarden.media.images import shrink
from cellwarden.media.overlays import with_mask
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import PLOTLY, chart, show_picture, show_rows, table
from cellwarden_app.widgets.explanations import explainer_of, map_of
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.jobs import launch, show_jobs, step
from cellwarden_app.widgets.words import answer, plain


def checks_view(run: Run, top: DeltaGenerator) -> None:
    """`top` takes the page's opening sentence."""
    workspace, dataset = served.workspace(), served.datasets()[run.dataset.name]
    check = latest_check(workspace, run)
    with top:
        unmeasured = "It is not measured yet how often this run's maps point at the intruder."
        answer(check.pointing_sentence if check else unmeasured, dataset)
    busy = show_jobs("explain", quiet=True)
    if check:
        if check.dataset_version != dataset.version:
            st.caption("The dataset has changed since this was measured.")
        _pointing(run)
        _bystanders(run, check)
    if busy or not served.may("explain"):
        return
    with st.container(border=True):
        st.caption(
            "It is measured on test frames whose intruder has a box or a point, and on those with "
            "a box labelled 'bystander'. Pixel masks can take the place of the intruder's boxes."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            masks = st.text_input("Folder of masks, named like the frames (optional)").strip()
            frames = st.number_input("Frames", 1, 10_000, DEFAULT_FRAMES, width=140)
            if st.button("Measure again" if check else "Measure", type="primary"):
                folder = str(served.server_path(masks)) if masks else None
                measuring = step("explain", run=run.name, masks=folder, frames=frames)
                launch(f"Check the explanations of {run.name}", measuring)
        link("label", "Mark intruders and bystanders", dataset=dataset.name)


def _pointing(run: Run) -> None:
    """Beside those of the dataset's other runs, so that all three maps can be set side by side."""
    others = [other for other in served.runs_of(run.dataset) if other.id != run.id]
    checks = [c for r in (run, *others) if (c := latest_check(served.workspace(), r))]
    rows = [{"Run": check.run} | row for check in checks for row in check.table()]
    if not rows:
        return
    st.caption(
        "A map points at the intruder when its highest point is on them, or within 5% of the "
        "frame's height. Click a row to see its frames."
    )
    if (row := table(rows, f"pointing {run.id}")) is not None:
        name, found = [(check.run, found) for check in checks for found in check.pointing][row]
        for title, ids in (("Pointed elsewhere", found.misses), ("Pointed right", found.hits)):
            st.markdown(f"**{title}: {len(ids)}**")
            _open(served.runs()[name], ids, title)


def _bystanders(run: Run, check: ExplanationCheck) -> None:
    st.subheader("People outside the fence", anchor=False)
    st.markdown(plain(check.bystander_sentence))
    if check.bystanders or check.intruders:
        st.caption(
            "Each person or thing is taken out, by filling their place in from the nearest Ok "
            "frame. What lies wholly outside the mask never reaches the model, and moves nothing."
        )
        _open(run, chart(moves_by_kind(check), f"moves {run.id}"), "moved frames")


def _open(run: Run, ids: list[int], key: str) -> None:
    dataset = served.datasets()[run.dataset.name]
    if frames := [served.items(dataset)[item] for item in ids]:
        gallery(dataset, frames, key, run=run.name, per_page=10)


def region_view(run: Run, frame: Item, top: DeltaGenerator) -> None:
    explainer = explainer_of(run.name, frame)
    left, right = st.columns(2)
    with left:
        st.markdown("**Drag a box** around an intruder, or around someone outside the fence")
        watched = with_mask(shrink(explainer.picture, FULL), served.viewer(run.name).mask)
        state = st.plotly_chart(
            marking_board(watched, frame.width, frame.height),
            key=f"region {frame.id}",
            on_select="rerun",
            selection_mode="box",
            config=PLOTLY | {"displayModeBar": False},
        )
    if not (drawn := state["selection"]["box"]):
        with top:
            answer("Mark a part of the frame to see how much of the verdict rests on it.")
        return
    (x0, x1), (y0, y1) = sorted(drawn[-1]["x"]), sorted(drawn[-1]["y"])
    region = box_region([Box("", x0, y0, x1, y1)], frame.width, frame.height)
    removal = explainer.without(region)
    with top:
        answer(explainer.removal_sentence(removal), run.dataset)
    with right:
        st.markdown("**Without it:** filled in from the nearest Ok frame")
        show_picture(removal.picture)
    marked = st.session_state.setdefault(f"marked {run.id}", {})
    corners = f"{x0:.0f}, {y0:.0f}, {x1:.0f}, {y1:.0f}"
    marked[frame.id, corners] = {
        "Frame": frame.name,
        "Region (x0, y0, x1, y1)": corners,
        f"Moves the {explainer.moves} by": f"{removal.moved:.3g}",
        "Score with it": f"{explainer.verdict.score:.4g}",
        "Score without it": f"{removal.verdict.score:.4g}",
    } | {
        f"The {kind} points at it": "yes" if points_at(found.values, region) else "no"
        for kind in explainer.kinds
        for found in [map_of(run.name, frame, kind)]
    }
    st.caption("Mark a bystander and an intruder, in any frames, to set them side by side.")
    show_rows(list(marked.values())[::-1])
