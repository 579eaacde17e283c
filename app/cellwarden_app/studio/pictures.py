"""A frame at its full size and with no loss, since the studio zooms in and raises the contrast."""

from pathlib import Path

from cellwarden.media.images import read_picture, to_png

_JPEG = b"\xff\xd8\xff"


def for_the_browser(path: Path) -> bytes:
    """A JPEG as it is, and anything else as a PNG."""
    data = path.read_bytes()
    return data if data.startswith(_JPEG) else to_png(read_picture(path))
