"""Writing a dataset out as a folder that other tools read, and that imports as it is."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Protocol

from cellwarden.errors import InputError
from cellwarden.formats import class_folders, coco, manifest, table, voc, yolo
from cellwarden.formats.contents import Contents, Files, Frame, file_names, unique_names
from cellwarden.formats.layouts import UNBOXED
from cellwarden.formats.ledgers import records_of
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.registry import get_channel
from cellwarden.workspace import datasets, labels
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_setups import get_setup
from cellwarden.workspace.originals import ORIGINALS
from cellwarden_annotations.classes import PERSON_BOX, by_boxes
from cellwarden_annotations.export_folder import draft_of, write_files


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
    unit: str = "frame"
    """What `frames` counts."""

    @property
    def summary(self) -> str:
        boxes = f" and {self.boxes:,} {'box' if self.boxes == 1 else 'boxes'}" * bool(self.boxes)
        said = f"Exported {counted(self.frames, self.unit)}{boxes} to {self.path}."
        if self.without_boxes:
            said += f" The folder {UNBOXED} has the {self.without_boxes:,} with no boxes drawn."
        return said


def export(
    workspace: Workspace, dataset: str, format: str, out: str | Path, *, progress: Progress = SILENT
) -> Exported:
    """Write all of `dataset`, or nothing, into a new or empty folder, or a new `.zip`."""
    name = format.strip().lower()
    found = datasets.get_dataset(workspace, dataset)
    if (channel := get_channel(found.channel)).tables:
        out = Path(out).expanduser()
        with draft_of(out) as draft:
            written = channel.exchange.export_tables(workspace, found, name, draft)
        return Exported(found.name, found.version, name, str(out), written, 0, 0, channel.unit)
    if name not in FORMATS:
        raise InputError(f"No format is named '{format}'. Formats: {', '.join(FORMATS)}.")
    writer, out = FORMATS[name], Path(out).expanduser()
    try:
        with draft_of(out) as draft:
            progress.step("Reading the labels")
            with workspace.read():
                found = datasets.get_dataset(workspace, dataset)
                contents, videos = _contents(workspace, found)
            media = {f"{writer.folder_of(f)}/{f.file}": f.item.sha256 for f in contents.frames}
            raw = ORIGINALS.values(workspace, found)
            media |= {path: raw[grey].sha256 for path, grey in media.items() if grey in raw}
            texts = _texts(contents, name)
            write_files(draft, workspace.media, media | videos, texts, progress)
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


def _texts(contents: Contents, format_name: str) -> Files:
    writer = FORMATS[format_name]
    yield from writer.write(contents)
    yield manifest.NAME, manifest.write(contents, format_name, writer.folder_of)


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
    about = dataset.name, dataset.channel, dataset.synthetic
    contents = Contents(*about, frames, classes, png, records_of(workspace, dataset))
    return contents, {path: video for video, path in paths.items()}
