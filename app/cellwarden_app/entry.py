"""What every page passes through."""

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.workspace.folder import Workspace
from cellwarden_app import served
from cellwarden_app.navigation import current_page, go_to, landing, link, may_open
from cellwarden_app.widgets.actions import confirm
from cellwarden_app.widgets.assets import asset
from cellwarden_app.widgets.glossary import show_glossary
from cellwarden_app.widgets.words import answer, plain, refuse

_SIGN_OUT = (
    '<form method="post" action="/sign-out"><button class="sign-out">Sign out</button></form>'
)
_SIDEBAR_WIDTH = 200


def main() -> None:
    # Set first: Streamlit would otherwise fetch the page's own icon from the internet for the tab.
    icon = asset("icon.svg")
    st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=_SIDEBAR_WIDTH)
    page = current_page()
    st.set_page_config(f"{page.title} · Cellwarden")
    st.logo(asset("logo.svg"), size="large", icon_image=icon)
    st.html(f"<style>{asset('page.css')}</style>")
    workspace = served.workspace()
    with st.sidebar:
        if st.button("Glossary", type="tertiary", icon=":material/dictionary:"):
            show_glossary()
        st.caption(plain(f"{workspace.user} in {workspace.folder.name}"))
        if workspace.roles is not None:
            st.html(_SIGN_OUT)
        st.caption("A supplementary monitor, not a certified safety function.")
    confirm()
    name, arrived = page.url_path or "home", st.session_state.get("arrived")
    st.session_state["arrived"] = True
    if name == "home" != landing() and not (arrived and may_open(name)):
        go_to(landing())
    try:
        if not may_open(name):
            _turn_away(page.title, workspace)
        page.run()
    except (InputError, OSError, MemoryError) as error:
        refuse(error)


def _turn_away(title: str, workspace: Workspace) -> None:
    st.title(title, anchor=False)
    if workspace.roles:
        answer(f"Your roles ({', '.join(sorted(workspace.roles))}) do not cover this page.")
        link(landing(), "Go to your own work")
    else:
        answer("You are signed out. Reload the page to sign in.")
    st.stop()
