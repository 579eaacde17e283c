"""Every site and channel on one screen."""

import streamlit as st

from cellwarden.evaluation.splits import grouped
from cellwarden_app.auditing.cached import overview
from cellwarden_app.auditing.overview import line_card
from cellwarden_app.in_hand import need_dataset
from cellwarden_app.widgets.cards import cards
from cellwarden_app.widgets.words import answer, plain

need_dataset("Overview")
found = overview()
answer(found.summary)
for at, (site, lines) in enumerate(grouped(found.lines, lambda line: line.dataset.site).items()):
    st.subheader(f"Site: {plain(site)}", anchor=False)
    with cards(f"site-{at}", large=True):
        for line in lines:
            line_card(line)
st.caption("A run is in use once a monitor has started with it.")
