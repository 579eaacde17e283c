"""One estimate, its grounds, and the person's decision on it."""

import html

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.evaluation.style import BLUE, VERMILION
from cellwarden.hazards import figures
from cellwarden.hazards.cells import cells_of
from cellwarden.hazards.deciding import decide_estimate
from cellwarden.hazards.estimate import NO_HAZARD, Estimate
from cellwarden.hazards.grams import words_of
from cellwarden.hazards.hazard import ELEMENTS, Hazard
from cellwarden.hazards.paper.figures import activation_heatmap
from cellwarden.hazards.paper.model import PaperModel
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.hazards import listing
from cellwarden_app.channels.hazards.form import rating_inputs
from cellwarden_app.navigation import link
from cellwarden_app.widgets.charts import PLOTLY
from cellwarden_app.widgets.words import plain, refuse

# A word that moves the index this far is shaded fully. One scale, so a bland text looks calm.
_FULL_PUSH = 0.3


def show_estimate(run: Run, hazard: Hazard, estimate: Estimate) -> None:
    """`hazard` has a key if it is in the register."""
    left, right = st.columns([2, 3], gap="large")
    if estimate.reason != NO_HAZARD:
        left.plotly_chart(figures.probabilities(estimate), config=PLOTLY)
        chances = estimate.probabilities
        if estimate.risk_index > chances.index(max(chances)) + 1:
            left.caption("Above the likeliest index, since too low costs more than too high.")
        with right:
            st.html(_marked(estimate))
            st.caption("▲ raised the index, and ▼ lowered it.")
    with right if estimate.reason != NO_HAZARD else st.container():
        if estimate.missing is not None:
            st.markdown(
                " ".join(_badge(name, e in estimate.missing) for e, name in ELEMENTS.items())
            )
        st.caption(estimate.completeness)
    st.subheader("The closest past hazards", anchor=False)
    rows: list[dict[str, object]] = [
        {"ID": match.key, "Similarity": round(match.similarity, 2), "Index": match.risk_index}
        | {"S F O A": match.grades, "Machine": match.machine, "Description": match.text}
        for match in estimate.nearest
    ]
    listing.linked_rows(run.dataset, rows, f"nearest {run.id} {estimate.description}", 3)
    if isinstance(model := served.viewer(run.name).monitor.model, PaperModel):
        words, activations = model.activations(estimate.description)
        if words:
            st.subheader("Activations, word by word", anchor=False)
            st.plotly_chart(activation_heatmap(words, activations), config=PLOTLY)
    if served.may("decide estimate"):
        with st.container(border=True):
            _decision(run, hazard, estimate)


def _badge(name: str, missing: bool) -> str:
    colour, icon = ("orange", "close") if missing else ("gray", "check")
    return f":{colour}-badge[:material/{icon}: {name}]"


def _marked(estimate: Estimate) -> str:
    words = list(map(html.escape, words_of(estimate.description)))
    for driver in estimate.words:
        colour, sign = (VERMILION, "▲") if driver.weight > 0 else (BLUE, "▼")
        shade = round(20 + 110 * min(1, abs(driver.weight) / _FULL_PUSH))
        words[driver.position] = (
            f'<span title="{driver.weight:+.2f}" style="background:{colour}{shade:02x};'
            f'border-radius:4px;padding:0 3px">{words[driver.position]}<small>{sign}</small></span>'
        )
    return f'<p style="line-height:1.9;font-size:1.05rem">{" ".join(words)}</p>'


def _decision(run: Run, hazard: Hazard, estimate: Estimate) -> None:
    key = f"decision {run.id} {hazard.key} {hazard.machine} {estimate.description}"
    if entered := st.session_state.get(key):
        st.success(plain(f"Entered as {entered.key}, with risk index {entered.risk_index}."))
        link("register", "Open it in the register", dataset=run.dataset.name, hazard=entered.key)
        return
    st.markdown("**Your decision.** Nothing enters the register without it.")
    if hazard.risk_index:
        st.caption(plain(f"It replaces the rating of {hazard.key}, which is {hazard.risk_index}."))
    accept = f"Accept index {estimate.risk_index}"
    first = int(estimate.needs_assessor)
    choice = st.radio(
        "Decision",
        [accept, "Override"],
        first,
        key=f"{key} choice",
        horizontal=True,
        label_visibility="collapsed",
    )
    override = None
    if choice != accept:
        with st.container(horizontal=True):
            override = rating_inputs({}, key)
    fields = {} if hazard.key else {f: c for f, c in cells_of(hazard).items() if c}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not hazard.key:
            machine = st.text_input("Machine", hazard.machine, key=f"{key} machine", width=240)
            fields["machine"] = machine
        reason = st.text_input("Reason", key=f"{key} reason")
        if not st.button("Enter into the register", type="primary"):
            return
    try:
        st.session_state[key] = decide_estimate(
            served.workspace(),
            run.name,
            estimate,
            reason,
            override=override,
            fields=fields,
            key=hazard.key or None,
        )
    except InputError as error:
        refuse(error)
        return
    st.rerun()
