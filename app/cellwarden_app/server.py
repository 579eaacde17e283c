"""Starting the dashboard."""

import errno
import socket
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Route

from cellwarden.access.accounts import get_access
from cellwarden.access.loopback import LOOPBACK, is_loopback
from cellwarden.errors import InputError
from cellwarden.workspace.folder import Workspace
from cellwarden_app import served, studio
from cellwarden_app.entry import main
from cellwarden_app.guard import SameOrigin
from cellwarden_app.live import routes as live
from cellwarden_app.routes import ROUTES
from cellwarden_app.shipped import CONFIG
from cellwarden_app.signin import routes as signin
from cellwarden_app.signin.gate import Gate
from cellwarden_app.signin.visits import VISITS


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


_CONFIG = dict(_flattened(tomllib.loads(CONFIG.read_text(encoding="utf-8"))))


def check_address(workspace: Workspace, port: int, host: str, names: Sequence[str] = ()) -> None:
    if (not is_loopback(host) or names) and not get_access(workspace).accounts:
        raise InputError(
            "Serving beyond this machine takes accounts. Make the first with: "
            "cellwarden accounts set NAME --role admin"
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is taken. Choose another with --port.") from None
        raise InputError(f"{host}, port {port}: {error.strerror}.") from None


def serve(workspace: Workspace, port: int, host: str, names: Sequence[str] = ()) -> None:
    """`names` are those under which browsers reach it, through a proxy or not."""
    served.use(workspace)
    served.needs_sign_in()
    VISITS.cookie = f"cellwarden-{port}"
    hosts = [*LOOPBACK, host, *map(str.lower, names)] if is_loopback(host) or names else []
    middleware = [Middleware(SameOrigin, hosts=hosts), Middleware(Gate)]
    st.App(main, routes=all_routes(), middleware=middleware).run(
        config=_CONFIG | {"server.port": port, "server.address": host}
    )


def all_routes() -> list[Route]:
    return [*ROUTES, *studio.ROUTES, *live.ROUTES, *signin.ROUTES]
