"""Writing a dataset out as a folder that other tools read, and that imports as it is."""

import errno
import os
import shutil
import uuid
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Protocol

from cellwarden.errors import InputError
from cellwarden.formats import class_folders, coco, manifest, table, voc, yolo
from cellwarden.formats.contents import Contents, Files, Frame, file_names, unique_names
from cellwarden.formats.layouts import UNBOXED
from cellwarden.parallel import in_threads
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.workspace import datasets, labels
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_setups import get_setup
from cellwarden_annotations.classes import PERSON_BOX, by_boxes


class Format(Protocol):
    """A module of `cellwarden.formats`."""

    def folder_of(self, frame: Frame) -> str: ...

    def write(self, contents: Contents) -> Files: ...


FORMATS: dict[str, Format] = {
    "yolo": yolo,
    "coco": coco,
    "voc": voc,
    "csv": table,
    "folders": class_folders,
}
WITH_BOXES_ONLY = ("yolo", "coco", "voc")
# Files that one thread writes at a go: handing over each by itself costs more than writing it.
_BATCH = 500


@dataclass(frozen=True)
class Exported:
    dataset: str
    version: int
    format: str
    path: str
    frames: int
    boxes: int
    without_boxes: int
    """Frames that a detector must not take for background, and that are kept apart."""

    @property
    def summary(self) -> str:
        boxes = f" and {self.boxes:,} {'box' if self.boxes == 1 else 'boxes'}" * bool(self.boxes)
        said = f"Exported {counted(self.frames, 'frame')}{boxes} to {self.path}."
        if self.without_boxes:
            said += f" The folder {UNBOXED} has the {self.without_boxes:,} with no boxes drawn."
        return said


def export(
    workspace: Workspace, dataset: str, format: str, out: str | Path, *, progress: Progress = SILENT
) -> Exported:
    """Write all of `dataset`, or nothing, into a new or empty folder, or a new `.zip`."""
    name = format.strip().lower()
    if name not in FORMATS:
        raise InputError(f"No format is named '{format}'. Formats: {', '.join(FORMATS)}.")
    writer, out = FORMATS[name], Path(out).expanduser()
    try:
        with _draft_of(out) as draft:
            progress.step("Reading the labels")
            with workspace.read():
                found = datasets.get_dataset(workspace, dataset)
                contents, videos = _contents(workspace, found)
            media = {f"{writer.folder_of(f)}/{f.file}": f.item.sha256 for f in contents.frames}
            texts = dict(writer.write(contents))
            texts[manifest.NAME] = manifest.write(contents, name, writer.folder_of)
            _write(workspace, draft, [*(media | videos).items()], [*texts.items()], progress)
    except OSError as error:
        cause = error.strerror or error
        if str(error.filename).startswith(str(workspace.media.folder)):
            raise InputError(f"{error.filename}: {cause}. Check the workspace: verify.") from None
        raise InputError(f"{out}: the export cannot be written ({cause}).") from None
    return Exported(
        found.name,
        found.version,
        name,
        str(out),
        len(contents.frames),
        sum(len(frame.boxes or ()) for frame in contents.frames),
        sum(frame.taught is None for frame in contents.frames) if name in WITH_BOXES_ONLY else 0,
    )


def _contents(workspace: Workspace, dataset: Dataset) -> tuple[Contents, dict[str, str]]:
    """With the SHA-256 of each video, by its path in the export."""
    items = datasets.list_items(workspace, dataset)
    boxes, points = labels.list_boxes(workspace, dataset), labels.list_points(workspace, dataset)
    came_from = datasets.provenance(workspace, dataset)
    named = {video: item.name for item in items if (video := came_from[item.id].video)}
    files = [PurePosixPath(name) for name in named.values()]
    stems = unique_names(file.stem for file in files)
    paths = {
        video: f"videos/{stem}{file.suffix}"
        for video, stem, file in zip(named, stems, files, strict=True)
    }
    frames = [
        Frame(i, *name, boxes.get(i.id), points.get(i.id), paths.get(came_from[i.id].video or ""))
        for i, name in zip(items, file_names(items), strict=True)
    ]
    used = {box.label for drawn in boxes.values() for box in drawn}
    own = get_setup(workspace, dataset).types
    first = own if by_boxes(dataset) else [name for name in (PERSON_BOX, *own) if name in used]
    classes = [*dict.fromkeys([*first, *sorted(used)])]
    mask = datasets.mask_sha256(workspace, dataset)
    png = workspace.media.path(mask).read_bytes() if mask else None
    contents = Contents(dataset.name, dataset.channel, dataset.synthetic, frames, classes, png)
    return contents, {path: video for video, path in paths.items()}


def _write(
    workspace: Workspace,
    draft: Path,
    media: Sequence[tuple[str, str]],
    texts: Sequence[tuple[str, str]],
    progress: Progress,
) -> None:
    """Pictures are copied, never linked: editing one must not change the workspace's."""
    for folder in {path.rpartition("/")[0] for path, _ in (*media, *texts)}:
        (draft / folder).mkdir(parents=True, exist_ok=True)

    def copy(start: int) -> None:
        for path, sha256 in media[start : start + _BATCH]:
            shutil.copyfile(workspace.media.path(sha256), f"{draft}/{path}")

    def write(start: int) -> None:
        for path, text in texts[start : start + _BATCH]:
            with open(f"{draft}/{path}", "xb", buffering=0) as file:  # noqa: PTH123
                file.write(text.encode())

    for stage, work, total in (
        ("Copying pictures", copy, len(media)),
        ("Writing labels", write, len(texts)),
    ):
        for done, _ in enumerate(in_threads(work, range(0, total, _BATCH)), 1):
            progress.step(stage, min(total, done * _BATCH), total)


@contextmanager
def _draft_of(out: Path) -> Iterator[Path]:
    """A hidden folder on the same disk, which becomes `out` if the block ends well."""
    zipped, there = out.suffix.lower() == ".zip", out.is_dir()
    if os.path.lexists(out) and (zipped or not there or any(out.iterdir())):
        raise InputError(f"{out}: something is there already. Name a new or an empty folder.")
    # An empty folder may be a drive's own, or the one that the user stands in: it has to stay.
    hidden = (out if there else out.parent) / f".cellwarden-export-{uuid.uuid4().hex[:8]}"
    draft = hidden / "export"
    draft.mkdir(parents=True)
    try:
        yield draft
        if zipped:
            draft = _zipped(draft)
        for source, target in (
            [(part, out / part.name) for part in draft.iterdir()] if there else [(draft, out)]
        ):
            if os.path.lexists(target):
                raise FileExistsError(errno.EEXIST, "something else was put there meanwhile")
            source.rename(target)
    finally:
        shutil.rmtree(hidden, ignore_errors=True)


def _zipped(folder: Path) -> Path:
    packed = folder.with_suffix(".zip")
    with zipfile.ZipFile(packed, "w") as archive:  # pictures do not compress
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
    return packed
