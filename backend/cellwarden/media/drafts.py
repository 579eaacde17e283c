"""A new file or folder that appears whole or not at all, and never over another."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from cellwarden.errors import InputError

_HIDDEN = ".cellwarden-draft-"
_LOCK, _DRAFT = "lock", "draft"


@contextmanager
def new_file(out: Path, *, replace: bool = False) -> Iterator[Path]:
    """A path on the same disk, which becomes `out` if the block ends well."""

    def check() -> None:
        if os.path.lexists(out) and not replace:
            raise InputError(f"{out}: something is there already. Name a new file.")

    check()
    with _hidden_in(out.parent, out) as hidden:
        yield (draft := hidden / out.name)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        check()
        draft.replace(out)


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """An empty folder on the same disk, which becomes `out` if the block ends well."""

    def check() -> None:
        empty = out.is_dir() and all(path.name.startswith(_HIDDEN) for path in out.iterdir())
        if os.path.lexists(out) and not empty:
            raise InputError(f"{out}: something is there already. Name a new or an empty folder.")

    check()
    # An empty folder may be a drive's own, or the one that the user stands in: it has to stay.
    there = out.is_dir()
    with _hidden_in(out if there else out.parent, out) as hidden:
        (draft := hidden / "folder").mkdir()
        yield draft
        check()
        if there:
            for part in list(draft.iterdir()):
                part.rename(out / part.name)
        else:
            draft.rename(out)


@contextmanager
def _hidden_in(parent: Path, out: Path) -> Iterator[Path]:
    """A folder that is gone afterwards. Those of killed processes go too."""
    parent.mkdir(parents=True, exist_ok=True)
    for other in parent.glob(f"{_HIDDEN}*"):
        # Its owner takes the lock before it makes the draft, and the system frees a dead one's.
        with suppress(OSError):
            if not other.is_symlink() and (other / _DRAFT).exists():
                with FileLock(other / _LOCK, blocking=False):
                    shutil.rmtree(other, ignore_errors=True)
    try:
        with (
            tempfile.TemporaryDirectory(
                prefix=_HIDDEN, dir=parent, ignore_cleanup_errors=True
            ) as hidden,
            FileLock(Path(hidden, _LOCK)),
        ):
            (draft := Path(hidden, _DRAFT)).mkdir()
            yield draft
    except OSError as error:
        # The user knows `out`, and has never heard of the draft.
        if error.errno and any(_HIDDEN in str(n) for n in (error.filename, error.filename2)):
            raise OSError(error.errno, error.strerror, str(out)) from error
        raise
