"""The studio on a page, and the form that sets it up."""

import streamlit as st

from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.label_setups import MAX_TYPES, get_setup
from cellwarden_annotations.classes import by_boxes, list_classes, set_up
from cellwarden_app import served
from cellwarden_app.widgets.assets import component

# The page must not scroll under the wheel.
_TIGHT = '<style>[data-testid="stMainBlockContainer"] { padding-bottom: 0 !important; }</style>'


def studio(dataset: Dataset, *, reviewing: bool = False) -> None:
    """`?frame=ID` opens it at that frame. It keeps its own state, and a rerun leaves it be."""
    frame = st.query_params.get("frame", "")
    st.html(_TIGHT)
    component("studio")(
        data={
            "dataset": dataset.name,
            "synthetic": dataset.synthetic,
            "user": served.workspace().user,
            "signedIn": served.needs_sign_in(),
            "reviewing": reviewing,
            "frame": int(frame) if frame.isdecimal() and len(frame) < 16 else None,
        },
        key="studio",
    )


def setup_menu(dataset: Dataset) -> None:
    if not served.may("set up labelling"):
        return
    workspace = served.workspace()
    setup, classes = get_setup(workspace, dataset), list_classes(workspace, dataset)
    known = list((classes.boxes if by_boxes(dataset) else classes.labels)[2:])
    with (
        st.popover("Set up", icon=":material/tune:"),
        st.form(f"set up {dataset.id}", border=False),
    ):
        types = st.multiselect(
            "Object types, in the order of their keys",
            known,
            known[:MAX_TYPES],
            accept_new_options=True,
            placeholder="Type a name and press Enter",
            help="A type that is in use keeps a key.",
            width=380,
        )
        overlap = st.slider(
            "Frames that two people label",
            0,
            100,
            round(setup.overlap * 100),
            format="%d%%",
            help="Neither sees the other's label. The Review page shows how far they agree.",
        )
        on_test = st.toggle(
            "Suggest labels for test frames too",
            setup.suggest_on_test,
            help="Test labels that follow a model make it look better than it is.",
        )
        if st.form_submit_button("Save", type="primary"):
            set_up(
                workspace, dataset.name, types=types, overlap=overlap / 100, suggest_on_test=on_test
            )
            st.toast("The setup is saved.")
