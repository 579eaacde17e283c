"""Copies the pairs of paths on standard input, and prints a line of JSON as it gets on.

A process of its own, since a thread would wait for the interpreter after each of its many calls
to the system. Plain descriptors, since `shutil` and `pathlib` double the time for small files.
"""

import json
import os
import sys
from collections.abc import Iterable
from functools import partial

_CHUNK_BYTES = 2**17
_REPORT_EVERY = 500
_BINARY = getattr(os, "O_BINARY", 0)  # only Windows has it


def create(path: str, chunks: Iterable[bytes]) -> None:
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o666)
    try:
        for chunk in chunks:
            while chunk:
                chunk = chunk[os.write(file, chunk) :]
    finally:
        os.close(file)


def _copy_all(pairs: list[list[str]]) -> None:
    for done, (source, target) in enumerate(pairs, 1):
        file = os.open(source, os.O_RDONLY | _BINARY)
        create(target, iter(partial(os.read, file, _CHUNK_BYTES), b""))
        os.close(file)
        if not done % _REPORT_EVERY:
            print(done, flush=True)  # which also ends this process, if its parent was killed


if __name__ == "__main__":
    try:
        _copy_all(json.load(sys.stdin))
    except OSError as error:
        print(json.dumps([error.errno, error.strerror, error.filename]))
