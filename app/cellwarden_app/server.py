"""Starting the dashboard."""

import socket
import tomllib
from collections.abc import Iterator
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from cellwarden.errors import InputError
from cellwarden.workspace.folder import Workspace
from cellwarden_app import served, studio
from cellwarden_app.entry import main
from cellwarden_app.guard import SameOrigin
from cellwarden_app.routes import ROUTES
from cellwarden_app.shipped import CONFIG


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


_CONFIG = dict(_flattened(tomllib.loads(CONFIG.read_text(encoding="utf-8"))))


def check_port(port: int) -> None:
    try:
        socket.create_server((_CONFIG["server.address"], port)).close()
    except OSError:
        raise InputError(f"Port {port} is taken. Choose another with --port.") from None


def serve(workspace: Workspace, port: int) -> None:
    served.use(workspace)
    guard = Middleware(SameOrigin, hosts=_CONFIG["server.allowedHosts"])
    st.App(main, routes=[*ROUTES, *studio.ROUTES], middleware=[guard]).run(
        config=_CONFIG | {"server.port": port}
    )
