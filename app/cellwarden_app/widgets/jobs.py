"""Starting jobs from a page, and watching them."""

import time
from typing import Any

import streamlit as st

from cellwarden.evaluation.figures import learning_curve
from cellwarden.jobs.records import Job, Step, cancel_job, list_jobs, new_job
from cellwarden.jobs.running import start_job
from cellwarden.prose import duration
from cellwarden_app import served
from cellwarden_app.widgets.actions import button
from cellwarden_app.widgets.charts import PLOTLY
from cellwarden_app.widgets.progress_bar import stage_sentence
from cellwarden_app.widgets.words import plain

# A job's outcome stays on the pages this long after its start, or until a newer job replaces it.
_SHOWN_FOR_S = 12 * 3600


def step(kind: str, **arguments: Any) -> Step:
    return Step(kind=kind, arguments=arguments)


def launch(title: str, *steps: Step) -> None:
    start_job(served.workspace(), new_job(served.workspace(), title, list(steps)))
    st.rerun()


def job_button(label: str, title: str, work: Step, **looks: Any) -> None:
    """`title` is the job's. `looks` go to `st.button`."""
    if button(label, work.kind, **{"type": "primary"} | looks):
        launch(title, work)


def show_jobs(*kinds: str, quiet: bool = False) -> bool:
    """The running jobs that have a step of these kinds (or any), else how the last one ended.

    `quiet` says nothing of a success. Returns whether any is running.
    """

    def listed() -> list[Job]:
        jobs = list_jobs(served.workspace())
        return [job for job in jobs if not kinds or any(s.kind in kinds for s in job.steps)]

    def sign(jobs: list[Job]) -> object:
        running = [job for job in jobs if job.state == "running"]
        return [job.id for job in running], len(served.datasets()), len(served.runs())

    jobs = listed()
    before = sign(jobs)

    @st.fragment(run_every=0.7)
    def watch() -> None:
        now = listed()
        if sign(now) != before:
            st.rerun()
        for job in now:
            if job.state == "running":
                _running(job)

    if any(job.state == "running" for job in jobs):
        watch()
        return True
    last = next((job for job in jobs if not kinds or _is_in_hand(job)), None)
    recent = last and time.time() - last.started < _SHOWN_FOR_S
    if last and recent and not (quiet and last.state == "done"):
        _ended(last)
    return False


def _is_in_hand(job: Job) -> bool:
    """How a job on other data ended is no news on this page."""
    given = job.steps[0].arguments
    run = served.runs().get(given.get("run") or "")
    about = run.dataset.name if run else given.get("dataset")
    return about is None or st.query_params.get("dataset", about) == about


def _running(job: Job) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            elapsed = duration(max(1, time.time() - job.started))
            st.markdown(f"**{plain(job.title)}** · running for {elapsed}", width="stretch")
            own = job.user == served.workspace().user or served.may("cancel another's job")
            if own and st.button("Cancel", key=f"cancel {job.id}", icon=":material/stop:"):
                cancel_job(served.workspace(), job)
        said = stage_sentence(job.stage, job.done, job.total, job.seconds_left)
        st.progress(min(1.0, job.done / job.total) if job.total else 0.0, plain(said))
        show_curves(dict(list(job.curves.items())[-2:]), job.id)


def show_curves(curves: dict[str, list[tuple[float, float]]], key: str) -> None:
    if curves:
        columns = st.columns(2)
        for at, (name, values) in enumerate(curves.items()):
            figure = learning_curve(name, values)
            columns[at % 2].plotly_chart(figure, key=f"curve {key} {name}", config=PLOTLY)


def _ended(job: Job) -> None:
    said = plain(" ".join(job.messages))
    if job.state == "done":
        if time.time() - job.started < 600:
            st.caption(f":material/check_circle: {said}")
        return
    dismissed = st.session_state.setdefault("dismissed jobs", set())
    if job.id in dismissed:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == "failed":
            st.error(f"**{plain(job.title)} failed.** {said}", icon=":material/error:")
        else:
            st.warning(f"**{plain(job.title)} was cancelled.** {said}", icon=":material/cancel:")
        st.button("Dismiss", on_click=dismissed.add, args=[job.id], type="tertiary")
