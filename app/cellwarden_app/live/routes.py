"""The panel's routes. It polls them, so a live picture costs no rerun of the page."""

import re
from collections.abc import Callable

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from cellwarden.errors import InputError
from cellwarden.media.images import read_picture, shrink, to_jpeg
from cellwarden.monitor import door
from cellwarden.monitor.clips import clip_folder, list_clips
from cellwarden.roles import NotAllowed
from cellwarden_app import served
from cellwarden_app.live.around import around_of
from cellwarden_app.widgets.assets import asset

_MOST_BYTES = 4096
_FRESH = {"Cache-Control": "no-store"}
_WIDTHS = {"small": 320, "large": 1280}


class _Asked(BaseModel):
    session: str
    do: str
    reason: str = ""


def stop_picture_url(event: str, source: int, file: str, size: str) -> str:
    return f"/api/live/stops/{event}/{source}/{file}?size={size}"


def _refusing(answer: Callable[[], Response]) -> Response:
    try:
        return answer()
    except InputError as error:
        code = {NotAllowed: 403, door.NoAnswer: 503}.get(type(error), 400)
        return PlainTextResponse(str(error), code)


def _status(request: Request) -> Response:
    workspace, session = served.workspace(), request.query_params.get("session", "")
    try:
        status = door.get_status(workspace, session).model_dump()
    except door.NoAnswer:
        status = None
    return JSONResponse({"status": status, "around": around_of(workspace)}, headers=_FRESH)


def _picture(request: Request) -> Response:
    asked = request.query_params
    if not re.fullmatch("[0-9]{1,2}", asked.get("source", "")):
        return PlainTextResponse("source is the number of a source.", 400)

    def answer() -> Response:
        where = served.workspace(), asked.get("session", ""), int(asked["source"])
        jpeg = door.get_picture(*where, heat=asked.get("heat") == "1")
        return Response(jpeg, 200 if jpeg else 204, _FRESH, "image/jpeg")

    return _refusing(answer)


async def _command(request: Request) -> Response:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MOST_BYTES:
            return PlainTextResponse("The request is too long.", 413)
    try:
        asked = _Asked.model_validate_json(body)
    except ValidationError:
        return PlainTextResponse("Send JSON with session, do and reason.", 400)

    def answer() -> Response:
        refusal = door.command(served.workspace(), asked.session, asked.do, asked.reason)
        return PlainTextResponse(refusal and f"Refused. {refusal}.", 409 if refusal else 200)

    return await run_in_threadpool(_refusing, answer)


def _stop_picture(request: Request) -> Response:
    folder, (event, source, file) = served.workspace().folder, request.path_params.values()
    kept = {str(clip.source) for clip in list_clips(folder, event)}
    width = _WIDTHS.get(request.query_params.get("size", ""))
    if source not in kept or not width or not re.fullmatch(r"(heat|[0-9]{1,4})\.jpg", file):
        return PlainTextResponse("No such picture.", 404)

    def answer() -> Response:
        picture = read_picture(clip_folder(folder, event, int(source)) / file, file, at_least=width)
        brief = {"Cache-Control": "private, max-age=300"}
        return Response(to_jpeg(shrink(picture, width)), 200, brief, "image/jpeg")

    return _refusing(answer)


ROUTES = [
    # The studio's own route is closed to operators.
    Route(
        "/api/live/dom.js", lambda _: Response(asset("studio/dom.js"), media_type="text/javascript")
    ),
    Route("/api/live/status", _status),
    Route("/api/live/picture", _picture),
    Route("/api/live/command", _command, methods=["POST"]),
    Route("/api/live/stops/{event}/{source}/{file}", _stop_picture),
]
