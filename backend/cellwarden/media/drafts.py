"""A new file that appears whole or not at all, and never over another."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cellwarden.errors import InputError


@contextmanager
def new_file(out: Path) -> Iterator[Path]:
    """A path on the same disk, which becomes `out` if the block ends well."""

    def check() -> None:
        if os.path.lexists(out):
            raise InputError(f"{out}: something is there already. Name a new file.")

    check()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".cellwarden-", dir=out.parent) as hidden:
        yield (draft := Path(hidden, out.name))
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        check()
        draft.rename(out)
