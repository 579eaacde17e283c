"""The scripts, styles and drawings in `cellwarden_app/assets`, and data as its scripts take it."""

import base64
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from cellwarden.media.images import Picture, shrink, to_jpeg


@cache
def asset(name: str) -> str:
    return (Path(__file__).parents[1] / "assets" / name).read_text(encoding="utf-8")


@cache
def component(name: str) -> Any:
    """From `NAME.js` and `NAME.css`, registered once the server runs."""
    return st.components.v2.component(name, js=asset(f"{name}.js"), css=asset(f"{name}.css"))


def packed(values: Any, kind: str) -> str:
    """An array as Base64. `kind` is a NumPy type, such as "<u4"."""
    return base64.b64encode(np.asarray(values).astype(kind).tobytes()).decode()


def inline(picture: Picture, width: int) -> str:
    """An address that holds the picture itself."""
    return f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(shrink(picture, width))).decode()}"
