"""Cutting a recording into cycles, marking faults and naming steps."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st
from pydantic import BaseModel, NonNegativeInt
from streamlit.delta_generator import DeltaGenerator

from cellwarden.errors import InputError
from cellwarden.items import OK, Item
from cellwarden.procedure.cutting import cut_recording, end_of, suggest_cuts
from cellwarden.procedure.cycles import CUTS, Cycle
from cellwarden.procedure.faults import EXCHANGED, MISSING, UNFINISHED, UNFIXED
from cellwarden.procedure.steps import name_steps, named_steps
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset
from cellwarden_annotations.cycle_marks import mark_cycle
from cellwarden_app import served
from cellwarden_app.channels.procedure import held
from cellwarden_app.in_hand import pick
from cellwarden_app.routes import picture_url
from cellwarden_app.widgets.assets import component
from cellwarden_app.widgets.held import recordings_of
from cellwarden_app.widgets.words import answer, plain

_WIDTH = 960


class _Act(BaseModel):
    act: Literal["cut", "suggest", "accept", "mark", "step"]
    at: NonNegativeInt
    text: str


@dataclass
class _Visit:
    answered: int = 0
    suggested: Sequence[float] = ()
    refusal: str = ""


def editor_view(dataset: Dataset, heading: DeltaGenerator) -> None:
    workspace, recordings = served.workspace(), recordings_of(dataset)
    cycles = held.cycles(dataset)
    first = held.linked(cycles) or next((c for c in cycles if not c.label), None)
    with heading:
        default = first.recording if first else next(iter(recordings))
        name = pick("recording", "Recording", list(recordings), default)
    frames, cycles = recordings[name], [cycle for cycle in cycles if cycle.recording == name]
    key = f"cycles of {dataset.id} {name}"
    visit = st.session_state.setdefault(key, _Visit())
    cuts, named = CUTS.values(workspace, dataset).get(name), named_steps(workspace, dataset)
    times = [frame.time_s or 0.0 for frame in frames]

    said = f"is cut into {counted(len(cycles), 'cycle')}" if cuts else "is one cycle"
    more = f" {counted(len(visit.suggested), 'cut')} suggested." if visit.suggested else ""
    answer(f"This recording of {times[-1]:.0f} s {said}.{more}", dataset)
    notice = st.empty()
    if visit.refusal:
        notice.error(plain(visit.refusal), icon=":material/error:")
    place = {frame.id: at for at, frame in enumerate(frames)}
    inside = {frame.id for cycle in cycles for frame in cycle.frames}
    in_use = {count.label for count in served.counts(dataset) if count.label} - {OK}
    linked = st.query_params.get("frame")
    data = {
        "track": key,
        "answered": visit.answered,
        "start": next((at for item, at in place.items() if str(item) == linked), 0),
        "picture": picture_url("SHA", _WIDTH),
        "pictures": [frame.sha256 for frame in frames],
        "times": times,
        "codes": [{None: 1, OK: 2}.get(f.label, 3) if f.id in inside else 0 for f in frames],
        "cycles": [
            [place[c.frames[0].id], place[c.frames[-1].id], " · ".join(c.row().values())]
            for c in cycles
        ],
        "cuts": [bisect_left(times, time_s) for time_s in (cuts.times_s if cuts else ())],
        "suggested": [bisect_left(times, time_s) for time_s in visit.suggested],
        "steps": [
            [place[cycle.frames[0].id] + _frame_at(cycle, time_s), step]
            for cycle in cycles
            if cycle.name in named
            for time_s, step in named[cycle.name].starts
        ],
        "faults": sorted(in_use | {MISSING, EXCHANGED, UNFIXED, UNFINISHED}),
    }
    if asked := component("cycle_editor")(data=data, key="cycles", on_act_change=lambda: None).act:
        try:
            _carry_out(_Act(**asked), dataset, frames, cuts.times_s if cuts else (), visit)
            visit.refusal = ""
        except InputError as error:
            visit.refusal = str(error)
        visit.answered += 1
        st.rerun()
    st.caption(
        "A cycle lies between two cuts; remove the first or the last cut to leave out what lies "
        "beyond it. Name the steps on one correct training cycle of each sequence."
    )


def _frame_at(cycle: Cycle, time_s: float) -> int:
    return min(bisect_left(cycle.times, time_s - 0.01), len(cycle.frames) - 1)


def _carry_out(
    asked: _Act, dataset: Dataset, frames: Sequence[Item], cuts: Sequence[float], visit: _Visit
) -> None:
    workspace, frame = served.workspace(), frames[min(asked.at, len(frames) - 1)]
    time_s = frame.time_s or 0.0
    if asked.act == "suggest":
        visit.suggested = suggest_cuts(workspace, dataset.name, frame.recording, time_s)
        if not visit.suggested:
            raise InputError("The work in this recording does not repeat, so no cut is suggested.")
        return
    if asked.act in ("cut", "accept"):
        times = visit.suggested if asked.act == "accept" else _toggled(cuts, frames, asked.at)
        cut_recording(workspace, dataset.name, frame.recording, times)
        visit.suggested = ()
        return
    cycle = next((cycle for cycle in held.cycles(dataset) if frame in cycle.frames), None)
    if cycle is None:
        raise InputError("This frame lies outside any cycle.")
    at_s = round(time_s - cycle.start_s, 3)
    if asked.act == "mark":
        mark_cycle(
            workspace, dataset.name, cycle.name, asked.text, None if asked.text == OK else at_s
        )
        return
    steps = named_steps(workspace, dataset).get(cycle.name)
    here = _frame_at(cycle, at_s)
    starts = {t: name for t, name in (steps.starts if steps else ()) if _frame_at(cycle, t) != here}
    starts |= {at_s: asked.text} if asked.text.strip() else {}
    name_steps(workspace, dataset.name, cycle.name, starts)


def _toggled(cuts: Sequence[float], frames: Sequence[Item], at: int) -> list[float]:
    """With a cut added at the frame `at`, or the one there removed."""
    times, last = [frame.time_s or 0.0 for frame in frames], len(frames) - 1
    here = end_of(frames) if at >= last else times[at]
    if not cuts:
        return [times[0], here, end_of(frames)]
    kept = [cut for cut in cuts if min(bisect_left(times, cut), last) != at]
    return [*kept, here] if len(kept) == len(cuts) else kept * (len(kept) > 1)
