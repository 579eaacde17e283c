"""The connection to the one server that the user names. The token goes there and nowhere else."""

import os
import re
import ssl
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from json import JSONDecodeError
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from cellwarden.errors import InputError
from cellwarden.progress import Progress

if TYPE_CHECKING:
    import httpx
    from label_studio_sdk import LabelStudio

# The names that Label Studio's own tools read.
URL_VARIABLE, TOKEN_VARIABLE = "LABEL_STUDIO_URL", "LABEL_STUDIO_API_KEY"
_TOKEN_PLACE = "Account & Settings, Personal Access Token"
_CONNECT_S, _ANSWER_S = 10, 120
_TASKS_A_PAGE = 500


@dataclass(frozen=True)
class Server:
    url: str
    project: int | None
    """Named in the address, if that was copied from a project's page."""
    sdk: "LabelStudio" = field(repr=False)
    http: "httpx.Client" = field(repr=False)

    def page_of(self, project: int) -> str:
        return f"{self.url}/projects/{project}"

    def tasks(self, project: Any, progress: Progress) -> Iterator[dict[str, Any]]:
        listed: Iterable[Any] = self.sdk.tasks.list(
            project=project.id,
            fields="all",
            page_size=_TASKS_A_PAGE,
            resolve_uri=False,
        )
        for done, task in enumerate(listed):
            progress.step("Reading the project's tasks", done, project.task_number or 0)
            yield task.model_dump(warnings=False)

    def upload(self, project: int, pictures: Mapping[str, bytes]) -> list[int]:
        """Store JPEGs by name, without making tasks of them. The SDK has no call for it."""
        from label_studio_sdk.core.api_error import ApiError

        answer = self.http.post(
            f"{self.url}/api/projects/{project}/import",
            params={"commit_to_project": "false"},
            files=[(name, (name, data, "image/jpeg")) for name, data in pictures.items()],
            headers=self.sdk.get_auth_headers(),
        )
        if not answer.is_success:
            raise ApiError(status_code=answer.status_code, body=answer.text)
        return answer.json()["file_upload_ids"]


@contextmanager
def connect(address: str | None, token: str | None) -> Iterator[Server]:
    """None stands for the environment variable. Any failure in the block is an InputError."""
    url, project = _read_address(os.environ.get(URL_VARIABLE, "") if address is None else address)
    token = (os.environ.get(TOKEN_VARIABLE, "") if token is None else token).strip()
    if not re.fullmatch(r"[!-~]+", token):
        fault = "has blanks or letters that no token has" if token else "is missing"
        raise InputError(
            f"The Label Studio token {fault}. Copy it from {_TOKEN_PLACE}, "
            f"into the token field or the environment variable {TOKEN_VARIABLE}."
        )

    import httpx
    from label_studio_sdk import LabelStudio
    from label_studio_sdk.core.api_error import ApiError

    def refuse_redirect(answer: httpx.Response) -> None:
        if answer.is_redirect:
            raise InputError(f"{url} redirects elsewhere. Give the address that it ends up at.")

    try:
        with httpx.Client(
            timeout=httpx.Timeout(_ANSWER_S, connect=_CONNECT_S),
            verify=ssl.create_default_context(),
            trust_env=False,  # no proxy
            event_hooks={"response": [refuse_redirect]},
        ) as http:
            # No retries: a request whose answer was lost may have made its tasks all the same.
            sdk = LabelStudio(base_url=url, api_key=token, httpx_client=http, max_retries=0)
            yield Server(url, project, sdk, http)
    except ApiError as error:
        raise InputError(_refusal(url, error.status_code, error.body, token)) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error).replace(token, "…") or type(error).__name__
        raise InputError(
            f"{url}: no answer from Label Studio ({cause}). Check the address and that the server "
            "runs, and try again: nothing is doubled."
        ) from None
    except JSONDecodeError:
        raise InputError(_refusal(url, 404, "", token)) from None


def own_token_for(address: str) -> bool:
    """Whether the environment holds a token for this very server."""
    with suppress(InputError):
        same = _read_address(address)[0] == _read_address(os.environ.get(URL_VARIABLE, ""))[0]
        return same and bool(os.environ.get(TOKEN_VARIABLE))
    return False


def _read_address(address: str) -> tuple[str, int | None]:
    """The messages do not repeat the address: a token may have been pasted in its place."""
    try:
        parts = urlsplit(address.strip())
        known = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        known = False
    if not known:
        raise InputError("Give Label Studio's address, such as http://127.0.0.1:8080.")
    if parts.username is not None:
        raise InputError("Leave the user and password out of Label Studio's address.")
    base, *page = re.split(r"/(?:projects|user)(?:/|$)", parts.path, maxsplit=1)
    project = re.match(r"[0-9]{1,9}\b", "".join(page))
    return f"{parts.scheme}://{parts.netloc}{base.rstrip('/')}", int(
        project[0]
    ) if project else None


def _refusal(url: str, status: int | None, body: object, token: str) -> str:
    if status == 401:
        return (
            f"{url}: Label Studio refused the token: it is wrong, expired, revoked or a legacy "
            f"token. Make a new one under {_TOKEN_PLACE}."
        )
    if status in (200, 404, 405, 501):
        return f"{url}: what answers there is not Label Studio. Check the address."
    if isinstance(body, dict):
        body = body.get("validation_errors") or body.get("detail") or ""
    said = " ".join(str(body).replace(token, "…").split())[:300]
    return f"{url}: Label Studio answered {status} ({said}). Trying again doubles nothing."
