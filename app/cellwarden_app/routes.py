"""Pictures over HTTP, so that the browser loads them side by side and keeps them."""

import re
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from cellwarden.errors import InputError
from cellwarden.media.images import shrink, to_jpeg
from cellwarden_app import served

THUMBNAIL, FULL = 320, 1280
_WIDEST = 8192


def picture_url(sha256: str, width: int = THUMBNAIL, run: str | None = None) -> str:
    """With `run`, the picture carries that run's heatmap."""
    query: dict[str, object] = {"width": width}
    if run:
        # Another workspace on this port may have a run of the same name; the time tells them apart.
        query |= {"run": run, "trained": served.runs()[run].time}
    return f"/api/pictures/{sha256}?{urlencode(query)}"


def _picture(request: Request) -> Response:
    sha256, width = request.path_params["sha256"], request.query_params.get("width", "")
    media = served.workspace().media
    if not re.fullmatch("[0-9a-f]{64}", sha256) or not media.path(sha256).exists():
        return PlainTextResponse("No such picture.", 404)
    if not re.fullmatch("[1-9][0-9]{0,3}", width) or int(width) > _WIDEST:
        return PlainTextResponse(f"width must be 1 to {_WIDEST}.", 400)
    try:
        if run := request.query_params.get("run"):
            viewer, picture = served.viewer(run), media.picture(sha256)
            drawn = viewer.draw(picture, viewer.monitor.judge(picture), int(width))
        else:
            drawn = shrink(media.picture(sha256, at_least=int(width)), int(width))
    except InputError as error:
        return PlainTextResponse(str(error), 400)
    keep = {"Cache-Control": "private, max-age=86400, immutable"}
    return Response(to_jpeg(drawn), media_type="image/jpeg", headers=keep)


ROUTES = [Route("/api/pictures/{sha256}", _picture)]
