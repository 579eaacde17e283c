"""The sign-in form, with a password or through an OpenID Connect provider."""

import logging
import os
import re
from typing import Any
from urllib.parse import parse_qsl

from jinja2 import Template
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from cellwarden.access.accounts import Account, Provider
from cellwarden.access.passwords import Doorkeeper, Throttled
from cellwarden.errors import InputError
from cellwarden_app import served
from cellwarden_app.signin.visits import VISIT_S, VISITS
from cellwarden_app.widgets.assets import asset

SECRET_VARIABLE = "CELLWARDEN_OIDC_SECRET"
_LONGEST_FORM = 16_384

_doorkeeper = Doorkeeper()


def _form(onward: str, error: str = "", status: int = 200) -> Response:
    page = Template(asset("sign_in.html"), autoescape=True).render(
        onward=onward, error=error, provider=served.access().provider, icon=asset("icon.svg")
    )
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def _onward(asked: str | None) -> str:
    """Only ever a page of ours."""
    return asked if asked and re.fullmatch(r"/[a-z]*(\?[!-~]*)?", asked) else "/"


def _enter(request: Request, account: Account, onward: str) -> Response:
    VISITS.end(request.cookies.get(VISITS.cookie))
    response, token = RedirectResponse(onward, 303), VISITS.begin(account)
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(VISITS.cookie, token, VISIT_S, secure=secure, httponly=True, samesite="lax")
    return response


async def _sign_in(request: Request) -> Response:
    if not served.needs_sign_in():
        return RedirectResponse("/", 303)
    if request.method != "POST":
        return _form(_onward(request.query_params.get("next")))
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _LONGEST_FORM:
            return _form("/", "That is too long for a name and a password.", 413)
    form = dict(parse_qsl(body.decode(errors="replace")))
    onward, address = _onward(form.get("next")), request.client.host if request.client else ""
    given = form.get("name", ""), form.get("password", "")
    try:
        account = await run_in_threadpool(_doorkeeper.admit, served.access(), *given, address)
    except InputError as error:
        return _form(onward, str(error), 429 if isinstance(error, Throttled) else 401)
    return _enter(request, account, onward)


async def _sign_out(request: Request) -> Response:
    VISITS.end(request.cookies.get(VISITS.cookie))
    return RedirectResponse("/sign-in", 303)


def _client(provider: Provider) -> Any:
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=os.environ.get(SECRET_VARIABLE),
        server_metadata_url=provider.issuer.rstrip("/") + "/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256"},
    )


async def _through_provider(request: Request) -> Response:
    provider = served.access().provider
    if provider is None:
        return RedirectResponse("/sign-in", 303)
    try:
        leaving = request.url.path.endswith("oidc")
        return await (_leave if leaving else _come_back)(request, provider)
    except InputError as error:
        return _form("/", str(error), 401)
    except Exception as error:  # the client's, the token's and the network's errors share no base
        # Its kind alone: the text may quote a token.
        logging.getLogger(__name__).warning("OIDC sign-in failed: %s", type(error).__name__)
        return _form("/", f"The provider did not sign you in ({type(error).__name__}).", 401)


async def _leave(request: Request, provider: Provider) -> Response:
    # Streamlit keeps the session in a signed cookie, where the client puts its state and nonce.
    request.session["next"] = _onward(request.query_params.get("next"))
    back = request.url.replace(path="/sign-in/back", query="")
    back = back.replace(scheme=request.headers.get("x-forwarded-proto", back.scheme))
    return await _client(provider).authorize_redirect(request, str(back))


async def _come_back(request: Request, provider: Provider) -> Response:
    claims = (await _client(provider).authorize_access_token(request))["userinfo"]
    name = str(claims.get(provider.claim, ""))
    if provider.claim == "email" and claims.get("email_verified") is not True:
        raise InputError("The provider has not verified your email address.")
    account = served.access().account(name)
    # An account with a password is not the provider's to give away.
    if account is None or account.password_hash:
        raise InputError(f"'{name}' has no account here that signs in this way. Ask the admin.")
    return _enter(request, account, request.session.pop("next"))


ROUTES = [
    Route("/sign-in", _sign_in, methods=["GET", "POST"]),
    Route("/sign-in/oidc", _through_provider),
    Route("/sign-in/back", _through_provider),
    Route("/sign-out", _sign_out, methods=["POST"]),
]
