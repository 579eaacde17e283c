"""How a failure is worded, on the command line and in a job alike."""

import os

from cellwarden.errors import InputError


def cause_of(error: Exception) -> str:
    """What to tell the user of a failure: bad input, a full disk, or a fault of ours."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        named = isinstance(error.filename, str | bytes | os.PathLike)
        place = f"{os.fsdecode(error.filename)}: " if named else ""
        return f"{place}{str(error.strerror or error).rstrip('.')}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Take fewer or smaller files at a time."
    return f"{type(error).__name__}: {error}"
