"""Finding the picture that a label file means, among those that the user named or has imported.

Only names are compared. No path or address in a label file is ever opened.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import unquote

from cellwarden.errors import InputError
from cellwarden.formats.layouts import UPLOAD_PREFIX, innermost_split, split_in_name, unpacked
from cellwarden.formats.marks import Mark
from cellwarden.media.sources import IMAGES, VIDEOS, readable

T = TypeVar("T")

_KNOWN_SUFFIXES = IMAGES | VIDEOS | {".txt", ".xml"}
_ELSEWHERE = re.compile(r"/|[a-z][a-z0-9+.-]*:/|data:")


class _Name(NamedTuple):
    folders: tuple[str, ...]
    stem: str
    suffix: str


def _name(path: str) -> _Name:
    *folders, file = path.split("/")
    stem, suffix = posixpath.splitext(file)
    if suffix not in _KNOWN_SUFFIXES:
        stem, suffix = file, ""
    return _Name(unpacked(tuple(f for f in folders if f not in ("", ".", ".."))), stem, suffix)


class Catalogue(Generic[T]):
    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        """Each entry is a path below what the user named, and what it stands for."""
        self._by_stem: dict[str, list[tuple[_Name, str, T]]] = defaultdict(list)
        self._by_place: dict[object, list[tuple[_Name, str, T]]] = defaultdict(list)
        self._folders: set[str] = set()
        for path, target in entries:
            name = _name(path.casefold())
            self._by_stem[name.stem].append((name, path, target))
            self._by_place[name[:2]].append((name, path, target))
            self._folders.update(name.folders)

    def has_stem(self, stem: str) -> bool:
        return stem.casefold() in self._by_stem

    def find(self, mark: Mark) -> T | None:
        """Where two folders hold the name, the one that lies as the label file says or lies."""
        beside = "/".join(mark.file.inner.parts[:-1]).casefold()
        for written in _spellings(mark.names):
            wanted = _name(written)
            # A path on the machine that wrote the file says little of where the picture is now.
            here = written if not _ELSEWHERE.match(written) else posixpath.basename(written)
            near = _name(posixpath.normpath(posixpath.join(beside, here))).folders
            entries = self._by_place.get((near, wanted.stem)) if here == written else None
            entries = entries or [
                entry
                for entry in self._by_stem.get(wanted.stem, ())
                if self._may_be(entry[0].folders, near)
            ]
            if entries:
                return self._best(mark, wanted, near, entries)
        return None

    def _may_be(self, folders: tuple[str, ...], near: tuple[str, ...]) -> bool:
        """The labels of a missing day/1.jpg must not land on night/1.jpg."""
        splits = innermost_split(folders), innermost_split(near)
        if all(splits) and splits[0] != splits[1]:
            return False
        return self._folders.intersection(near) <= set(folders)

    def _best(
        self, mark: Mark, wanted: _Name, near: tuple[str, ...], entries: list[tuple[_Name, str, T]]
    ) -> T:
        if len(entries) == 1:
            return entries[0][2]
        hints = {*near, *wanted.folders, mark.split or split_in_name(mark.file)}

        def likeness(entry: tuple[_Name, str, T]) -> tuple[int, bool, bool, bool]:
            name, target = entry[0], entry[2]
            same_root = getattr(target, "root", None) == mark.file.root
            shared = len(hints.intersection(name.folders))
            return shared, name.suffix == wanted.suffix, hints >= set(name.folders), same_root

        first, second, *_ = sorted(entries, key=likeness, reverse=True)
        if likeness(first) == likeness(second) and first[2] != second[2]:
            raise InputError(
                f"{mark.place}: '{mark.names[0]}' may be {first[1]} or {second[1]}. "
                "Give the folder with the name, or import one folder at a time."
            )
        return first[2]


def _spellings(names: Iterable[str]) -> Iterator[str]:
    """Each name as it stands, then as it was before Label Studio made an address of it."""
    for name in names:
        written = readable(name.strip().encode(errors="replace").decode())
        yield (written := written.replace("\\", "/").casefold())
        # /data/local-files/?d=day/1.jpg has the path in its query; a signed address has a key.
        path, _, query = written.partition("?")
        inside = re.match(r"(?:d|filepath)=([^&]*)", query)
        folder, slash, file = unquote(f"/{inside[1]}" if inside else path).rpartition("/")
        yield folder + slash + file
        yield folder + slash + UPLOAD_PREFIX.sub("", file)
