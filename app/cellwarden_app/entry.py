"""What every page passes through."""

import streamlit as st

from cellwarden.errors import InputError
from cellwarden_app import served
from cellwarden_app.navigation import current_page
from cellwarden_app.widgets.assets import asset
from cellwarden_app.widgets.words import plain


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
    try:
        page.run()
    except InputError as error:
        st.error(plain(str(error)), icon=":material/error:")
