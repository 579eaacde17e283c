"""Keeps other web sites out. Any page that a user has open can send requests to loopback."""

import re
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# The browser itself then refuses to load anything from the internet, or to show us in a frame.
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'self'; form-action 'self'"
)


class SameOrigin:
    """Refuses a request for an unknown host name, or one that another site's page made.

    With no `hosts`, any name will do: sign-in then keeps strangers out.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        answer = self._app
        if scope["type"] != "lifespan" and not self._allows(scope):
            refusal = PlainTextResponse("Refused: another host or origin.", 403)
            answer = refusal if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send_with_policy)

    def _allows(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if self._hosts and re.sub(r":\d+$|[][]", "", host) not in self._hosts:
            return False
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return False
        # A link from elsewhere may open a page, but no other site may embed a picture or a page.
        followed_link = scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
        return followed_link or headers.get("sec-fetch-site", "none") in ("same-origin", "none")
