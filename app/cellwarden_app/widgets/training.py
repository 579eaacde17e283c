"""The training form, and what a finished run learned."""

from itertools import count

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import AlarmSettings
from cellwarden.prose import duration
from cellwarden.registry import get_channel, get_model
from cellwarden.training import read_settings
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.runs import Run, free_run_name
from cellwarden_app import served
from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import await_
from cellwarden_app.widgets.charts import show_rows
from cellwarden_app.widgets.jobs import launch, show_curves, step
from cellwarden_app.widgets.settings_form import settings_inputs
from cellwarden_app.widgets.words import plain, refuse


def training_form(dataset: Dataset) -> None:
    channel, first = get_channel(dataset.channel), views_of(dataset.channel).first_settings
    with st.container(border=True):
        left, right = st.columns(2)
        model = left.selectbox(
            "Model",
            list(channel.models),
            format_func=lambda name: name + " (default)" * (name == channel.default_model),
        )
        runs = served.runs()
        names = (f"{dataset.name[:70]}-{number}" for number in count(1))
        name = right.text_input("Run name", next(n for n in names if n not in runs))
        model_class = get_model(dataset.channel, model)
        own = model_class.Settings
        st.caption(plain((model_class.__doc__ or "").partition("\n")[0]))
        settings = settings_inputs(own, model, first)
        with st.expander("More settings"):
            settings |= settings_inputs(own, model, own.model_fields.keys() - set(first), 4)
            settings |= settings_inputs(AlarmSettings, "alarm", channel.alarm_settings, 4)
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = st.button("Train", type="primary", icon=":material/play_arrow:")
            then_evaluate = st.checkbox("Evaluate it afterwards", True)
        if not pressed:
            return
        try:
            read_settings(channel, own, settings)
            name = free_run_name(served.workspace(), name)
        except InputError as error:
            refuse(error)
            return
    training = step("train", dataset=dataset.name, name=name, model=model, settings=settings)
    await_("run", name)
    launch(f"Train {name}", training, *[step("evaluate", run=name)] * then_evaluate)


def run_warnings(run: Run) -> None:
    if run.warning:
        st.error(plain(run.warning), icon=":material/visibility_off:")
    if served.is_out_of_date(run.name):
        st.warning(
            "This run is out of date: the data or labels that it learned from, or their splits or "
            "mask, have changed since. Train again to use them.",
            icon=":material/history:",
        )


def run_details(run: Run) -> None:
    record = run.record
    run_warnings(run)
    st.markdown(plain(f"Trained in {duration(record.seconds)}. {record.said}"))
    views_of(run.dataset.channel).run_details(run)
    show_curves(record.curves, f"run {run.id}")
    with st.expander("What went into this run"):
        about = {"model": record.model, "trained by": run.author, "trained at": run.time}
        about["dataset version"] = str(record.dataset_version)
        everything = about | record.facts | record.settings | record.packages | record.files
        show_rows(
            [{"Name": name, "Value": str(value)} for name, value in everything.items()],
        )
