"""The Inspect page: one cycle of the dataset, or a new video."""

from functools import lru_cache
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cellwarden.items import TEST
from cellwarden.procedure.footage import file_frames, read_cycles
from cellwarden.procedure.judgement import Judgement, judge_cycle
from cellwarden.procedure.viewing import Viewing, nearest
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.procedure import held
from cellwarden_app.channels.procedure.player import WIDTH, Drawn, player, sentence
from cellwarden_app.in_hand import hold
from cellwarden_app.navigation import link
from cellwarden_app.routes import picture_url
from cellwarden_app.widgets.assets import inline
from cellwarden_app.widgets.files import pick_files, remembered
from cellwarden_app.widgets.words import answer

# A new video's frames travel inside the page, so they are few and small.
_MOST_INLINE, _INLINE_WIDTH = 200, 480


def cycle_view(run: Run, dataset: Dataset, top: DeltaGenerator) -> None:
    cycles = held.cycles(dataset)
    outcomes = {outcome.name: outcome for outcome in held.outcomes(run.name)}
    telling = sorted(outcomes.values(), key=lambda outcome: (outcome.right, not outcome.unsafe))
    names = [cycle.name for cycle in cycles]
    first = next((names.index(o.name) for o in telling if o.name in names), 0)
    linked = held.linked(cycles)
    st.session_state["cycle"] = names.index(linked.name) if linked else first

    def changed() -> None:
        hold("frame", str(cycles[st.session_state["cycle"]].frames[0].id))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        at = st.selectbox(
            "Cycle",
            range(len(cycles)),
            format_func=lambda at: " · ".join(cycles[at].row().values()),
            key="cycle",
            on_change=changed,
            width=460,
        )
        cycle = cycles[at]
        link(
            "label",
            "Label",
            dataset=dataset.name,
            recording=cycle.recording,
            frame=cycle.frames[0].id,
        )
    stored = outcomes.get(cycle.name)
    known = stored.judgement if stored and stored.seconds == cycle.seconds else None
    with st.spinner("Judging the cycle"):
        viewing, drawn = _viewed(run.name, dataset, at, known)
    with top:
        answer(sentence(viewing), dataset)
    pictures = [picture_url(frame.sha256, WIDTH) for frame in cycle.frames]
    player(viewing, drawn, cycle.name, cycle.times, pictures, cycle.fault_s)
    if cycle.split != TEST:
        st.caption("This cycle is outside the test: the run may have learned from it.")


@lru_cache(16)
def _viewed(run: str, dataset: Dataset, at: int, known: str | None) -> tuple[Viewing, Drawn]:
    monitor, media = served.viewer(run).monitor, served.workspace().media
    cycle, model = held.cycles(dataset)[at], monitor.model
    if known:
        judged = Judgement.model_validate_json(known)
    else:
        judged = judge_cycle(model, next(read_cycles(media, [cycle], model.fps)))
    viewing = Viewing.of(monitor, judged)
    shown = media.picture(cycle.frames[nearest(cycle.times, judged.shown_s)].sha256)
    return viewing, Drawn.of(viewing, shown, next(read_cycles(media, [cycle], model.fps)))


def new_video_view(run: Run, top: DeltaGenerator) -> None:
    if not (brought := pick_files("the video of one cycle", several=False).first):
        with top:
            answer("Bring the video of one cycle to see this run's verdict. Nothing is imported.")
        return

    def judge() -> tuple[Viewing, Drawn, list[float], list[str]]:
        with st.spinner("Judging the cycle"), brought.on_disk() as (paths, _):
            return _judged_file(run, paths[0])

    viewing, drawn, times, pictures = remembered("new cycle", (run.id, brought.key), judge)
    with top:
        answer(sentence(viewing))
    player(viewing, drawn, brought.path or brought.uploads[0].name, times, pictures)


def _judged_file(run: Run, file: Path) -> tuple[Viewing, Drawn, list[float], list[str]]:
    monitor = served.viewer(run.name).monitor
    model = monitor.model
    judged = judge_cycle(model, file_frames(file, str(file), model.fps))
    viewing, every = Viewing.of(monitor, judged), len(judged.times) // _MOST_INLINE + 1
    shown_at, pictures = nearest(judged.times, judged.shown_s), []
    for at, (_, picture) in enumerate(file_frames(file, str(file), model.fps)):
        pictures += [inline(picture, _INLINE_WIDTH)] if at % every == 0 else []
        if at == shown_at:
            drawn = Drawn.of(viewing, picture, file_frames(file, str(file), model.fps))
    return viewing, drawn, judged.times[::every], pictures
