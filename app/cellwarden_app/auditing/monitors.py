"""One run in the safety case: its criteria, its limits, and its record on the line."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from pydantic import BaseModel, ValidationError

from cellwarden.errors import refusal
from cellwarden.evidence.assurance import Assurance
from cellwarden.evidence.cited import cite
from cellwarden.evidence.criteria import set_criteria
from cellwarden.evidence.distance import Machine, set_machine
from cellwarden.evidence.figures import sweep_figure
from cellwarden.evidence.live import live_rows, live_summary
from cellwarden.evidence.sweep import CHANGES, Sweep, as_swept
from cellwarden.prose import counted
from cellwarden.registry import get_channel
from cellwarden_app import served
from cellwarden_app.navigation import go_to, link
from cellwarden_app.widgets.cards import cards
from cellwarden_app.widgets.charts import chart, show_picture, show_rows, table
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.settings_form import settings_inputs
from cellwarden_app.widgets.words import place_of, plain, status_badge

_CITED, _PICTURES = 200, 4


def criteria_view(found: Assurance) -> None:
    run = found.run
    grid = cards("criteria", large=True)
    for judgement in found.judgements:
        with grid.container(border=True, height="stretch", gap="xsmall"):
            st.markdown(f"**{judgement.criterion}**, at most {judgement.limit}")
            st.markdown(status_badge(judgement.status))
            st.markdown(f"Measured: {plain(judgement.measured)}")
            st.caption(plain(judgement.needs))
    with st.container(horizontal=True, vertical_alignment="center"):
        if get_channel(found.dataset.channel).live:
            st.caption(plain(found.criteria_origin), width="content")
            _form(found, "set criteria", "Set the limits", found.criteria, set_criteria)
        link("evaluate", "The whole evaluation" if found.report else "Evaluate it", run=run.name)
        with st.popover("The run", icon=":material/fingerprint:"):
            st.text(
                f"{run.record.model}, trained by {run.author} at {run.time}.\n{run.record.said}"
            )
            st.code(run.sha256, None)
            st.json(run.record.model_dump(exclude={"curves", "suspects"}), expanded=1)
    if not found.report:
        return
    st.subheader("How far the test can be believed", anchor=False)
    st.markdown(
        "  \n".join(
            f"{status_badge('sound' if sound else 'concern')} **{topic}.** {plain(said)}"
            for topic, sound, said in found.concerns
        )
    )
    if found.judgements:
        _behind(found)


def _behind(found: Assurance) -> None:
    st.subheader("Behind the figures, worst first", anchor=False)
    kinds = ["Events: misses and response time", "Normal work: false stops"]
    kind = st.segmented_control(
        "Behind", kinds, default=kinds[0], required=True, label_visibility="collapsed"
    )
    cited = cite(served.workspace(), found, normal=kind == kinds[1], most=_CITED)
    if not cited:
        st.caption("The test holds none.")
        return
    st.caption("Single verdicts. An event still counts as caught if others in it stop the line.")
    channel, key = get_channel(found.dataset.channel), f"cited {found.run.id} {kind}"
    if not channel.tables:
        drawn = found.run.name if channel.unit == "frame" else None
        scores = {own.item.id: own.score for own in cited}
        frames = [own.item for own in cited[:_PICTURES]]
        gallery(found.dataset, frames, f"{key} pictures", run=drawn, scores=scores)
    if (row := table([own.row() for own in cited], key)) is not None:
        go_to("inspect", run=found.run.name, frame=cited[row].item.id)


def robustness_view(found: Assurance) -> None:
    if not get_channel(found.dataset.channel).live:
        st.caption("This run rates hazards and stops no machine. Choose one that watches the line.")
        return
    st.subheader("Minimum distance", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(found.distance_said), width="stretch")
        _form(found, "set machine", "Describe the machine", found.machine or Machine(), set_machine)

    st.subheader("Where it fails", anchor=False)
    if get_channel(found.dataset.channel).tables:
        st.caption("The sweep changes pictures, and this run reads tables.")
        return
    busy = show_jobs("sweep", quiet=True)
    if found.sweep:
        st.caption(f"{found.sweep.summary} Live, a dark, blurred or moved camera is also a fault.")
        for number in chart(sweep_figure(found.sweep), f"sweep {found.run.id}")[:1]:
            _swept_frames(found, found.sweep, number)
        show_rows(found.sweep.rows())
    else:
        st.caption("A sweep changes the light, blur, noise, shift and object size of test frames.")
    label = "Sweep again" if found.sweep else "Run the sweep"
    if not busy:
        work = step("sweep", run=found.run.name)
        job_button(label, f"Sweep {found.run.name}", work, type="secondary")


def _swept_frames(found: Assurance, sweep: Sweep, number: int) -> None:
    places = [(change, at) for change, own in sweep.changes.items() for at in range(len(own))]
    change, at = places[number]
    level, items = sweep.changes[change][at], served.items(found.dataset)
    if change not in CHANGES:
        st.caption("Pasted objects are not kept. Compare shows such misses.")
        return
    wrong = [items[item] for item in level.wrong if item in items]
    st.caption(f"{change}, {level.name}: {counted(len(wrong), 'wrong verdict')} to show.")
    for column, item in zip(st.columns(_PICTURES), wrong, strict=False):
        with column:
            show_picture(as_swept(served.workspace().media.picture(item.sha256), change, at))
            link("inspect", plain(place_of(item)), run=found.run.name, frame=item.id)


def live_view(found: Assurance) -> None:
    st.markdown(plain(live_summary(found.live)))
    if rows := live_rows(found.live, 5000):
        show_rows(rows)
    link("live", "The line now, and the frames of its stops")


def _form(
    found: Assurance, action: str, title: str, now: BaseModel, keep: Callable[..., Any]
) -> None:
    if not served.may(action):
        return
    kind, key = type(now), f"{action} {found.dataset.id}"
    with st.popover(title, icon=":material/tune:"), st.form(key, border=False, width=380):
        values = settings_inputs(kind, key, kind.model_fields, 1, dict(now))
        if st.form_submit_button("Save", type="primary"):
            try:
                keep(served.workspace(), found.dataset.name, kind.model_validate(values))
            except ValidationError as error:
                raise refusal(error) from None
            st.rerun()
