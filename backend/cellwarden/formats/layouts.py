"""What the folders and file names of labelling tools' exports say, and what is only packing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path, PurePosixPath

from cellwarden.items import KO, OK, OK_SPELLINGS
from cellwarden.media.folders import SPLIT_FOLDERS, Placement, place
from cellwarden.media.sources import Source

UNBOXED = "without-boxes"
"""Where an export keeps frames on which no one has drawn, out of a trainer's way."""
_PACKING = re.compile(rf"(jpeg)?images?|imgs?|labels?|annotations?|data|default|{UNBOXED}")
# COCO's train2017, CVAT's obj_train_data, and instances_val.json.
_SPLIT_FOLDER = re.compile(r"(?:obj_)?([a-z]+?)(?:_data|[0-9]{4})?")
_ROBOFLOW_SUFFIX = re.compile(r"_[a-z]{3,4}\.rf\.[0-9a-z]{20,32}$", re.IGNORECASE)
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(?:-|__)")
"""What Label Studio puts before the name of a file."""


@lru_cache(4096)
def split_of(folder: str) -> str | None:
    found = _SPLIT_FOLDER.fullmatch(folder.strip().casefold())
    return SPLIT_FOLDERS.get(found[1]) if found else None


def innermost_split(folders: Sequence[str]) -> str | None:
    return next(filter(None, map(split_of, reversed(folders))), None)


def split_in_name(file: Source) -> str | None:
    """As in instances_val2017.json and train_labels.csv."""
    return innermost_split(re.split(r"[\W_]+", file.inner.stem))


@lru_cache(4096)
def unpacked(folders: tuple[str, ...]) -> tuple[str, ...]:
    """The folders that say something: the same for labels/val/day and valid/images/day."""
    return tuple(
        split_of(folder) or folder
        for folder in folders
        if not _PACKING.fullmatch(folder.casefold())
    )


def place_all(
    sources: Sequence[Source], label: str | None, described: Collection[Path], *, by_boxes: bool
) -> list[Placement]:
    """Where each file belongs. In the roots that label files describe, folders are no labels.

    A cell's `ok` and `ko` folders still are.
    """
    by_root: dict[Path, list[Source]] = defaultdict(list)
    for source in sources:
        by_root[source.root].append(source)
    placed: dict[Source, Placement] = {}
    for root, inside in by_root.items():
        plain = list(_as_first_named(inside))
        if not by_boxes and root not in described:
            placed.update(zip(inside, place(plain, label), strict=True))
            continue
        plain = list(_without_packing(plain, keep_labels=not by_boxes))
        folders = {root.name, *(folder for source in plain for folder in source.inner.parts[:-1])}
        if not by_boxes and (label or any(map(_is_label, folders))):
            places = place(plain, label)
        else:  # given a label, `place` takes the folders for recordings
            places = [replace(where, label=None) for where in place(plain, OK)]
        placed.update(zip(inside, places, strict=True))
    return [placed[source] for source in sources]


def _is_label(folder: str) -> bool:
    return folder.strip().lower() in (*OK_SPELLINGS, KO)


def _as_first_named(sources: Sequence[Source]) -> Iterable[Source]:
    """Tools add a hash to each name, which would make every frame a recording of its own."""
    prefixes = {found[0] for s in sources if (found := UPLOAD_PREFIX.match(s.inner.name))}
    # A date has eight digits too, but it has no letters, and files share it.
    hashed = len(prefixes) == len(sources) and not all(p[:8].isdigit() for p in prefixes)
    for source in sources:
        stem = _ROBOFLOW_SUFFIX.sub("", source.inner.stem)
        stem = UPLOAD_PREFIX.sub("", stem) if hashed else stem
        renamed = stem and stem != source.inner.stem
        yield replace(source, inner=source.inner.with_stem(stem)) if renamed else source


def _without_packing(sources: Sequence[Source], *, keep_labels: bool) -> Iterable[Source]:
    levels = zip(*{source.inner.parts[:-1] for source in sources}, strict=False)
    shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    # What stands above the one images folder, such as VOCdevkit/VOC2012, is no recording.
    above = max((at for at, f in enumerate(shared) if _PACKING.fullmatch(f.casefold())), default=0)
    for source in sources:
        *folders, name = source.inner.parts
        kept = [f for at, f in enumerate(folders) if at >= above or split_of(f) or _is_label(f)]
        kept = [
            folder
            for folder in unpacked(tuple(kept))
            if keep_labels or not (_is_label(folder) or folder.lower().startswith("unlabel"))
        ]
        yield replace(source, inner=PurePosixPath(*kept, name))
