"""Telling label files apart, and reading each with its format's module."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from cellwarden.errors import InputError
from cellwarden.formats import coco, label_studio, manifest, table, voc, yolo
from cellwarden.formats.layouts import split_in_name, split_of, unpacked
from cellwarden.formats.manifest import Manifest, Record
from cellwarden.formats.marks import Mark, label_at
from cellwarden.formats.parsing import MAX_SET_BYTES, read_json, read_lines
from cellwarden.media.sources import Source
from cellwarden.progress import Progress

SUFFIXES = frozenset({".json", ".xml", *table.SUFFIXES, *yolo.SUFFIXES})
CVAT_FRAME = re.compile(r"frame_([0-9]{6,9})(?:\.\w+)?")
"""How CVAT names a video's frames: by their number among all of them, from 0."""
# What tools put beside the labels, and which says nothing more.
_BY_PRODUCTS = re.compile(r"notes\.json|labelmap\.txt|readme\.\w+\.txt|default\.txt")

_Folder = tuple[Path, tuple[str, ...]]


@dataclass
class Described:
    """All that the label files of one import say."""

    marks: list[Mark] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    """In the files' own order."""
    manifests: list[Manifest] = field(default_factory=list)
    records: dict[Source, Record] = field(default_factory=dict)
    split_folders: dict[_Folder, str] = field(default_factory=dict)
    """The folders that a data.yaml gives to a split, whatever their names."""
    unread: list[Source] = field(default_factory=list)
    """Files that hold no labels."""

    def split_of(self, source: Source) -> str | None:
        folders = unpacked(source.inner.parts[:-1])
        named = ((source.root, folders[:depth]) for depth in range(len(folders), 0, -1))
        return next(filter(None, map(self.split_folders.get, named)), None)


def read_label_files(
    files: Sequence[Source],
    media: Sequence[Source],
    is_picture: Callable[[str], bool],
    classes: Sequence[str],
    progress: Progress,
) -> Described:
    """`is_picture` says whether a picture has this stem. `classes` name YOLO's ids."""
    described = Described()
    names = {n: label_at("--classes", name) for n, name in enumerate(classes)}
    given = yolo.Legend("--classes", names) if names else None
    legends = _Legends(described, [file for file in files if yolo.is_legend(file)], given)

    for file in progress.track("Reading labels", [f for f in files if not yolo.is_legend(f)]):
        marks: Sequence[Mark] | None = None
        if file.suffix == ".json":
            marks = _read_json(described, file, media)
        elif file.suffix == ".xml":
            marks = [mark] if (mark := voc.read(file)) else None
        elif file.suffix in table.SUFFIXES:
            marks = table.read(file)
        elif "ImageSets" in file.inner.parts:
            marks = _read_split_list(file, split) if (split := split_of(file.inner.stem)) else []
        elif is_picture(file.inner.stem) or CVAT_FRAME.fullmatch(file.inner.name):
            marks = [yolo.read(file, legends.of(file))]
        elif split := split_of(file.inner.stem):
            marks = _read_split_list(file, split)
        elif any(map(yolo.LABEL_FOLDER.fullmatch, (file.root.name, *file.inner.parts[:-1]))):
            marks = [yolo.read(file, legends.of(file))]

        if marks is not None:
            described.marks += marks
            if file.suffix != ".txt" and (split := split_in_name(file)) and len(marks) > 1:
                described.marks += [
                    Mark(file, m.place, m.names, split=split, position=m.position, listed=True)
                    for m in marks
                ]
        elif not _BY_PRODUCTS.fullmatch(file.inner.name.lower()):
            described.unread.append(file)
    return described


def _read_json(described: Described, file: Source, media: Sequence[Source]) -> list[Mark] | None:
    data = read_json(file)
    if manifest.is_manifest(data):
        about, records = manifest.read(file, data, media)
        described.manifests.append(about)
        described.records |= records
        described.classes += [label_at(file.shown, name) for name in about.classes]
        return []
    if coco.is_coco(data):
        marks, classes = coco.read(file, data)
        described.classes += classes
        return marks
    return label_studio.read(file, data) if label_studio.is_export(data) else None


def _read_split_list(file: Source, split: str) -> list[Mark]:
    """VOC's ImageSets/Main/val.txt and Darknet's train.txt: a picture a line."""
    lines = read_lines(file, MAX_SET_BYTES)
    return [Mark(file, place, (line,), split=split, listed=True) for place, line in lines]


class _Legends:
    """The class names that hold for each YOLO file: those in the nearest folder above it."""

    def __init__(
        self, described: Described, files: Sequence[Source], given: yolo.Legend | None
    ) -> None:
        self._given = given
        self._found: dict[_Folder, list[yolo.Legend]] = defaultdict(list)
        described.classes += given.names.values() if given else ()
        for file in files:
            if not (legend := yolo.read_legend(file)):
                described.unread.append(file)
                continue
            above = file.inner.parts[:-1]
            self._found[file.root, above].append(legend)
            described.classes += () if given else legend.names.values()
            for path, split in legend.splits.items():
                folders = unpacked((*above, *PurePosixPath(path.replace("\\", "/")).parts))
                described.split_folders.setdefault((file.root, folders), split)

    def of(self, file: Source) -> yolo.Legend | None:
        if self._given:
            return self._given
        above = ((file.root, file.inner.parts[:at]) for at in range(len(file.inner.parts))[::-1])
        nearest = next((self._found[folder] for folder in above if folder in self._found), None)
        legends = nearest or [legend for found in self._found.values() for legend in found]
        for other in legends[1:]:
            if other.names != legends[0].names:
                raise InputError(
                    f"{legends[0].shown} and {other.shown} give different classes. "
                    "Remove one, or give the names in order with --classes."
                )
        return legends[0] if legends else None
