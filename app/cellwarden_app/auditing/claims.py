"""A site's hazards, each leading to the monitors that reduce it."""

import streamlit as st

from cellwarden.evidence.case import Claim, SafetyCase, link_hazard
from cellwarden.registry import get_channel
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.navigation import link
from cellwarden_app.widgets.charts import show_rows
from cellwarden_app.widgets.words import plain, status_badge

_MOST_SHOWN = 40


def hazards_view(case: SafetyCase, runs: list[Run]) -> None:
    if not case.claims:
        link(
            "datasets",
            "Import a risk register, into the hazards channel",
            view="Import",
            channel="hazards",
        )
        if runs:
            link("case", "Or go straight to a monitor's criteria", site=case.site, view="Criteria")
        return
    guarded = [claim for claim in case.claims if claim.runs]
    for claim in guarded[:_MOST_SHOWN]:
        _card(claim, case.site)
    if rest := case.claims[min(len(guarded), _MOST_SHOWN) :]:
        with st.expander(f"The other {len(rest):,}, by risk", expanded=not guarded):
            st.caption("A hazard with no monitor rests on the measures in the register alone.")
            rows = [claim.row() | {"Measures": claim.hazard.measures} for claim in rest]
            show_rows(rows, column_config={"Hazard": {"width": "large"}})
    monitors = [run.name for run in runs if get_channel(run.dataset.channel).live]
    if served.may("link hazard") and monitors:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            at = st.selectbox(
                "Link the hazard",
                range(len(case.claims)),
                None,
                format_func=lambda at: case.claims[at].row()["Hazard"][:160],
                placeholder="Type to search",
            )
            if at is not None:
                claim = case.claims[at]
                linked = [own.run.name for own in claim.runs]
                chosen = st.multiselect("To the monitors", monitors, linked, key=f"linked {at}")
                if st.button("Save", type="primary"):
                    link_hazard(served.workspace(), claim.register, claim.hazard.key, chosen)
                    st.rerun()


def _card(claim: Claim, site: str) -> None:
    hazard = claim.hazard
    with st.container(border=True):
        left, right = st.columns([3, 2], gap="medium")
        left.markdown(f"**{plain(hazard.key)}** · {plain(hazard.text)}")
        facts = {
            "Machine": hazard.machine,
            "Risk index": hazard.risk_index,
            "Required performance level": hazard.required_level,
            "Measures": hazard.measures,
        }
        left.caption(" · ".join(f"{name}: {plain(said)}" for name, said in facts.items() if said))
        with right:
            for own in claim.runs:
                said = f"**{plain(own.run.name)}** {status_badge(own.status)}"
                said += f" {status_badge(own.sign_off.state)}"
                link("case", said, site=site, run=own.run.name, view="Criteria")
