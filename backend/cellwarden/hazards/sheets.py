"""Registers as people keep them, in CSV and Excel."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from cellwarden.errors import InputError
from cellwarden.hazards.cells import FIELDS, RATING, WORDING, hazard_from, read_cell
from cellwarden.hazards.columns import is_known, map_columns, names_wording, require_wording
from cellwarden.hazards.hazard import MAX_HAZARDS, Hazard
from cellwarden.hazards.rating import GRADES
from cellwarden.media.sources import Source
from cellwarden.media.spreadsheets import from_cell
from cellwarden.media.table import Table
from cellwarden.media.tables import read_tables

SYNTHETIC = "Synthetic"
_LONGEST_TITLE = 40
# People write "low" or "acceptable" in these. That is kept as a note.
_LENIENT = ("required_level", *(f"residual_{field}" for field in RATING))


@dataclass(frozen=True)
class Row:
    hazard: Hazard
    fields: tuple[str, ...]
    """Those that its sheet has."""


@dataclass(frozen=True)
class Sheet:
    table: Table
    headers: tuple[str, ...]
    """No two are the same."""
    columns: dict[str, int]
    first: int
    """The first row of data: 1 under a header of two rows."""
    machine: str = ""
    """Where a workbook has a sheet for each machine."""

    @property
    def place(self) -> str:
        return self.table.shown + (f", sheet {self.table.sheet}" if self.table.sheet else "")

    @property
    def others(self) -> list[int]:
        unmapped = set(range(len(self.headers))) - set(self.columns.values())
        return [at for at in sorted(unmapped) if self.headers[at] != SYNTHETIC]

    def texts(self, column: int) -> list[str]:
        cells = self.table.texts(column)[self.first :]
        return cells if self.table.sheet else list(map(from_cell, cells))

    def rows(self, only: Collection[str] = FIELDS) -> Iterator[Row]:
        """One for each row of data. Columns that are no field are kept among the notes."""
        require_wording(self.columns, self.headers, self.place)
        read = {field: self.texts(at) for field, at in self.columns.items() if field in only}
        others = {self.headers[at]: self.texts(at) for at in self.others if "notes" in only}
        if "machine" in read:
            read["machine"] = _filled_down(read["machine"])
        for row in range(len(self.table) - self.first):
            cells = {field: column[row] for field, column in read.items()}
            notes = [f"{header}: {column[row]}" for header, column in others.items() if column[row]]
            for field in _LENIENT:
                if field in cells and not _is_readable(field, cells[field]):
                    notes.append(f"{self.headers[self.columns[field]]}: {cells.pop(field)}")
            if notes:
                cells["notes"] = "\n".join([cells.get("notes", ""), *notes])
            if self.machine and "machine" not in cells:
                cells["machine"] = self.machine

            def place(field: str, row: int = row) -> str:
                header = self.headers[self.columns[field]] if field in self.columns else field
                return f"{self.table.place(row + self.first)}, {header}"

            hazard = hazard_from(cells, place)
            if not hazard.text and (hazard.rating.grades or hazard.rating.stated):
                field = next(field for field in WORDING if field in cells)
                raise InputError(f"{place(field)}: the row has a rating, but no description.")
            yield Row(hazard, tuple(cells))


def open_sheets(file: Source, chosen: Mapping[str, str], only: str = "") -> list[Sheet]:
    """`chosen` is for `map_columns`. `only` names one sheet of a workbook."""
    named = {header.casefold() for field, header in chosen.items() if field in WORDING and header}

    def is_header(cells: list[str]) -> bool:
        return any(cell.casefold() in named if named else names_wording(cell) for cell in cells)

    # Without a description by name, the likeliest header is shown, for a person to map.
    tables = read_tables(file, is_header) or read_tables(file, _could_be_header)
    if only and not (tables := [t for t in tables if (t.sheet or only).lower() == only.lower()]):
        raise InputError(f"{file.shown}: no sheet named '{only}' has a description column.")
    if not tables:
        raise InputError(f"{file.shown}: no header is found. A sheet needs a description column.")
    if sum(map(len, tables)) > MAX_HAZARDS:
        raise InputError(f"{file.shown}: over the limit of {MAX_HAZARDS:,} hazards.")
    return [_sheet(table, chosen, len(tables) > 1) for table in tables]


def _could_be_header(cells: list[str]) -> bool:
    return all(len(cell) <= _LONGEST_TITLE and not cell.isdigit() for cell in cells)


def _sheet(table: Table, chosen: Mapping[str, str], one_of_many: bool) -> Sheet:
    names, first = list(table.names), 0
    below = [column[0].as_py() for column in table.columns] if len(table) else []
    worded = any(cell for name, cell in zip(names, below, strict=False) if names_wording(name))
    if not worded and sum(map(is_known, below)) >= 3:  # such as "Initial risk" over S, F, O and A
        names, first = [cell or name for name, cell in zip(names, below, strict=True)], 1
    headers = [
        f"{name} ({names[: at + 1].count(name)})" if name in names[:at] else name
        for at, name in enumerate(names)
    ]
    columns = map_columns(headers, chosen, table.shown)
    sheet = Sheet(table, tuple(headers), columns, first, (table.sheet or "") * one_of_many)
    # A "Severity" of 1 to 5, or a "Risk" of "high", is another scale. Where the sheet is rated
    # without it, it is no rating of ours. S, F, O, A and the risk index by name always are.
    for own, other in ((GRADES, {"risk_index"}), (["risk_index"], GRADES.keys())):
        guessed = [f for f in own if f in columns and f not in chosen]
        guessed = [f for f in guessed if headers[columns[f]].lower() not in (f, FIELDS[f].lower())]
        cells = ((field, cell) for field in guessed for cell in set(sheet.texts(columns[field])))
        if columns.keys() >= other and not all(_is_readable(*pair) for pair in cells):
            columns = {field: at for field, at in columns.items() if field not in guessed}
    return replace(sheet, columns=columns)


def _is_readable(field: str, cell: str) -> bool:
    try:
        read_cell(field, cell)
    except ValueError:
        return False
    return True


def _filled_down(machines: list[str]) -> list[str]:
    """A machine that is named once, above its hazards, is what merged cells leave behind."""
    named = [machine for machine in machines if machine]
    if not machines or not machines[0] or any(a == b for a, b in pairwise(named)):
        return machines
    above = ""
    return [(above := machine or above) for machine in machines]
