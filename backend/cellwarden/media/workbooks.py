"""The sheets of an Excel or LibreOffice file, within limits."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

from cellwarden.errors import InputError
from cellwarden.media.sources import Source
from cellwarden.media.texts import read_bytes
from cellwarden.media.zips import DAMAGE, open_zip

MAX_BYTES = 2**30
MAX_UNPACKED_BYTES = 2 * 2**30
# A sheet is held whole, with the empty cells among the others, at some 100 bytes a cell.
MAX_SHEET_CELLS = 40_000_000
# A cell that is only coloured is closed at once, and takes no room.
_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>(?!</)')
_CHUNK_BYTES = 2**22


def sheet_rows(file: Source) -> Iterator[tuple[str, Iterator[list[Any]]]]:
    """Each visible sheet's name, and its rows: from the top, and from the first column in use."""
    import python_calamine as calamine

    data = read_bytes(file, MAX_BYTES)
    try:
        if data.startswith(b"PK"):  # every kind but the old .xls is a zip
            _check_size(file)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            visible = about.visible == calamine.SheetVisibleEnum.Visible
            if visible and about.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.start is not None:
                    yield about.name, sheet.iter_rows(empty_as_none=True)
    except calamine.PasswordError:
        raise InputError(f"{file.shown}: the workbook has a password. Save it without.") from None
    except (calamine.CalamineError, *DAMAGE) as error:
        # The library bounds the repeated cells of an .ods itself, and does not say so.
        cause = "damaged, or over the limit of cells" if file.suffix == ".ods" else error
        raise InputError(f"{file.shown}: the workbook cannot be read ({cause}).") from None


def _check_size(file: Source) -> None:
    """One stray value can span a billion cells, whatever size the sheet states."""
    with open_zip(file.path, file.shown, MAX_UNPACKED_BYTES) as archive:
        for member in archive.infolist():
            # Every part is read, so one that is larger than stated fails its checksum here.
            with archive.open(member) as part:
                columns, rows = _extent(part)
            if "worksheets/" in member.filename and columns * rows > MAX_SHEET_CELLS:
                raise InputError(
                    f"{file.shown}: a sheet has values as far as row {rows:,} and column "
                    f"{columns:,}, over the limit of {MAX_SHEET_CELLS:,} cells."
                )


def _extent(part: IO[bytes]) -> tuple[int, int]:
    columns, rows, end = 0, 0, b""
    while chunk := part.read(_CHUNK_BYTES):
        if cells := _CELL.findall(end + chunk):
            for letters in {letters for letters, _ in cells}:
                number = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters)))
                columns = max(columns, number)
            rows = max(rows, *map(int, {row for _, row in cells}))
        end = chunk[-200:]
    return columns, rows
