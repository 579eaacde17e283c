"""Opening a zip that someone else made: an import, a workbook, a pack or a backup."""

import os
import zipfile
import zlib
from pathlib import Path

from cellwarden.errors import InputError

MAX_FILES = 1_000_000
# Footage hardly compresses; a large zip that shrank this much is a bomb or holds nothing to see.
MAX_RATIO = 200
_SMALL_BYTES = 2**28
MAX_NAME = 1024
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
"""What opening or reading a damaged zip raises."""
_UNIX, _MARKED_UTF_8 = 3, 0x800


def name_of(member: zipfile.ZipInfo) -> str:
    """macOS and Linux store the file system's own bytes, and need not mark them as UTF-8."""
    if member.create_system == _UNIX and not member.flag_bits & _MARKED_UTF_8:
        return os.fsdecode(member.orig_filename.encode("cp437"))
    return member.filename


def open_zip(
    path: Path, shown: str, max_bytes: float, max_files: float = MAX_FILES
) -> zipfile.ZipFile:
    """Refused by its directory alone. `zipfile` reads no member past its stated size."""
    archive = zipfile.ZipFile(path)
    members = archive.infolist()
    size, cause = sum(member.file_size for member in members), ""
    if len(members) > max_files:
        cause = f"over the limit of {max_files:,} files"
    elif size > max_bytes:
        cause = f"unpacks to {size / 2**30:,.1f} GB, over the limit of {max_bytes / 2**30:.3g} GB"
    elif size > max(_SMALL_BYTES, MAX_RATIO * path.stat().st_size):
        cause = f"unpacks to {size / 2**30:,.1f} GB, over the limit of {MAX_RATIO} times its size"
    elif any(member.header_offset < 0 for member in members):
        cause = "the zip cannot be read (its directory is damaged)"
    elif any(len(member.filename) > MAX_NAME for member in members):
        cause = f"a name in it is over the limit of {MAX_NAME:,} characters"
    elif any(member.flag_bits & 1 for member in members):
        cause = "the zip has a password. Unpack it first"
    # Any other method is unpacked in steps of no bounded size, or not at all.
    elif {m.compress_type for m in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        cause = "the zip is packed by a method other than Deflate. Unpack it first"
    if cause:
        archive.close()
        raise InputError(f"{shown}: {cause}.")
    return archive
