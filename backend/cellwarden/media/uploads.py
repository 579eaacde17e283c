"""Uploaded files, on disk under the names that their users gave them."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from cellwarden.errors import InputError
from cellwarden.media.sources import readable

_LONGEST_NAME_BYTES = 200


def save_upload(folder: Path, name: str, data: bytes | memoryview) -> Path:
    """Each in a folder of its own, since two uploads may share a name."""
    folder.mkdir(exist_ok=True)
    name = readable(PureWindowsPath(name).name).lstrip(".")
    name = name.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore") or "upload"
    path = Path(tempfile.mkdtemp(dir=folder)) / name
    path.write_bytes(data)
    return path


def without_folder(message: str, folder: Path) -> str:
    """`message` with each upload in `folder` called by its name alone."""
    separator = re.escape(os.sep)
    return re.sub(rf"{re.escape(readable(str(folder)))}{separator}\w+{separator}", "", message)


@contextmanager
def named_as_uploaded(folder: Path) -> Iterator[None]:
    """Likewise for the message of any bad input."""
    try:
        yield
    except InputError as error:
        raise InputError(without_folder(str(error), folder)) from None
