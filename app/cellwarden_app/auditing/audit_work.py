"""What an auditor does: judge a blind sample, raise findings, and sign off."""

from typing import get_args

import streamlit as st

from cellwarden.evidence import findings, samples
from cellwarden.evidence.assurance import Assurance
from cellwarden.evidence.samples import LARGEST, QUESTIONS, Answer, Drawn
from cellwarden.evidence.signoffs import sign_off
from cellwarden.media.images import shrink, to_jpeg
from cellwarden.media.overlays import with_mask
from cellwarden.workspace.records import Kept
from cellwarden_app import served
from cellwarden_app.routes import FULL
from cellwarden_app.widgets.charts import show_rows
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.words import plain, status_badge


def sample_view(found: Assurance) -> None:
    dataset, user = found.dataset, served.workspace().user
    if dataset.channel not in QUESTIONS:
        st.caption(f"One frame settles a label only in {' and '.join(QUESTIONS)} datasets.")
        return
    if own := next((d for d in found.samples if d.waiting and d.sample.auditor == user), None):
        _judge(found, own)
        return
    st.caption("Judge random test frames without their labels or verdicts, and see if you agree.")
    if served.may("draw sample"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            size = st.number_input("Frames", 1, LARGEST, 30, width=140)
            if st.button("Draw a sample", type="primary", icon=":material/casino:"):
                samples.draw_sample(served.workspace(), dataset.name, size)
                st.rerun()
    items = served.items(dataset)
    for drawn in reversed(found.samples):
        st.markdown(f"**Sample {drawn.number}.** {plain(drawn.summary)}")
        if differing := [items[item] for item in drawn.differing if item in items]:
            gallery(dataset, differing, f"sample {drawn.number}", per_page=10)


def _judge(found: Assurance, drawn: Drawn) -> None:
    item = served.items(found.dataset)[drawn.waiting[0]]
    with st.container(horizontal=True, vertical_alignment="center"):
        place = f"{len(drawn.answers) + 1} of {len(drawn.answers) + len(drawn.waiting)}"
        st.markdown(f"**{QUESTIONS[found.dataset.channel]}** Frame {place}", width="content")
        for answer, shortcut in zip(get_args(Answer), "YNU", strict=True):
            # The key is the frame's, so that a double click cannot answer for the next one.
            if st.button(answer.capitalize(), key=f"{answer} {item.id}", shortcut=shortcut):
                samples.judge_sample(served.workspace(), drawn.number, item.id, answer)
                st.rerun()
    picture = shrink(served.workspace().media.picture(item.sha256), FULL)
    st.image(to_jpeg(with_mask(picture, served.mask(found.dataset)), 95), width=900)


def sign_off_view(found: Assurance) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Findings", anchor=False)
        for kept in found.findings:
            _finding(kept)
        if not found.findings:
            st.caption("None has been raised on this run.")
        if served.may("raise finding"):
            with st.form("finding", clear_on_submit=True, border=False):
                text = st.text_area("A new finding")
                if st.form_submit_button("Raise it"):
                    findings.raise_finding(served.workspace(), found.run.name, text)
                    st.rerun()
    with right:
        _signature(found)


def _finding(kept: Kept[findings.Finding]) -> None:
    finding, number = kept.value, int(kept.key)
    with st.container(border=True):
        state = f"closed by {finding.closed_by}" if finding.closed_by else "open"
        st.markdown(f"**Finding {number}**, {plain(f'raised by {finding.raised_by}; {state}')}")
        st.text(finding.text)
        if finding.answer:
            st.text(f"{finding.answered_by} answers: {finding.answer}")
        if finding.closed_by or not served.may("answer finding"):
            return
        with st.form(f"answer {number}", clear_on_submit=True, border=False):
            text = st.text_input("Answer")
            with st.container(horizontal=True):
                if st.form_submit_button("Save the answer"):
                    findings.answer_finding(served.workspace(), number, text)
                    st.rerun()
                if served.may("close finding") and st.form_submit_button("Close it"):
                    findings.close_finding(served.workspace(), number)
                    st.rerun()


def _signature(found: Assurance) -> None:
    st.subheader("Sign-off", anchor=False)
    standing = found.sign_off
    st.markdown(f"{status_badge(standing.state)} {plain(standing)}")
    if standing.kept and standing.kept.value.statement.comment:
        st.text(standing.kept.value.statement.comment)
    show_rows(
        [
            {
                "It covers": name,
                "SHA-256": sha256[:16],
                "Since": "changed" * (name in standing.changed),
            }
            for name, sha256 in found.covers.items()
        ],
    )
    if standing.holds:
        return
    if not served.may("sign off"):
        st.caption("An auditor who did not train the run can sign it off.")
        return
    # What the last drawing showed is what the auditor read.
    seen = st.session_state.get(f"covers {found.run.id}")
    st.session_state[f"covers {found.run.id}"] = found.covers
    with st.form("sign off", border=False):
        if found.judgements and found.status != "met":
            st.warning(f"The criteria read: {found.status}. Say below why you sign all the same.")
        comment = st.text_area("Comment")
        if st.form_submit_button("Sign off", type="primary", icon=":material/draw:"):
            sign_off(served.workspace(), found.run.name, comment, seen=seen)
            st.rerun()
