"""`cellwarden.json`: all of a dataset that an export's format has no place for."""

import base64
import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, Base64Bytes, Field
from pydantic_core import to_json

from cellwarden.errors import InputError
from cellwarden.formats.class_folders import UNLABELLED, label_folder
from cellwarden.formats.contents import Contents, Frame
from cellwarden.formats.layouts import innermost_split
from cellwarden.formats.marks import MAX_POSITION, Drawn, Mark, label_at
from cellwarden.formats.parsing import Entry, checked
from cellwarden.media.sources import Source, readable

NAME = "cellwarden.json"
VERSION = 1
# How far a format's rounding moves an edge, in pixels. A box that moved further was edited.
_ROUNDING = 0.05
_VOC_ROUNDING = 1.0

_Text = Annotated[str, Field(min_length=1, max_length=4096), AfterValidator(readable)]


class _Frame(Entry):
    file: str
    name: _Text
    recording: _Text
    frame: int = Field(ge=0, lt=MAX_POSITION)
    time_s: float | None
    split: Literal["train", "val", "supplementary", "test", "gap"] | None
    label: str | None
    boxes: list[tuple[str, float, float, float, float]] | None
    point: tuple[float, float] | None
    video: str | None


class Manifest(Entry):
    format: str
    synthetic: bool
    classes: list[str]
    mask: Base64Bytes | None
    records: dict[str, dict[str, object]] = Field(default_factory=dict)
    frames: list[_Frame]


@dataclass(frozen=True)
class Record:
    """One frame as it was exported."""

    mark: Mark
    name: str
    video: Source | None
    format: str

    @property
    def rounding(self) -> float:
        return _VOC_ROUNDING if self.format == "voc" else _ROUNDING


def is_manifest(data: object) -> bool:
    return isinstance(data, dict) and "cellwarden" in data and "frames" in data


def write(contents: Contents, format_name: str, folder_of: Callable[[Frame], str]) -> str:
    frames = [
        {
            "file": f"{folder_of(frame)}/{frame.file}",
            "name": frame.item.name,
            "recording": frame.item.recording,
            "frame": frame.item.position,
            "time_s": frame.item.time_s,
            "split": frame.item.split,
            "label": frame.item.label,
            "boxes": frame.boxes and [(b.label, b.x0, b.y0, b.x1, b.y1) for b in frame.boxes],
            "point": frame.point,
            "video": frame.video,
        }
        for frame in contents.frames
    ]
    about = {
        "cellwarden": VERSION,
        "format": format_name,
        "dataset": contents.dataset,
        "channel": contents.channel,
        "synthetic": contents.synthetic,
        "classes": contents.classes,
        "mask": contents.mask and base64.b64encode(contents.mask).decode(),
        "records": contents.records,
    }
    return to_json(about | {"frames": frames}).decode()


def read(
    file: Source, data: dict[str, object], media: Sequence[Source]
) -> tuple[Manifest, dict[Source, Record]]:
    """Each picture below the manifest that it lists. Moving one to another folder is an edit."""
    if data["cellwarden"] != VERSION:
        raise InputError(f"{file.shown}: this export is from a newer Cellwarden.")
    manifest = checked(Manifest, data, file.shown)
    above = file.inner.parts[:-1]
    below: dict[str, dict[str, Source]] = defaultdict(dict)
    for source in media:
        if source.root == file.root and source.inner.parts[: len(above)] == above:
            below[source.inner.name]["/".join(source.inner.parts[len(above) :])] = source
    labels = {label_folder(frame.label): frame.label for frame in manifest.frames}
    labels[UNLABELLED] = None

    records = {}
    for at, frame in enumerate(manifest.frames):
        place = f"{file.shown}, frames[{at}]"
        namesakes = below[posixpath.basename(frame.file)]
        if frame.file not in namesakes and len(namesakes) != 1:
            continue
        source = namesakes.get(frame.file) or next(iter(namesakes.values()))
        label, boxes, point = frame.label, frame.boxes, frame.point
        split: str | None = frame.split
        if frame.file not in namesakes:
            folders = source.inner.parts[len(above) : -1]
            split = innermost_split(folders) or split
            if manifest.format == "folders" and list(folders[1:]) != frame.file.split("/")[1:-1]:
                label = labels.get(folders[1], folders[1]) if folders[1:] else None
                boxes = point = None
        mark = Mark(
            file,
            place,
            (frame.file,),
            label=label and label_at(place, label),
            boxes=None
            if boxes is None
            else tuple(Drawn(label_at(place, box[0]), *box[1:], place) for box in boxes),
            point=point,
            split=split,
            recording=frame.recording,
            position=frame.frame,
            time_s=frame.time_s,
        )
        video = below[posixpath.basename(frame.video)].get(frame.video) if frame.video else None
        records[source] = Record(mark, frame.name, video, manifest.format)
    return manifest, records
