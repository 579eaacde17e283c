"""Why a site is believed to be guarded."""

import streamlit as st

from cellwarden.registry import get_channel
from cellwarden_app import served
from cellwarden_app.auditing import audit_work, cached, claims, monitors, packs
from cellwarden_app.in_hand import held, hold, need_dataset, pick, pick_run, views
from cellwarden_app.navigation import nothing_yet
from cellwarden_app.widgets.words import answer

row = need_dataset("Safety case")
sites = list(dict.fromkeys(dataset.site for dataset in served.datasets().values()))
with row:
    site = pick("site", "Site", sites, sites[0], 180) if len(sites) > 1 else sites[0]
runs = [run for run in served.runs().values() if run.dataset.site == site]
top = st.container()
about_a_run = {
    "Criteria": monitors.criteria_view,
    "Robustness and distance": monitors.robustness_view,
    "On the line": monitors.live_view,
    "Blind sample": audit_work.sample_view,
    "Findings and sign-off": audit_work.sign_off_view,
    "Pack": packs.pack_view,
}
view = views(["Hazards", *about_a_run])

if view == "Hazards":
    case = cached.safety_case(site)
    with top:
        answer(case.summary, next((run.dataset for run in runs if run.dataset.synthetic), None))
    claims.hazards_view(case, runs)
elif runs:
    # A register's own run guards nothing, so the page opens with it only when asked to.
    guarded = [run.dataset.name for run in runs if get_channel(run.dataset.channel).live]
    if guarded and "run" not in st.query_params and held("dataset") not in guarded:
        hold("dataset", guarded[0])
    with row:
        found = cached.assurance(pick_run(runs).name)
    with top:
        answer(f"{found.summary} {found.sign_off}", found.dataset)
    about_a_run[view](found)
else:
    with top:
        answer("No run is trained at this site yet.")
    nothing_yet()
