"""Lets a request through only if its user's roles cover it."""

from urllib.parse import urlencode

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from cellwarden.roles import LABELLERS, OPERATORS, READERS, Role
from cellwarden_app import served
from cellwarden_app.signin.visits import VISITS, token_of_request

OPEN = ("/sign-in", "/sign-in/oidc", "/sign-in/back", "/sign-out", "/_stcore/health")
# By the start of the path. A route under /api/ that is not listed is for nobody.
API = {
    "/api/pictures/": LABELLERS | READERS,
    "/api/studio/": LABELLERS,
    "/api/live/": OPERATORS | READERS,
}


def roles_for(path: str) -> frozenset[Role]:
    if not path.startswith("/api/"):
        return frozenset(Role)  # Streamlit's own; `navigation` holds each page to its roles
    return next((roles for start, roles in API.items() if path.startswith(start)), frozenset())


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and served.needs_sign_in() and scope["path"] not in OPEN:
            answer = self._refusal(HTTPConnection(scope)) or answer
        await answer(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> ASGIApp | None:
        token, path = request.cookies.get(VISITS.cookie), request.scope["path"]
        account = VISITS.account(served.access(), token)
        if account and not roles_for(path).isdisjoint(account.roles):
            token_of_request.set(token)
            return None
        if request.scope["type"] == "websocket":
            return WebSocketClose(1008)
        if account:
            return PlainTextResponse("Your roles do not cover this.", 403)
        if path.startswith(("/api/", "/_stcore/", "/media/")):
            return PlainTextResponse("You are signed out. Reload the page to sign in.", 401)
        query = request.url.query
        return RedirectResponse("/sign-in?" + urlencode({"next": path + (query and f"?{query}")}))
