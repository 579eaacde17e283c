"""The scripts, styles and drawings in `cellwarden_app/assets`."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def asset(name: str) -> str:
    return (Path(__file__).parents[1] / "assets" / name).read_text(encoding="utf-8")


@cache
def component(name: str) -> Any:
    """From `NAME.js` and `NAME.css`, registered once the server runs."""
    return st.components.v2.component(name, js=asset(f"{name}.js"), css=asset(f"{name}.css"))
