"""Every site and channel on one screen."""

import streamlit as st

from cellwarden_app.auditing.cached import overview
from cellwarden_app.in_hand import need_dataset
from cellwarden_app.navigation import go_to
from cellwarden_app.widgets.charts import table
from cellwarden_app.widgets.words import answer

need_dataset("Overview")
found = overview()
answer(found.summary)
row = table(
    [line.row() for line in found.lines],
    "overview",
    column_config={
        "Trend": st.column_config.LineChartColumn(
            width=70, y_min=0, y_max=1, help="The test figure over this model's runs, oldest first."
        ),
        "Labelled": st.column_config.ProgressColumn(format="percent", width=110),
        "Open findings": st.column_config.NumberColumn("Findings", help="Those that are open."),
    },
)
st.caption("Click a row to open its evidence. A run is in use once a monitor has started with it.")
if row is not None:
    line = found.lines[row]
    if line.run:
        go_to("case", run=line.run.name, site=line.dataset.site, view="Criteria")
    go_to("datasets", dataset=line.dataset.name)
