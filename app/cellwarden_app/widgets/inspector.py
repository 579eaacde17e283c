"""One frame beside its nearest Ok frame, on the timeline of its recording."""

from functools import lru_cache

import streamlit as st

from cellwarden.evaluation.figures import timeline
from cellwarden.items import TEST, Item
from cellwarden.media.images import Picture, shrink, to_jpeg
from cellwarden.prose import label_name
from cellwarden.verdicts import Verdict
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.in_hand import held, hold
from cellwarden_app.navigation import link
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import PLOTLY, keys_of
from cellwarden_app.widgets.words import place_of, plain

# Frames that no evaluation has scored are judged on the spot, this many around the one in view.
_WINDOW = 60


def pick_frame(dataset: Dataset, run: Run | None) -> tuple[list[Item], int]:
    """A recording's frames, and the place in them of the frame in the URL."""
    items = served.items(dataset)
    wanted = held("frame") or ""
    item = items.get(int(wanted) if wanted.isdecimal() and len(wanted) < 19 else -1)
    if item is None:
        evaluation = served.evaluation(run.name) if run and dataset.channel == "cell" else None
        scored = [s for s in evaluation.scored.values() if s.item in items] if evaluation else []
        item = (
            items[max(scored, key=lambda s: s.score).item] if scored else next(iter(items.values()))
        )
    _hold(item)
    frames = [other for other in items.values() if other.recording == item.recording]
    at = frames.index(item)

    def to_recording() -> None:
        _hold(next(i for i in items.values() if i.recording == st.session_state["recording"]))

    st.session_state["recording"], st.session_state["place"] = item.recording, at + 1
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = list(dict.fromkeys(count.recording for count in served.counts(dataset)))
        st.selectbox("Recording", names, key="recording", on_change=to_recording, width=260)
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
            st.button(
                label, on_click=_hold, args=[item if beyond else frames[other]], disabled=beyond
            )
        link("label", "Label", dataset=dataset.name, frame=item.id)
    return frames, at


def _hold(item: Item) -> None:
    hold("frame", str(item.id))


def verdict_sentence(run: Run, verdict: Verdict) -> str:
    state, side = ("Unsafe", "above") if verdict.unsafe else ("Safe", "within")
    threshold = run.record.rule.threshold
    return f"{state}: the score of {verdict.score:.4g} is {side} the threshold of {threshold:.4g}."


def caption_of(item: Item) -> str:
    return plain(f"{place_of(item)} · {label_name(item.label)} · {item.split} · {item.name}")


def show_verdict(
    run: Run, picture: Picture, verdict: Verdict, caption: str, item: int | None = None
) -> None:
    viewer = served.viewer(run.name)
    left, right = st.columns([5, 3])
    with right:
        if nearest := viewer.nearest_ok(picture, item):
            ok_picture = served.workspace().media.picture(nearest.sha256, at_least=FULL)
            st.image(to_jpeg(shrink(ok_picture, FULL)), width="stretch")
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
    key = f"timeline {frames[at].id}"

    def seek() -> None:
        for chosen in keys_of(st.session_state[key])[:1]:
            _hold(frames[chosen])

    st.plotly_chart(figure, key=key, on_select=seek, selection_mode="points", config=PLOTLY)
    if frames[at].split != TEST:
        st.caption("The run may have learned from this recording, so its Ok frames score low.")
