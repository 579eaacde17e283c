"""One dataset and its run, on the manager's overview."""

import streamlit as st

from cellwarden.evidence.overview import Line
from cellwarden.prose import counted, percent
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.glossary import meaning
from cellwarden_app.widgets.words import badges, plain, status_badge


def line_card(line: Line) -> None:
    dataset, run, figure = line.dataset, line.run, line.figure
    with st.container(border=True, height="stretch", gap="xsmall"):
        st.markdown(badges(dataset))
        if run:
            used = "in use" if line.in_use else "not in use"
            link(
                "case",
                f"{plain(run.name)}, {used}",
                run=run.name,
                site=dataset.site,
                view="Criteria",
            )
        else:
            link("train", "No run yet", "No run yet", dataset=dataset.name)
        if run and (report := served.reports().get(run.id)):
            link("evaluate", plain(report.summary), run=run.name)
        if figure:
            change = line.trend[-1] - line.trend[-2] if len(line.trend) > 1 else None
            st.metric(
                f"{plain(figure.title)} on the test",
                figure.show(figure.value),
                None if change is None else f"{change:+.3f} since the run before",
                "inverse" if figure.lower_is_better else "normal",
                chart_data=None if change is None else line.trend,
                help=meaning(figure.title),
            )
        said = [f"False stops: {line.false_stops}"] * bool(line.false_stops)
        said += [f"Labelled: {percent(line.labelled)}", counted(line.open_findings, "open finding")]
        st.caption(" · ".join(said))
        if run:
            st.markdown(status_badge(line.sign_off))
        if len(served.runs_of(dataset)) > 1:
            link("compare", "Which run is best, and its cost", dataset=dataset.name)
