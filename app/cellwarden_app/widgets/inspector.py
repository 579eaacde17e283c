"""One frame beside its nearest Ok frame, on the timeline of its recording."""

from functools import lru_cache

import streamlit as st

from cellwarden.evaluation.figures import timeline
from cellwarden.items import TEST, Item
from cellwarden.media.images import Picture, to_jpeg
from cellwarden.prose import label_name
from cellwarden.registry import get_channel
from cellwarden.verdicts import Verdict
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.in_hand import held, hold
from cellwarden_app.navigation import link
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import seeking_chart, show_picture
from cellwarden_app.widgets.held import recordings_of
from cellwarden_app.widgets.words import place_of, plain

# Frames that no evaluation has scored are judged on the spot, this many around the one in view.
_WINDOW = 60


def frame_in_hand(dataset: Dataset) -> Item | None:
    wanted = held("frame") or ""
    return served.items(dataset).get(int(wanted) if wanted.isdecimal() and len(wanted) < 19 else -1)


def pick_frame(dataset: Dataset, run: Run | None) -> tuple[list[Item], int]:
    """A recording's frames, and the place in them of the frame in the URL."""
    items = served.items(dataset)
    item = frame_in_hand(dataset)
    if item is None:
        evaluation = served.evaluation(run.name) if run and dataset.channel == "cell" else None
        scored = [s for s in evaluation.scored.values() if s.item in items] if evaluation else []
        item = (
            items[max(scored, key=lambda s: s.score).item] if scored else next(iter(items.values()))
        )
    _hold(item)
    recordings = recordings_of(dataset)
    frames = recordings[item.recording]
    at = frames.index(item)

    def to_recording() -> None:
        _hold(recordings[st.session_state["recording"]][0])

    st.session_state["recording"], st.session_state["place"] = item.recording, at + 1
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.selectbox(
            "Recording", list(recordings), key="recording", on_change=to_recording, width=220
        )
        if len(frames) > 1:
            st.slider(
                "Frame",
                1,
                len(frames),
                key="place",
                on_change=lambda: _hold(frames[st.session_state["place"] - 1]),
            )
        for label, other in (("Previous", at - 1), ("Next", at + 1)):
            beyond = not 0 <= other < len(frames)
            to = item if beyond else frames[other]
            st.button(label, on_click=_hold, args=[to], disabled=beyond)
        link("label", "Label", dataset=dataset.name, frame=item.id)
    return frames, at


def _hold(item: Item) -> None:
    hold("frame", str(item.id))


def verdict_sentence(run: Run, verdict: Verdict) -> str:
    state, side = ("Unsafe", "above") if verdict.unsafe else ("Safe", "within")
    threshold = run.record.rule.threshold
    return f"{state}: the score of {verdict.score:.4g} is {side} the threshold of {threshold:.4g}."


def caption_of(item: Item, channel: str = "cell") -> str:
    label = [] if get_channel(channel).labelled_by_boxes else [label_name(item.label, channel)]
    return plain(" · ".join([place_of(item), *label, str(item.split), item.name]))


@st.fragment
def show_verdict(
    run: Run, picture: Picture, verdict: Verdict, caption: str, item: int | None = None
) -> None:
    viewer = served.viewer(run.name)
    left, right = st.columns([5, 3])
    with right:
        if nearest := viewer.nearest_ok(picture, item):
            show_picture(served.workspace().media.picture(nearest.sha256, at_least=FULL))
            st.caption(f"**Nearest Ok frame:** {plain(place_of(nearest))}")
        if verdict.heatmap is None:
            st.caption("This model gives no heatmap of its own.")
            opacity = 0
        else:
            opacity = st.slider("Heatmap", 0, 100, 45, 5, "%d%%")
            st.caption("All frames share one scale. The white outline is the threshold.")
    left.image(to_jpeg(viewer.draw(picture, verdict, FULL, opacity / 100)), width="stretch")
    left.caption(f"{caption} · judged in {verdict.ms:.0f} ms")


@lru_cache(20_000)
def _score(run: str, sha256: str) -> float:
    return served.viewer(run).monitor.judge(served.workspace().media.picture(sha256)).score


def recording_timeline(run: Run, frames: list[Item], at: int) -> None:
    evaluation = served.evaluation(run.name)
    known = evaluation.scored if evaluation else {}
    if sum(frame.id not in known for frame in frames) > _WINDOW:
        start = max(0, min(at - _WINDOW // 2, len(frames) - _WINDOW))
        frames, at = frames[start : start + _WINDOW], at - start
    with st.spinner("Scoring the frames around this one"):
        scores = [
            known[f.id].score if f.id in known else _score(run.name, f.sha256) for f in frames
        ]
    times = [frame.time_s for frame in frames if frame.time_s is not None]
    timed = len(times) == len(frames)
    figure = timeline(
        times if timed else [frame.position for frame in frames],
        scores,
        [frame.label for frame in frames],
        run.record.rule.threshold,
        at,
        "Time (s)" if timed else "Frame number",
    )
    seeking_chart(figure, f"timeline {frames[at].id}", lambda chosen: _hold(frames[chosen]))
    if frames[at].split != TEST:
        st.caption("The run may have learned from this recording, so its Ok frames score low.")
