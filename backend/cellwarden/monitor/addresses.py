"""The addresses of sources and PLCs, and keeping their passwords out of sight."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from cellwarden.access.loopback import is_loopback
from cellwarden.errors import InputError
from cellwarden.media.sources import IMAGES, readable

# Only these variables: a set-up that someone else wrote must not send any other one to a host.
_SECRET = re.compile(r"\$\{(CELLWARDEN_SECRET\w*)\}")
# A password may hold any character, so it is taken to run to the last @.
_LOGIN = re.compile(r"^((?:[^:/@]+:/+)?[^:/@]*:(?!//))(.+)(?=@)", re.DOTALL)
# Some cameras take it in the path or the query.
_PARAMETER = re.compile(
    r"((?:pass(?:word|wd)?|pwd|pw|token|secret|key|auth)=)([^&]+)", re.IGNORECASE
)
_USB = re.compile(r"(?:usb:)?([0-9]{1,3})|(/dev/(?:video[0-9]+|v4l/by-[a-z]+/[^/]+))")
_PORT = re.compile(r"/dev/(tty|cu\.|pts/|serial/by-[a-z]+/)[^/]+|COM[0-9]+")
_TABLES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}

Kind = Literal["video", "rtsp", "usb", "table", "serial", "socket"]


def without_password(address: str) -> str:
    def hidden(found: re.Match[str]) -> str:
        return found[0] if _SECRET.fullmatch(found[2]) else f"{found[1]}***"

    address = _LOGIN.sub(hidden, address)
    return _PARAMETER.sub(hidden, address) if "://" in address else address


def names_a_file(source: str) -> bool:
    return not ("://" in source or _USB.fullmatch(source) or _PORT.fullmatch(source))


@dataclass(frozen=True)
class Url:
    shown: str
    scheme: str
    host: str
    port: int | None
    path: str = field(repr=False)
    options: Mapping[str, str] = field(repr=False)
    user: str
    password: str = field(repr=False)
    whole: str = field(repr=False)

    @classmethod
    def parse(cls, address: str) -> Self:
        shown = readable(without_password(address))

        def secret(found: re.Match[str]) -> str:
            if found[1] not in os.environ:
                raise InputError(f"{shown}: the variable {found[1]} is not set.")
            return quote(os.environ[found[1]], safe="")

        def escaped(found: re.Match[str]) -> str:
            return found[1] + quote(found[2], safe="%")

        whole = _LOGIN.sub(escaped, _SECRET.sub(secret, address))
        try:
            parts = urlsplit(whole)
            port = parts.port
        except ValueError:
            raise InputError(f"{shown}: the host or the port cannot be read.") from None
        if not parts.hostname and parts.scheme != "serial":
            raise InputError(f"{shown}: no host is named.")
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        where = parts.scheme, parts.hostname or "", port, parts.path
        return cls(shown, *where, dict(parse_qsl(parts.query)), user, password, whole)

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)

    def check_options(self, *known: str) -> None:
        if unknown := [name for name in self.options if name not in known]:
            raise InputError(
                f"{self.shown}: no option is named '{unknown[0]}'. "
                f"Options: {', '.join(known) or 'none'}."
            )

    def number(self, option: str, default: int, low: int, high: int) -> int:
        text = self.options.get(option, str(default))
        if not re.fullmatch("[0-9]{1,9}", text) or not low <= int(text) <= high:
            raise InputError(f"{self.shown}: {option} is a whole number from {low} to {high}.")
        return int(text)


@dataclass(frozen=True)
class Address:
    """Where a source's frames or rows come from."""

    kind: Kind
    shown: str
    target: str = field(repr=False)
    """A path, a device, a host or a whole URL."""
    number: int = 0
    """A socket's port, or a serial port's baud rate."""

    @classmethod
    def parse(cls, source: str, folder: Path) -> Self:
        """A file that is not named in full is sought in `folder`."""
        if names_a_file(source):
            return cls._file(source, folder)
        if usb := _USB.fullmatch(source):
            return cls("usb", f"usb:{usb[1]}" if usb[1] else readable(source), usb[1] or source)
        url = Url.parse(f"serial://{source}" if _PORT.fullmatch(source) else source)
        if url.scheme in ("rtsp", "rtsps"):
            return cls("rtsp", url.shown, url.scheme + url.whole[len(url.scheme) :])
        if url.scheme == "serial":
            url.check_options("baud")
            baud = url.number("baud", 115_200, 50, 12_000_000)
            return cls("serial", url.shown, url.host.upper() or url.path, baud)
        if url.scheme == "tcp" and url.port:
            url.check_options()
            return cls("socket", url.shown, url.host, url.port)
        raise InputError(
            f"{url.shown}: a source is a file, usb:0, rtsp://HOST/PATH, tcp://HOST:PORT or "
            "serial:///dev/PORT."
        )

    @classmethod
    def _file(cls, source: str, folder: Path) -> Self:
        path = folder / Path(source).expanduser()
        if not os.path.isfile(path):  # noqa: PTH113 - it bears any text, however long
            raise InputError(f"{readable(without_password(source))}: there is no such file.")
        if path.suffix.lower() in IMAGES:
            raise InputError(f"{readable(source)}: a still is no live source. Use `score` on it.")
        kind: Kind = "table" if path.suffix.lower() in _TABLES else "video"
        return cls(kind, readable(path.name), str(path))

    @property
    def is_file(self) -> bool:
        return self.kind in ("video", "table")

    @property
    def gives_rows(self) -> bool:
        return self.kind in ("table", "serial", "socket")
