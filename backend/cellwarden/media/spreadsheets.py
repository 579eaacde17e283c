"""Rows for a spreadsheet. A cell that looks like a formula stays text."""

import csv
import io
import re
from collections.abc import Iterable

# What a spreadsheet would run, and the apostrophe that stops it. Where the decimal mark is a
# comma, Excel starts a new cell at each semicolon.
_START, _FORMULA = "(?:^|(?<=;))", r"(?='*[=+\-@\t\r])"
_UNGUARDED, _GUARDED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")


def to_cell(text: str | None) -> str:
    return _UNGUARDED.sub("'", text or "")


def from_cell(cell: str) -> str:
    return _GUARDED.sub("", cell) if "'" in cell else cell


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([to_cell(c) if isinstance(c, str) else c for c in r] for r in rows)
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that this is UTF-8
