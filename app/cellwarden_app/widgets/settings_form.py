"""A form drawn from a model's typed settings."""

from collections.abc import Collection, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from cellwarden_app import served


def settings_inputs(
    settings: type[BaseModel],
    key: str,
    names: Collection[str],
    across: int = 3,
    now: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """An input for each field in `names`. Checking the values is left to the settings' own type."""
    fields = {name: field for name, field in settings.model_fields.items() if name in names}
    columns = st.columns(across) if fields else []
    values = {}
    for at, (name, field) in enumerate(fields.items()):
        with columns[at % across]:
            value = (now or {}).get(name, field.get_default(call_default_factory=True))
            values[name] = _input(field, field.title or name, f"{key} {name}", value)
    return values


def _input(field: FieldInfo, title: str, key: str, default: Any) -> Any:
    kind = field.annotation
    if get_origin(kind) is UnionType:
        kind = next(option for option in get_args(kind) if option is not NoneType)
    shared: dict[str, Any] = {"help": field.description, "key": key}
    if kind is bool:
        return st.checkbox(title, default, **shared)
    if get_origin(kind) is Literal:
        return st.selectbox(title, get_args(kind), get_args(kind).index(default), **shared)
    if get_origin(kind) in (list, tuple):
        options = list(dict.fromkeys([*default, *(field.examples or [])]))
        return st.multiselect(title, options, list(default), accept_new_options=True, **shared)
    if kind is int:
        return st.number_input(title, value=default, step=1, placeholder="Automatic", **shared)
    if kind is float:
        value = None if default is None else float(default)
        return st.number_input(
            title, value=value, step=_step(value), format="%g", placeholder="None", **shared
        )
    if field.examples:
        options = list(dict.fromkeys([default, *field.examples]))
        return st.selectbox(title, options, accept_new_options=True, **shared)
    typed = st.text_input(title, default, **shared)
    if typed and field.json_schema_extra == {"format": "path"}:
        return str(served.server_path(typed))
    return typed or default


def _step(value: float | None) -> float:
    return 1.0 if not value or value >= 1 else 0.01 if value >= 0.05 else 0.001
