"""Who is signed in. Visits live in the server's memory, so a restart ends them."""

import secrets
import time
from contextvars import ContextVar
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cellwarden.access.accounts import Access, Account

# A long shift.
VISIT_S = 14 * 3600

token_of_request: ContextVar[str | None] = ContextVar("token", default=None)


@dataclass(frozen=True)
class _Visit:
    name: str
    password_hash: str | None
    ends: float


class Visits:
    def __init__(self) -> None:
        # Browsers share a host's cookies between its ports, and so between workspaces.
        self.cookie = "cellwarden"
        self._open: dict[str, _Visit] = {}

    def begin(self, account: Account) -> str:
        now, token = time.time(), secrets.token_urlsafe(32)
        for ended in [key for key, visit in list(self._open.items()) if visit.ends < now]:
            self.end(ended)
        self._open[token] = _Visit(account.name, account.password_hash, now + VISIT_S)
        return token

    def end(self, token: str | None) -> None:
        self._open.pop(token or "", None)

    def account(self, access: Access, token: str | None) -> Account | None:
        """With its roles as they are now. A new password ends the visits made with the old."""
        visit = self._open.get(token or "")
        account = visit and visit.ends > time.time() and access.account(visit.name)
        same = visit and account and account.password_hash == visit.password_hash
        return account if account and same else None

    def token(self) -> str | None:
        """Of the page or the request that is being answered."""
        if get_script_run_ctx(suppress_warning=True):
            return st.context.cookies.get(self.cookie)
        return token_of_request.get()


VISITS = Visits()
