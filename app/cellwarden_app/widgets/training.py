"""The training form, and what a finished run learned."""

from itertools import count

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import AlarmSettings
from cellwarden.evaluation.tables import per_hour
from cellwarden.prose import counted, duration
from cellwarden.registry import get_channel, get_model
from cellwarden.training import read_settings
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run, free_run_name
from cellwarden_app import served
from cellwarden_app.in_hand import await_
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.jobs import launch, show_curves, step
from cellwarden_app.widgets.settings_form import settings_inputs
from cellwarden_app.widgets.words import plain

# What an engineer decides for each cell; the rest sits behind "More settings".
_FIRST = ("smallest_object", "encoder", "encoders", "minutes")


def training_form(dataset: Dataset) -> None:
    with st.container(border=True):
        left, right = st.columns(2)
        model = left.selectbox("Model", list(get_channel(dataset.channel).models))
        names = (f"{dataset.name[:70]}-{number}" for number in count(1))
        name = right.text_input("Run name", next(n for n in names if n not in served.runs()))
        model_class = get_model(dataset.channel, model)
        own = model_class.Settings
        st.caption(plain((model_class.__doc__ or "").partition("\n")[0]))
        settings = settings_inputs(own, model, _FIRST)
        with st.expander("More settings"):
            settings |= settings_inputs(own, model, own.model_fields.keys() - set(_FIRST), 4)
            settings |= settings_inputs(AlarmSettings, "alarm", AlarmSettings.model_fields, 4)
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = st.button("Train", type="primary", icon=":material/play_arrow:")
            then_evaluate = st.checkbox("Evaluate on the test split afterwards", True)
        if not pressed:
            return
        try:
            read_settings(own, settings)
            name = free_run_name(served.workspace(), name)
        except InputError as error:
            st.error(plain(error), icon=":material/error:")
            return
    training = step("train", dataset=dataset.name, name=name, model=model, settings=settings)
    await_("run", name)
    launch(f"Train {name}", training, *[step("evaluate", run=name)] * then_evaluate)


def run_warnings(run: Run) -> None:
    if run.warning:
        st.error(plain(run.warning), icon=":material/visibility_off:")
    if served.is_out_of_date(run.name):
        st.warning(
            "This run is out of date: the frames, labels, splits or mask that it learned from have "
            "changed since. Train again to use them.",
            icon=":material/history:",
        )


def run_details(run: Run) -> None:
    record, rule = run.record, run.record.rule
    run_warnings(run)
    with st.container(horizontal=True):
        st.metric(
            "Threshold", f"{rule.threshold:.4g}", border=True, help="Set from held-out Ok frames."
        )
        st.metric(
            "Stops the line at",
            f"{rule.k} of {rule.n} frames",
            border=True,
            help=f"Counted at {rule.fps:g} frames a second; at another rate, the same time.",
        )
        st.metric("The rule's delay", duration(rule.delay_s), border=True)
        budget = record.settings.get("minutes")
        st.metric(
            f"Trained in (budget {duration(budget * 60)})" if budget else "Trained in",
            duration(record.seconds),
            border=True,
        )
    st.caption(
        f"From {counted(rule.held_out_frames, 'held-out Ok frame')}, the rule expects "
        f"{per_hour(rule.false_stops_per_hour)} false stops an hour; you asked for "
        f"{record.alarm.false_stops_per_hour:g}. That is an estimate: showing the rate takes "
        f"{duration(rule.needed_s or 0)} of normal work with no stop."
    )
    if record.suspects:
        st.subheader(f"Left out: {counted(len(record.suspects), 'suspect frame')}", anchor=False)
        st.caption(
            "These are labelled Ok but do not look it, so they were not learned as safe. If they "
            "do show normal work, record more of that work and train again."
        )
        items = served.items(run.dataset)
        gallery(
            run.dataset, [items[i] for i in record.suspects], "suspects", run=run.name, per_page=10
        )
    show_curves(record.curves, f"run {run.id}")
    with st.expander("What went into this run"):
        about = {"model": record.model, "trained by": run.author, "trained at": run.time}
        about["dataset version"] = str(record.dataset_version)
        everything = about | record.facts | record.settings | record.packages | record.files
        st.dataframe(
            [{"Name": name, "Value": str(value)} for name, value in everything.items()],
            hide_index=True,
        )
