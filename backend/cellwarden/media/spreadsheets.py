"""Rows for a spreadsheet. A cell that looks like a formula stays text."""

import csv
import io
import re
from collections.abc import Iterable

# What a spreadsheet would run, and the apostrophe that stops it.
_FORMULA = re.compile(r"(?='*[=+\-@\t\r])")


def to_cell(text: str | None) -> str:
    return f"'{text}" if text and _FORMULA.match(text) else text or ""


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([to_cell(c) if isinstance(c, str) else c for c in r] for r in rows)
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that this is UTF-8
