"""Judging uploaded pictures and videos without importing them."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

import cellwarden
from cellwarden.evaluation.figures import timeline
from cellwarden.importing.files import DEFAULT_FPS
from cellwarden.media.images import Picture, read_picture, shrink, to_jpeg
from cellwarden.media.uploads import named_as_uploaded, save_upload, without_folder
from cellwarden.prose import counted
from cellwarden.verdicts import Verdict
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import PLOTLY, keys_of
from cellwarden_app.widgets.inspector import show_verdict, verdict_sentence
from cellwarden_app.widgets.progress_bar import progress_bar
from cellwarden_app.widgets.words import answer, plain


@dataclass
class _Judged:
    """The pictures wait on disk, in a folder that goes when the visit ends."""

    asked: object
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
    left, middle, right = st.columns([3, 2, 1])
    uploads = left.file_uploader("Upload pictures, videos or zips", accept_multiple_files=True)
    path = middle.text_input("Or a file or folder on this machine").strip()
    path = path and str(served.server_path(path))
    fps = right.number_input("Video frames a second", 0.01, 1000.0, DEFAULT_FPS, 1.0, "%g")
    if not uploads and not path:
        with top:
            answer("Bring a picture or a video to see this run's verdict. Nothing is imported.")
        return
    asked = run.id, [upload.file_id for upload in uploads], path, fps
    judged = st.session_state.get("judged")
    if judged is None or judged.asked != asked:
        judged = st.session_state["judged"] = _judge(run, uploads, path, fps, _Judged(asked))
        st.session_state["judged at"] = 1 + max(
            range(len(judged.verdicts)), key=lambda at: judged.verdicts[at].score
        )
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


def _judge(
    run: Run, uploads: list[UploadedFile], path: str, fps: float, judged: _Judged
) -> _Judged:
    folder, monitor = Path(judged.folder.name), served.viewer(run.name).monitor
    paths = [str(save_upload(folder, upload.name, upload.getbuffer())) for upload in uploads]
    paths += [path] * bool(path)
    with progress_bar() as bar, named_as_uploaded(folder):
        frames = cellwarden.score(served.workspace(), monitor, paths, fps=fps, progress=bar)
        for at, frame in enumerate(frames):
            judged.picture(at).write_bytes(to_jpeg(shrink(frame.picture, FULL)))
            judged.sources.append(without_folder(frame.source, folder))
            judged.times.append(frame.time_s)
            judged.verdicts.append(frame.verdict)
    return judged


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
    key = f"new timeline {at}"

    def seek() -> None:
        for chosen in keys_of(st.session_state[key])[:1]:
            st.session_state["judged at"] = chosen + 1

    st.plotly_chart(figure, key=key, on_select=seek, selection_mode="points", config=PLOTLY)
