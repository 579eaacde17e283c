"""A table that was read: its cells as text, and as numbers on request."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.media.headers import GAPS, GROUPED, MISSING, NUMBER

_THOUSANDS_OR_DECIMALS = "^[+-]?[1-9][0-9]?[0-9]?[{}][0-9][0-9][0-9]$"


def _grouped(cells: Any, between: str, decimal: str) -> Any:
    """Which cells have this mark between thousands, or None if none has."""
    pattern = GROUPED.format(between=between, decimal=decimal)
    found = pc.match_substring_regex(cells, f"^{pattern}$")
    return found if pc.any(found).as_py() else None


@dataclass(frozen=True, eq=False)
class Table:
    shown: str
    sheet: str | None
    separator: str
    """Empty for a sheet."""
    header: tuple[str, ...] | None
    columns: tuple[Any, ...]
    """Arrow strings without blanks around them; an empty cell is ''."""
    lines: NDArray[np.int64]
    """Where each row starts in the file or sheet, from 1."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> tuple[str, ...]:
        """The header, with `column 3` for a column that has no name."""
        header = self.header or [""] * len(self.columns)
        return tuple(name or f"column {number}" for number, name in enumerate(header, 1))

    def place(self, row: int, column: int | None = None) -> str:
        where = "line" if self.sheet is None else f"sheet {self.sheet}, row"
        place = f"{self.shown}, {where} {self.lines[row]}"
        return place if column is None else f"{place}, {self.names[column]}"

    def texts(self, column: int) -> list[str]:
        return self.columns[column].to_pylist()

    def rows(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The place and cells of each row."""
        cells = zip(*map(self.texts, range(len(self.columns))), strict=True)
        return ((self.place(row), row_cells) for row, row_cells in enumerate(cells))

    def numbers(self, column: int) -> NDArray[np.float64]:
        """NaN for a cell that is empty, infinite or marked as missing. Other text is refused."""
        cells = self.columns[column]
        try:
            values = pc.cast(cells, pa.float64())
        except pa.ArrowInvalid:
            values = self._spelled_numbers(column)
        numbers = values.to_numpy()
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def _spelled_numbers(self, column: int) -> Any:
        cells = self.columns[column]
        missing = pc.is_in(pc.ascii_lower(cells), pa.array(sorted(MISSING)))
        cells = pc.if_else(missing, pa.scalar(None, pa.string()), cells)
        if pc.any(pc.match_substring_regex(cells, f"[,{GAPS}]|[.].*[.]")).as_py():
            cells = pc.replace_substring(self._without_thousands(column, cells), ",", ".")
        try:
            return pc.cast(cells, pa.float64())
        except pa.ArrowInvalid:
            cells = pc.replace_substring(cells, "−", "-")
        wrong = pc.invert(pc.match_substring_regex(cells, f"^(?:{NUMBER.pattern})$"))
        self._refuse(column, wrong, "{} is not a number.")
        return pc.cast(cells, pa.float64())

    def _without_thousands(self, column: int, cells: Any) -> Any:
        """One cell such as 1,200.5 or 1.200.000 says what the marks mean in its whole column."""
        if (shown := _grouped(cells, GAPS, ".,")) is not None:
            return pc.if_else(shown, pc.replace_substring_regex(cells, f"[{GAPS}]", ""), cells)
        for between, decimal in (",.", ".,"):
            unclear = pc.match_substring_regex(cells, _THOUSANDS_OR_DECIMALS.format(between))
            grouped = _grouped(cells, between, decimal)
            if grouped is not None and pc.any(pc.and_not(grouped, unclear)).as_py():
                others = pc.and_not(pc.match_substring(cells, between), grouped)
                cause = f"{{}} does not fit this column, where '{between}' parts thousands."
                self._refuse(column, others, cause)
                return pc.replace_substring(cells, between, "")
        commas = pc.match_substring(cells, ",")
        if self.separator == ";":
            unclear = pc.match_substring_regex(cells, _THOUSANDS_OR_DECIMALS.format("."))
            self._refuse(column, unclear, "write {} without a point, or with a decimal comma.")
            return cells
        unclear = pc.match_substring_regex(cells, _THOUSANDS_OR_DECIMALS.format(","))
        points = pc.any(pc.match_substring(cells, ".")).as_py()
        if points or pc.sum(unclear).as_py() == pc.sum(commas).as_py():
            self._refuse(column, unclear, "write {} without a comma, or with a decimal point.")
        return cells

    def _refuse(self, column: int, wrong: Any, cause: str) -> None:
        if (row := pc.index(wrong, True).as_py()) >= 0:
            cell = self.columns[column][row].as_py()[:40]
            raise InputError(f"{self.place(row, column)}: {cause.format(repr(cell))}")
