"""What every page passes through."""

import streamlit as st

from cellwarden.errors import InputError
from cellwarden.workspace.folder import Workspace
from cellwarden_app import served
from cellwarden_app.navigation import current_page, go_to, landing, link, may_open
from cellwarden_app.widgets.assets import asset
from cellwarden_app.widgets.words import answer, plain

_SIGN_OUT = """<form method="post" action="/sign-out">
<button style="padding:.3rem .8rem;border:1px solid #8a8f98;border-radius:6px;background:none">
Sign out</button></form>"""


def main() -> None:
    # Set first: Streamlit would otherwise fetch the page's own icon from the internet for the tab.
    icon = asset("icon.svg")
    st.set_page_config(page_icon=icon, layout="wide")
    page = current_page()
    st.set_page_config(f"{page.title} · Cellwarden")
    st.logo(asset("logo.svg"), size="large", icon_image=icon)
    workspace = served.workspace()
    st.sidebar.caption(plain(f"{workspace.user} in {workspace.folder.name}"))
    st.sidebar.caption("A supplementary monitor, not a certified safety function.")
    if workspace.roles is not None:
        st.sidebar.html(_SIGN_OUT)
    name, arrived = page.url_path or "home", st.session_state.get("arrived")
    st.session_state["arrived"] = True
    if name == "home" != landing() and not (arrived and may_open(name)):
        go_to(landing())
    try:
        if not may_open(name):
            _turn_away(page.title, workspace)
        page.run()
    except InputError as error:
        st.error(plain(str(error)), icon=":material/error:")


def _turn_away(title: str, workspace: Workspace) -> None:
    st.title(title, anchor=False)
    if workspace.roles:
        answer(f"Your roles ({', '.join(sorted(workspace.roles))}) do not cover this page.")
        link(landing(), "Go to your own work")
    else:
        answer("You are signed out. Reload the page to sign in.")
    st.stop()
