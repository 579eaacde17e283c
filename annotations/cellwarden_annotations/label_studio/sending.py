"""Frames and a run's suggestions, to the server. What is there already is not sent again."""

import json
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from filelock import FileLock

from cellwarden.analysis.surveying import survey
from cellwarden.errors import InputError
from cellwarden.formats.label_studio import suggested_boxes, suggested_regions, task_data
from cellwarden.formats.layouts import UPLOAD_PREFIX
from cellwarden.formats.pairing import SHORT_HASH
from cellwarden.importing.frames import FRAME_QUALITY
from cellwarden.items import TEST, Item
from cellwarden.media.images import to_jpeg
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.registry import WITH_FRAMES, require
from cellwarden.splitting import clean_split
from cellwarden.workspace.datasets import Dataset, get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import list_boxes
from cellwarden_annotations.classes import by_boxes, list_classes
from cellwarden_annotations.label_studio.projects import prepare_project
from cellwarden_annotations.label_studio.server import Server, connect
from cellwarden_annotations.suggestions import get_hints

T = TypeVar("T")

# Label Studio takes 100 files and 250 MB in a request.
_BATCH = 40
_JPEG_START, _EXIF = b"\xff\xd8", b"Exif\0\0"


@dataclass(frozen=True)
class Sent:
    project: int
    url: str
    """The project's page."""
    frames: int
    already_there: int
    suggestions: int
    withheld: int
    """Test frames that went without a suggestion."""

    @property
    def summary(self) -> str:
        suggestions = f" and {counted(self.suggestions, 'suggestion')}" * bool(self.suggestions)
        said = [f"Sent {counted(self.frames, 'frame')}{suggestions} to Label Studio."]
        if self.already_there:
            said.append(f"{self.already_there:,} were there already.")
        if self.withheld:
            said.append(f"No suggestions for the {counted(self.withheld, 'test frame')}.")
        return " ".join([*said, f"The project: {self.url}"])


def send(
    workspace: Workspace,
    dataset: str,
    url: str | None = None,
    token: str | None = None,
    *,
    run: str | None = None,
    splits: Sequence[str] = (),
    only_unlabelled: bool = False,
    progress: Progress = SILENT,
) -> Sent:
    """Make or update the dataset's project, with a task for each frame.

    With `run`, its suggestions go along; for test frames only if the dataset is set up so.
    """
    found = get_dataset(workspace, dataset)
    require(WITH_FRAMES, found.channel, found.name, "Label Studio")
    items = list_items(workspace, found, splits=[clean_split(split) for split in splits])
    if only_unlabelled:
        drawn = list_boxes(workspace, found) if by_boxes(found) else {}
        items = [item for item in items if item.label is None and item.id not in drawn]
    if not items:
        kind = "unlabelled frame" if only_unlabelled else "frame"
        raise InputError(f"'{found.name}' has no {kind}{' in these splits' * bool(splits)}.")

    progress.step("Connecting")
    # Two senders at once would each find a frame missing.
    with connect(url, token) as server, FileLock(workspace.folder / "label-studio.lock"):
        project = prepare_project(server, found, list_classes(workspace, found))
        suggested = _suggestions(workspace, found, run, items, progress) if run else {}
        tasks = {_identity(t["data"]): t for t in server.tasks(project, progress)}
        new, late = [], []
        for item in items:
            task = tasks.get(_identity(task_data(item, "")))
            if not task:
                new.append(item)
            elif item.id in suggested and not _has(task, suggested[item.id]):
                late.append({"task": task["id"], **suggested[item.id]})

        uploaded = _addresses(server.sdk.files.list(project.id, all_=True)) if new else {}
        for batch in _batches("Sending frames", new, progress):
            _send_frames(workspace, server, project.id, batch, suggested, uploaded)
        for predictions in _batches("Sending suggestions", late, progress):
            server.sdk.projects.import_predictions(project.id, request=predictions)  # type: ignore[arg-type]
        if suggested:  # the project pre-fills its forms from one version alone
            version = next(iter(suggested.values()))["model_version"]
            server.sdk.projects.update(project.id, model_version=version)
    return Sent(
        project.id,
        server.page_of(project.id),
        len(new),
        len(items) - len(new),
        len(late) + sum(item.id in suggested for item in new),
        sum(item.split == TEST and item.id not in suggested for item in items) if run else 0,
    )


def _identity(data: dict[str, Any]) -> str:
    return json.dumps([data.get(key) for key in ("sha256", "recording", "frame", "name")])


def _has(task: dict[str, Any], prediction: dict[str, Any]) -> bool:
    return prediction["model_version"] in [p["model_version"] for p in task["predictions"] or ()]


def _suggestions(
    workspace: Workspace, dataset: Dataset, run: str, items: Sequence[Item], progress: Progress
) -> dict[int, dict[str, Any]]:
    """Label Studio's predictions, by item. It offers low scores first if asked to: the doubtful."""
    survey(workspace, dataset.name, run, progress=progress)
    hints = get_hints(workspace, dataset, run)
    places = {item: at for at, item in enumerate(hints.items.tolist())}
    return {
        item.id: {
            "model_version": run,
            "score": 1 - float(hints.doubt[at]),
            "result": suggested_regions(run, hints.label(at) or "")
            if hints.boxes is None
            else suggested_boxes(run, item, hints.boxes[at]),
        }
        for item in items
        if hints.suggested[at := places[item.id]]
    }


def _batches(stage: str, units: list[T], progress: Progress) -> Iterator[list[T]]:
    for start in range(0, len(units), _BATCH):
        progress.step(stage, start, len(units))
        yield units[start : start + _BATCH]


def _send_frames(
    workspace: Workspace,
    server: Server,
    project: int,
    items: Sequence[Item],
    suggested: dict[int, dict[str, Any]],
    uploaded: dict[str, str],
) -> None:
    """Pictures first, then whole tasks in one request, so that a cut leaves no task half made."""
    names = {item: f"{item.sha256[:SHORT_HASH]}.jpg" for item in items}
    pictures = {n: _for_browsers(workspace, i) for i, n in names.items() if n not in uploaded}
    if pictures:
        ids = server.upload(project, pictures)
        uploaded |= _addresses(server.sdk.files.list(project, ids=json.dumps(ids)))
    tasks = [
        {
            "data": task_data(item, uploaded[name]),
            "predictions": [suggested[item.id]] if item.id in suggested else [],
        }
        for item, name in names.items()
    ]
    server.sdk.projects.import_tasks(project, request=tasks)  # type: ignore[arg-type]


def _addresses(uploads: Iterable[Any]) -> dict[str, str]:
    """Where the server shows each file, by the name that it was sent under."""
    paths = (upload.file or "" for upload in uploads)
    return {UPLOAD_PREFIX.sub("", posixpath.basename(path)): f"/data/{path}" for path in paths}


def _for_browsers(workspace: Workspace, item: Item) -> bytes:
    """Upright and 8-bit, so that no browser's idea of a rotation or a TIFF can move a box."""
    stored = workspace.media.path(item.sha256).read_bytes()
    if stored.startswith(_JPEG_START) and _EXIF not in stored:
        return stored
    return to_jpeg(workspace.media.picture(item.sha256), FRAME_QUALITY)
