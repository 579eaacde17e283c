"""Judging uploaded pictures and videos without importing them."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import cellwarden
from cellwarden.evaluation.figures import timeline
from cellwarden.importing.files import DEFAULT_FPS
from cellwarden.media.images import Picture, read_picture, shrink, to_jpeg
from cellwarden.media.uploads import without_folder
from cellwarden.prose import counted
from cellwarden.verdicts import Verdict
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import seeking_chart
from cellwarden_app.widgets.files import Brought, pick_files, remembered
from cellwarden_app.widgets.inspector import show_verdict, verdict_sentence
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import answer, plain


@dataclass
class _Judged:
    """The pictures wait on disk, in a folder that goes when the visit ends."""

    folder: tempfile.TemporaryDirectory[str] = field(default_factory=tempfile.TemporaryDirectory)
    sources: list[str] = field(default_factory=list)
    times: list[float | None] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)

    def picture(self, at: int) -> Path:
        return Path(self.folder.name) / f"{at}.jpg"


def new_footage_view(
    run: Run,
    top: DeltaGenerator,
    show: Callable[[Run, Picture, Verdict, str], None] = show_verdict,
    sentence: Callable[[Run, Verdict], str] = verdict_sentence,
) -> None:
    """`top` takes the page's opening sentence."""
    left, right = st.columns([4, 1])
    with left:
        brought = pick_files("pictures, videos or zips")
    fps = right.number_input("Video frames a second", 0.01, 1000.0, DEFAULT_FPS, 1.0, "%g")
    if not brought:
        with top:
            answer("Bring a picture or a video to see this run's verdict. Nothing is imported.")
        return
    judged = remembered("judged", (run.id, brought.key, fps), lambda: _judge(run, brought, fps))
    total = len(judged.verdicts)
    at = st.slider("Frame", 1, total, key="judged at") - 1 if total > 1 else 0
    with top:
        unsafe = sum(verdict.unsafe for verdict in judged.verdicts)
        overall = f"{unsafe:,} of {counted(total, 'frame')} are unsafe. This one: " * (total > 1)
        answer(overall + sentence(run, judged.verdicts[at]))
    time_s = judged.times[at]
    caption = plain(judged.sources[at] + ("" if time_s is None else f", {time_s:.1f} s"))
    show(run, read_picture(judged.picture(at)), judged.verdicts[at], caption)
    if total > 1:
        _timeline(run, judged, at)


def _judge(run: Run, brought: Brought, fps: float) -> _Judged:
    judged, monitor = _Judged(), served.viewer(run.name).monitor
    with brought.on_disk() as (paths, folder), progress_bar() as bar:
        frames = cellwarden.score(served.workspace(), monitor, paths, fps=fps, progress=bar)
        for at, frame in enumerate(frames):
            judged.picture(at).write_bytes(to_jpeg(shrink(frame.picture, FULL)))
            judged.sources.append(without_folder(frame.source, folder))
            judged.times.append(frame.time_s)
            judged.verdicts.append(frame.verdict)
    scores = [verdict.score for verdict in judged.verdicts]
    _seek(scores.index(max(scores)))
    return judged


def _seek(at: int) -> None:
    st.session_state["judged at"] = at + 1


def _timeline(run: Run, judged: _Judged, at: int) -> None:
    total = len(judged.verdicts)
    times = [time_s for time_s in judged.times if time_s is not None]
    one_video = len(times) == total and len(set(judged.sources)) == 1
    figure = timeline(
        times if one_video else range(1, total + 1),
        [verdict.score for verdict in judged.verdicts],
        [None] * total,
        run.record.rule.threshold,
        at,
        "Time (s)" if one_video else "Frame",
    )
    seeking_chart(figure, f"new timeline {at}", _seek)
