"""An export's files on disk: all of them or none, and over nothing."""

import errno
import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

from cellwarden.formats.contents import Files
from cellwarden.media.drafts import new_file, new_folder
from cellwarden.progress import Progress
from cellwarden.workspace.store import MediaStore
from cellwarden_annotations import copier


def write_files(
    folder: Path, store: MediaStore, media: Mapping[str, str], texts: Files, progress: Progress
) -> None:
    """`media` has the SHA-256 of each path. `texts` are made and written while those are copied.

    Pictures are copied, never linked: editing one must not change the workspace's.
    """
    root, made = str(folder), set[str]()

    def placed(path: str) -> str:
        if (below := path.rpartition("/")[0]) not in made:
            (folder / below).mkdir(parents=True, exist_ok=True)
            made.add(below)
        return f"{root}/{path}"

    shelves = {sha256[:2]: sha256 for sha256 in media.values()}
    shelves = {start: str(store.path(sha256).parent) for start, sha256 in shelves.items()}
    pairs = [(f"{shelves[sha256[:2]]}/{sha256}", placed(path)) for path, sha256 in media.items()]
    half = len(pairs) // 2
    with _copying(pairs[:half]) as first, _copying(pairs[half:]) as second:
        progress.step("Writing the labels")
        for path, text in texts:
            copier.create(placed(path), [text.encode()])
        for done in zip_longest(first, second, fillvalue=half):
            progress.step("Copying the pictures", sum(done), len(pairs))


@contextmanager
def _copying(pairs: list[tuple[str, str]]) -> Iterator[Iterator[int]]:
    """Starts at once. Gives the number of files that are done, now and then, until all are."""
    command = [sys.executable, "-I", "-S", copier.__file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        try:
            with process.stdin:
                process.stdin.write(json.dumps(pairs).encode())
            yield _counts(process)
        finally:
            process.kill()
            process.wait()


def _counts(process: subprocess.Popen[bytes]) -> Iterator[int]:
    assert process.stdout
    for said in map(json.loads, process.stdout):
        if isinstance(said, list):
            raise OSError(*said)
        yield said
    if process.wait():
        raise OSError(errno.EINTR, "the process that copies the pictures was ended")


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
