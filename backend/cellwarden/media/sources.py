"""The files behind the paths that a user names: single files, folders and zips."""

import os
import re
import shutil
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from cellwarden.errors import InputError
from cellwarden.media.zips import DAMAGE, MAX_FILES, name_of, open_zip

# HEIC cannot be read. It is listed so that a phone's photos are refused by name, not passed over.
IMAGES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .tif .tiff .bmp .webp .avif .ppm .pgm .pnm .heic .heif".split()  # noqa: SIM905
)
VIDEOS = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .ts .mts .m2ts .wmv .asf .flv .ogv .3gp .gif "  # noqa: SIM905
    ".h264 .h265 .mjpeg .mjpg .dav".split()
)
MAX_UNPACKED_BYTES = 64 * 2**30
# What systems leave behind, the lock file of an open workbook, and the answer masks of MVTec-style
# sets, which are not frames.
_STRAY = re.compile(
    r"\..*|__macosx|@eadir|\$recycle\.bin|system volume information|thumbs\.db|desktop\.ini"
    r"|~\$.*|ground_truth",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    """One file that the user brought."""

    path: Path
    """Where its bytes are now."""
    shown: str
    """What to call it in messages and results."""
    root: Path
    """The folder or zip that the user named; for a single file, its folder."""
    inner: PurePosixPath
    """Its place below `root`."""

    @property
    def suffix(self) -> str:
        return self.inner.suffix.lower()


@dataclass(frozen=True)
class Found:
    sources: list[Source]
    passed_over: list[Source]
    """Files of other kinds inside the folders and zips."""


def find_sources(
    paths: str | Path | Iterable[str | Path],
    scratch: Path,
    suffixes: Collection[str] = IMAGES | VIDEOS,
) -> Found:
    """Every file with one of `suffixes`, in natural order. Zips are unpacked into `scratch`."""
    found = Found([], [])
    seen: set[str] = set()
    for number, given in enumerate([paths] if isinstance(paths, str | Path) else paths):
        path = Path(given).expanduser()
        files = _files(path, suffixes, scratch / f"zip-{number}") if str(given) else []
        if not any(source.suffix in suffixes for source in files):
            raise InputError(
                f"{readable(str(given))}: nothing to read here. "
                f"Expected a folder, a zip or files ending in {', '.join(sorted(suffixes))}."
            )
        for source in sorted(files, key=lambda source: natural_order(str(source.inner))):
            place = os.path.abspath(source.path)  # noqa: PTH100 - links are files of their own
            if place not in seen:
                seen.add(place)
                (found.sources if source.suffix in suffixes else found.passed_over).append(source)
    return found


def readable(name: str) -> str:
    """A file name as text that can be stored and printed, spelled one way on every system."""
    text = unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", text)


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts frame 2 before frame 10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)]


def _files(path: Path, suffixes: Collection[str], scratch: Path) -> list[Source]:
    shown = readable(str(path))
    try:
        path.stat()
        if path.is_dir():
            return _counted(_walk(path), shown)
        if not path.is_file():
            return []
        if path.suffix.lower() == ".zip":
            return list(_unpack(path, suffixes, scratch))
    except OSError as error:
        place = readable(str(error.filename or path))
        raise InputError(f"{place}: {error.strerror or error}.") from None
    return [Source(path, shown, path.parent, PurePosixPath(readable(path.name)))]


def _counted(sources: Iterator[Source], shown: str) -> list[Source]:
    listed = []
    for source in sources:
        listed.append(source)
        if len(listed) > MAX_FILES:
            raise InputError(f"{shown}: over the limit of {MAX_FILES:,} files.")
    return listed


def _walk(root: Path) -> Iterator[Source]:
    def fail(error: OSError) -> None:
        raise error

    visited = set()
    for folder, folders, names in os.walk(root, onerror=fail, followlinks=True):
        here = Path(folder)
        if here.resolve() in visited or (here / "cellwarden.duckdb").exists():
            folders.clear()  # a link that loops, or a workspace kept beside the footage
            continue
        visited.add(here.resolve())
        folders[:] = sorted(name for name in folders if not _STRAY.fullmatch(name))
        below = PurePosixPath(readable(here.relative_to(root).as_posix()))
        for name in names:
            if not _STRAY.fullmatch(name):
                path = here / name
                yield Source(path, readable(str(path)), root, below / readable(name))


def _unpack(path: Path, suffixes: Collection[str], scratch: Path) -> Iterator[Source]:
    shown = place = readable(str(path))
    try:
        with open_zip(path, shown, MAX_UNPACKED_BYTES) as archive:
            scratch.mkdir()
            for number, member in enumerate(archive.infolist()):
                name = readable(name_of(member).replace("\\", "/"))
                parts = [part for part in name.split("/") if part not in ("", ".", "..")]
                if name.endswith("/") or not parts or any(map(_STRAY.fullmatch, parts)):
                    continue
                inner = PurePosixPath(*parts)
                place = f"{shown}/{inner}"
                # Members are written under numbers, so no name in a zip can lead out of `scratch`.
                source = Source(scratch / str(number), place, path, inner)
                if source.suffix in suffixes:
                    with archive.open(member) as packed, source.path.open("wb") as file:
                        shutil.copyfileobj(packed, file)
                yield source
    except DAMAGE as error:
        raise InputError(f"{place}: the zip cannot be read ({error}).") from None
