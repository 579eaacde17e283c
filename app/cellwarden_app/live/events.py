"""The day's events, each stop with its frames and its two buttons."""

import html
from datetime import date

import plotly.graph_objects as go
import streamlit as st

from cellwarden.evaluation.style import BLUE, GREY, blank, mark, mark_threshold
from cellwarden.monitor.clips import HEAT, Clip, frame_file, list_clips, prune
from cellwarden.monitor.record import MARKS, Event, Mark, events_of
from cellwarden.monitor.reviewing import can_be_marked, mark_stop, own_clip
from cellwarden.prose import counted
from cellwarden.workspace.records import Kept
from cellwarden_app import served
from cellwarden_app.live.routes import stop_picture_url
from cellwarden_app.navigation import link
from cellwarden_app.widgets.actions import button
from cellwarden_app.widgets.charts import PLOTLY, show_rows
from cellwarden_app.widgets.words import plain

_PER_PAGE, _STRIP = 6, 7
_ICONS = {"stop": "front_hand", "fault": "warning", "shadow stop": "visibility"}


@served.until_changed
def _day(day: date) -> tuple[list[Event], dict[str, Kept[Mark]]]:
    workspace = served.workspace()
    prune(workspace.folder)
    with workspace.read():
        return events_of(workspace, day)[::-1], MARKS.kept(workspace)


def show_events() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading = st.container(width="stretch")
        day = st.date_input("Day", max_value="today", label_visibility="collapsed", width=140)
    events, marks = _day(day)
    stops = [event for event in events if can_be_marked(event)]
    kinds = [event.kind for event in events]
    counts = ", ".join(counted(kinds.count(kind), kind) for kind in ("stop", "fault", "reset"))
    heading.subheader(f"{'Today' if day == date.today() else day}: {counts}", anchor=False)
    shown = st.session_state.setdefault("stops shown", _PER_PAGE)
    for stop in stops[:shown]:
        _stop(stop, marks.get(stop.id))
    if len(stops) > shown and st.button(
        f"Earlier stops ({len(stops) - shown:,})", key="touch more"
    ):
        st.session_state["stops shown"] += 3 * _PER_PAGE
        st.rerun()
    if events:
        with st.expander("Everything that was recorded"):
            rows = [
                {
                    "Time": _clock(e),
                    "Monitor": e.monitor,
                    "Event": e.kind,
                    "Reason": e.reason,
                    "By": e.by,
                }
                for e in events
            ]
            show_rows(rows)


def _clock(event: Event) -> str:
    return f"{event.time.astimezone():%H:%M:%S}"


def _picture(event: Event, clip: Clip, file: str, size: str, style: str = "") -> str:
    url = html.escape(stop_picture_url(event.id, clip.source, file, size))
    return (
        f'<img src="{url}" alt="A frame of the stop" style="width:100%;border-radius:6px;{style}">'
    )


def _stop(stop: Event, kept: Kept[Mark] | None) -> None:
    clip, opened = own_clip(served.workspace(), stop), st.query_params.get("stop") == stop.id
    with st.container(border=True, key=f"touch {stop.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            if clip and not clip.rows:
                st.html(_picture(stop, clip, HEAT, "small", "display:block"), width=130)
            with st.container(gap=None, key=f"about {stop.id}"):
                title = f"{_clock(stop)} {stop.kind.capitalize()}"
                st.markdown(
                    f":material/{_ICONS[stop.kind]}: **{plain(title)}** {plain(stop.reason)}"
                )
                _about(stop, kept)
            for true, word in ((True, "True stop"), (False, "False stop")):
                chosen = kept is not None and kept.value.true is true
                if button(
                    word,
                    "mark stop",
                    key=f"{word} {stop.id}",
                    type="primary" if chosen else "secondary",
                    icon=":material/check:" if chosen else None,
                    help="The line had to stop." if true else "Nothing was wrong.",
                ):
                    mark_stop(served.workspace(), stop.id, true=true)
                    st.rerun()
            # As a callback, since the monitor's own reruns would cut a later step short.
            st.button(
                "Close" if opened else "Frames",
                key=f"open {stop.id}",
                on_click=st.query_params.update,
                kwargs={"stop": "" if opened else stop.id},
            )
        if opened:
            _frames(stop)


def _about(stop: Event, kept: Kept[Mark] | None) -> None:
    marked = f" Marked {str(kept.value.true).lower()} by {kept.author}." if kept else ""
    st.caption(plain(f"{', '.join(stop.runs)} on {stop.monitor}.{marked}"))
    if kept and (marked_as := kept.value).dataset:
        at = {"frame": marked_as.item} if marked_as.item else {}
        waiting = plain(f"Waiting to be labelled in {marked_as.dataset}")
        link("label", waiting, waiting, dataset=marked_as.dataset, **at)


def _frames(stop: Event) -> None:
    clips = list_clips(served.workspace().folder, stop.id)
    if not clips:
        st.caption("Its frames are still being saved, have expired, or were not kept.")
    for clip in clips:
        left, right = (None, st.container()) if clip.rows else st.columns(2)
        right.plotly_chart(_scores(clip), key=f"scores {stop.id} {clip.source}", config=PLOTLY)
        if left:
            left.html(_picture(stop, clip, HEAT, "large"))
            st.html(_strip(stop, clip))
        st.caption(f"Kept until {clip.expires.astimezone():%Y-%m-%d}.")
    for run, sha256 in stop.runs.items():
        st.caption(plain(f"Run {run}, SHA-256 {sha256}"))


def _strip(stop: Event, clip: Clip) -> str:
    last, side = len(clip.frames) - 1, _STRIP // 2
    places = {round(clip.stop * step / side) for step in range(side + 1)}
    places |= {round(clip.stop + (last - clip.stop) * step / side) for step in range(side + 1)}
    tiles = []
    for at in sorted(places):
        seconds = clip.frames[at].time_s - clip.frames[clip.stop].time_s
        caption = "<b>Stop</b>" if at == clip.stop else f"{seconds:+.1f} s"
        tiles.append(
            f'<div style="flex:1">{_picture(stop, clip, frame_file(at), "small")}{caption}</div>'
        )
    return f'<div style="display:flex;gap:8px">{"".join(tiles)}</div>'


def _scores(clip: Clip) -> go.Figure:
    figure = blank("Seconds from the stop", "Score", height=280)
    times = [frame.time_s - clip.frames[clip.stop].time_s for frame in clip.frames]
    # A score that stands for doubt would flatten all others.
    scores = [min(frame.score, 20 * abs(clip.threshold) + 1) for frame in clip.frames]
    figure.add_scatter(
        x=times, y=scores, mode="lines" if clip.rows else "lines+markers", line={"color": BLUE}
    )
    mark_threshold(figure, clip.threshold, "y")
    mark(figure, 0, "x", line={"color": GREY, "width": 1})
    return figure
