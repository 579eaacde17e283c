"""A user's file as bytes or text, within a limit."""

from cellwarden.errors import InputError
from cellwarden.media.sources import Source


def read_bytes(file: Source, limit: int) -> bytes:
    try:
        if not file.path.is_file():
            raise InputError(f"{file.shown}: not a plain file.")
        if file.path.stat().st_size > limit:
            raise InputError(f"{file.shown}: the file is over the limit of {limit >> 20} MB.")
        return file.path.read_bytes()
    except OSError as error:
        raise InputError(f"{file.shown}: {error.strerror}.") from None


def read_text(file: Source, limit: int) -> str:
    try:
        return read_bytes(file, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file.shown}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
