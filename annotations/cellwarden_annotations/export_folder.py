"""An export's files on disk: all of them or none, and over nothing."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path

from cellwarden.media.drafts import new_file, new_folder
from cellwarden.parallel import in_threads
from cellwarden.progress import Progress
from cellwarden.workspace.store import MediaStore

# Files that one thread writes at a go: handing over each by itself costs more than writing it.
_BATCH = 500
_CHUNK_BYTES = 2**16
_BINARY = getattr(os, "O_BINARY", 0)  # only Windows has it


def write_files(
    folder: Path,
    store: MediaStore,
    media: Mapping[str, str],
    texts: Mapping[str, str],
    progress: Progress,
) -> None:
    """By path: the SHA-256 of each file in `store`, and the text of each label file.

    Pictures are copied, never linked: editing one must not change the workspace's. Plain
    descriptors and strings, since `shutil` and `pathlib` double the time for small files.
    """
    for below in {path.rpartition("/")[0] for path in (*media, *texts)}:
        (folder / below).mkdir(parents=True, exist_ok=True)
    shelves = {sha256[:2]: sha256 for sha256 in media.values()}
    shelves = {start: str(store.path(sha256).parent) for start, sha256 in shelves.items()}
    root = str(folder)

    def write(paths: list[str]) -> int:
        for path in paths:
            if path in texts:
                _create(f"{root}/{path}", [texts[path].encode()])
                continue
            sha256 = media[path]
            source = os.open(f"{shelves[sha256[:2]]}/{sha256}", os.O_RDONLY | _BINARY)
            try:
                _create(f"{root}/{path}", iter(partial(os.read, source, _CHUNK_BYTES), b""))
            finally:
                os.close(source)
        return len(paths)

    # A folder takes one new file at a time, so the threads get pictures and labels in turn.
    turns = zip_longest(_batches(list(media)), _batches(list(texts)))
    done = 0
    for written in in_threads(write, (batch for turn in turns for batch in turn if batch)):
        done += written
        progress.step("Writing files", done, len(media) + len(texts))


def _batches(paths: list[str]) -> Iterator[list[str]]:
    return (paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH))


def _create(path: str, chunks: Iterable[bytes]) -> None:
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o666)
    try:
        for chunk in chunks:
            while chunk:
                chunk = chunk[os.write(file, chunk) :]
    finally:
        os.close(file)


@contextmanager
def draft_of(out: Path) -> Iterator[Path]:
    """A folder that becomes `out`, or the zip `out`, if the block ends well."""
    if out.suffix.lower() != ".zip":
        with new_folder(out) as folder:
            yield folder
        return
    with new_file(out) as packed:
        (folder := packed.with_name("files")).mkdir()
        yield folder
        with zipfile.ZipFile(packed, "w") as archive:  # pictures do not compress
            for path in sorted(folder.rglob("*")):
                archive.write(path, path.relative_to(folder))
                if path.is_file():
                    path.unlink()  # so the export takes its room once, not twice
