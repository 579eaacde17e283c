"""The studio's routes. Labels come this way, since Streamlit's own channel drops fast input."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from cellwarden.errors import InputError
from cellwarden_app import served
from cellwarden_app.studio import answers, questions
from cellwarden_app.studio.pictures import for_the_browser

# Room for one stroke on the most frames that a stroke may have, and for a batch of small ones.
MAX_BYTES = 8 * 2**20
MAX_PICTURES = 32
_CODE = Path(__file__).parents[1] / "assets" / "studio"

Q = TypeVar("Q", bound=questions.Question)


def _asked(name: str, question: type[Q], answer: Callable[[Q], Any]) -> Route:
    def respond(body: bytes) -> Response:
        try:
            said = answer(question.model_validate(json.loads(body)))
            # Several times as fast as `json` on a dataset's columns.
            return Response(to_json(said, inf_nan_mode="null"), media_type="application/json")
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "The request"
            return PlainTextResponse(f"{place}: {first['msg']}.", 400)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            return PlainTextResponse("The request is not JSON.", 400)
        except InputError as error:
            return PlainTextResponse(str(error), 400)

    async def endpoint(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BYTES:
                return PlainTextResponse(f"The request is over {MAX_BYTES >> 20} MB.", 413)
        return await run_in_threadpool(respond, bytes(body))

    return Route(f"/api/studio/{name}", endpoint, methods=["POST"])


def _pictures(request: Request) -> Response:
    """Many files in a row, since a request costs more than a frame does. A header has each one's
    size, or why it is missing.
    """
    names, media = request.path_params["names"].split(","), served.workspace().media
    if len(names) > MAX_PICTURES or not all(re.fullmatch("[0-9a-f]{64}", name) for name in names):
        return PlainTextResponse(f"Name 1 to {MAX_PICTURES} pictures by their SHA-256.", 400)
    files: list[bytes] = []
    sizes: list[int | str] = []
    for name in names:
        try:
            files.append(for_the_browser(media.path(name)))
            sizes.append(len(files[-1]))
        except (InputError, OSError):
            sizes.append(
                "This picture is missing or damaged. `cellwarden verify` lists such files."
            )
    headers = {"Cache-Control": "no-store", "Picture-Sizes": json.dumps(sizes)}
    return Response(b"".join(files), media_type="application/octet-stream", headers=headers)


def _code(request: Request) -> Response:
    name = request.path_params["name"]
    if not re.fullmatch(r"[a-z_]+\.js", name) or not (_CODE / name).is_file():
        return PlainTextResponse("No such module.", 404)
    fresh = {"Cache-Control": "no-cache"}
    return FileResponse(_CODE / name, media_type="text/javascript", headers=fresh)


ROUTES = [
    _asked("frames", questions.Frames, answers.frames),
    _asked("sync", questions.Sync, answers.sync),
    _asked("hints", questions.AboutRun, answers.hints),
    _asked("survey", questions.AboutRun, answers.survey),
    _asked("history", questions.AboutFrame, answers.history),
    _asked("leave", questions.Leave, answers.leave),
    Route("/api/studio/pictures/{names}", _pictures),
    Route("/api/studio/code/{name}", _code),
]
