"""CSV and Excel files as columns of text, each row knowing its place in the file."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cellwarden.errors import InputError
from cellwarden.media.headers import HEAD_ROWS, IsHeader, Layout, Row, find_layout
from cellwarden.media.sources import Source
from cellwarden.media.table import Table
from cellwarden.media.texts import read_text
from cellwarden.media.workbooks import sheet_rows

SHEETS = frozenset((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"))
TABLES = SHEETS | {".csv", ".tsv"}
MAX_BYTES = 2**30
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000
MAX_LINE = 1_000_000
# Where two fit equally well the earlier one is taken: commas may be decimal commas.
_SEPARATORS = ";\t|,"
_HEAD_CHARACTERS = 2**21
_ROWS_AT_ONCE = 20_000


def read_tables(file: Source, is_header: IsHeader | None = None) -> list[Table]:
    """The table of a text file, or that of each visible sheet; none where no table is found.

    `is_header` tells the header from titles and notes, by its cells. Without it the table is
    taken to hold numbers, and may have no header.
    """
    return list(_sheets(file, is_header) if file.suffix in SHEETS else _text(file, is_header))


def _text(file: Source, is_header: IsHeader | None) -> Iterator[Table]:
    text = read_text(file, MAX_BYTES)
    _check_lines(file, text)
    found: dict[str, Layout] = {}
    for separator in _SEPARATORS if is_header else f"{_SEPARATORS} ":
        head: list[Row] = []
        # Quotes may make sense only with another separator.
        with suppress(InputError):
            for line, cells in islice(_rows(file, text[:_HEAD_CHARACTERS], separator), HEAD_ROWS):
                head.append((line, cells[: MAX_COLUMNS + 1]))
        if layout := find_layout(head, is_header):
            found[separator] = layout
    if not found:
        return
    separator = max(found, key=lambda separator: found[separator].fit)
    layout, where = found[separator], f"{file.shown}, line"
    if is_header and layout.width == 1:
        separator = "\x1f"  # one column of text has no separator, and a cell may hold any of them
    rows = (row for row in _rows(file, text, separator) if row[0] >= layout.first_line)
    body = _regular(file, text, separator, layout) or _gathered(where, rows, layout)
    yield _table(file, None, separator, layout, *body)


def _check_lines(file: Source, text: str) -> None:
    start = 0
    while len(text) - start > MAX_LINE:
        end = max(text.rfind(mark, start, start + MAX_LINE + 1) for mark in "\r\n")
        if end < 0:
            line = text.count("\n", 0, start) + 1
            raise InputError(
                f"{file.shown}, line {line}: over the limit of {MAX_LINE:,} characters."
            )
        start = end + 1


def _rows(file: Source, text: str, separator: str) -> Iterator[Row]:
    # A StringIO would take four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file.shown}, line {line}: check the quotes here ({error}).") from None


def _regular(file: Source, text: str, separator: str, layout: Layout) -> tuple[Any, Any] | None:
    """Ten times as fast as `_gathered`, where every row is one line and has every cell."""
    lines = max(text.count("\n"), text.count("\r")) + (text[-1] not in "\r\n")
    _check_size(file.shown, max(layout.width, layout.written), lines)
    if f'{separator} "' in text or separator == " " or text.count('"') % 2:
        return None
    names = [str(column) for column in range(layout.written)]
    try:
        read = pyarrow.csv.read_csv(
            pa.py_buffer(text.encode()),
            pyarrow.csv.ReadOptions(skip_rows=layout.first_line - 1, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    numbers = np.arange(layout.first_line, lines + 1)
    return (read.columns, numbers) if len(numbers) == read.num_rows else None


def _gathered(where: str, rows: Iterable[Row], layout: Layout) -> tuple[Any, Any]:
    columns: list[list[Any]] = [[] for _ in range(layout.width)]
    lines: list[int] = []
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        for line, cells in some:
            if len(cells) > layout.width and any(map(_written, cells[layout.width :])):
                raise layout.too_wide(f"{where} {line}", len(cells))
            lines.append(line)
        turned = zip_longest(*(cells for _, cells in some), [None] * layout.width)
        for column, values in zip(columns, turned, strict=False):
            column.append(_strings(values[:-1]))
    return [pa.chunked_array(column, pa.string()) for column in columns], np.array(lines, int)


def _strings(values: Sequence[Any]) -> Any:
    try:
        return pa.array(values).cast(pa.string()).fill_null("")
    except pa.ArrowException:  # a sheet's column of mixed kinds
        return pa.array(map(_written, values), pa.string())


def _written(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _check_size(shown: str, width: int, rows: int) -> None:
    if width > MAX_COLUMNS or width * rows > MAX_CELLS:
        raise InputError(
            f"{shown}: over the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
        )


def _table(
    file: Source, sheet: str | None, separator: str, layout: Layout, columns: Any, lines: Any
) -> Table:
    """Without blanks around cells, empty rows, comments and repeats of the header."""
    columns = [pc.utf8_trim_whitespace(column) for column in columns]
    filled = np.zeros(len(lines), np.int16)
    for number, column in enumerate(columns):
        has = pc.not_equal(column, "").to_numpy()
        if number >= layout.width and has.any():
            place = f"{file.shown}, line {lines[has.argmax()]}"
            raise layout.too_wide(place, len(columns))
        filled += has
    columns += [pa.chunked_array([pa.repeat("", len(lines))])] * (layout.width - len(columns))
    remark = pc.match_substring_regex(columns[0], "^(#|```)").to_numpy()
    comment = remark & (filled == 1) & (layout.width > 1)
    keep = (filled > 0) & ~comment
    if layout.header:
        for row in np.flatnonzero(pc.equal(columns[0], layout.header[0]).to_numpy() & keep):
            pairs = zip(columns, layout.header, strict=False)
            keep[row] = any(column[row].as_py() != name for column, name in pairs)
    kept = [c if keep.all() else c.filter(keep) for c in columns[: layout.width]]
    return Table(file.shown, sheet, separator, layout.header, tuple(kept), lines[keep])


def _sheets(file: Source, is_header: IsHeader | None) -> Iterator[Table]:
    for name, every in sheet_rows(file):
        rows = ((line, cells) for line, cells in enumerate(every, 1) if any(map(_written, cells)))
        head = list(islice(rows, HEAD_ROWS))
        if layout := find_layout([(n, list(map(_written, c))) for n, c in head], is_header):
            _check_size(f"{file.shown}, sheet {name}", layout.width, 0)
            body = (row for row in chain(head, rows) if row[0] >= layout.first_line)
            where = f"{file.shown}, sheet {name}, row"
            yield _table(file, name, "", layout, *_gathered(where, body, layout))
