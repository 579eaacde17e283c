"""Where a table starts among a file's first rows, and which of them is its header."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cellwarden.errors import InputError

HEAD_ROWS = 120
"""Half of them may be titles and notes."""
NUMBER = re.compile(r"[+\-−]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
GROUPED = r"[+\-−]?[1-9][0-9]{{0,2}}(?:[{between}][0-9]{{3}})+(?:[{decimal}][0-9]*)?"
"""A number with a mark between its thousands."""
GAPS = " \xa0\u202f'’"
"""The marks between thousands that are never a decimal mark."""
_MARKS = ((",", "."), (".", ","), (GAPS, ".,"))
ANY_NUMBER = re.compile(
    "|".join([NUMBER.pattern, *(GROUPED.format(between=b, decimal=d) for b, d in _MARKS)])
)
MISSING = frozenset(
    ("", "-", "--", "?", "na", "n/a", "nan", "-nan", "null", "none", "inf", "-inf", "infinity")
) | {"-infinity", "#n/a", "#nv", "#value!", "#div/0!", "#num!", "#ref!", "#name?", "#null!"}
_CLOCK = re.compile(
    r"(?:[^;\t|,]*[ T])?[0-9]{1,2}(?::[0-9]{2,3})+(?:[.,][0-9]+)?[ A-Za-z+\-0-9:]*|[0-9./-]{8,10}"
)
_LONGEST_FIGURE = 64

Row = tuple[int, list[Any]]
"""The line on which a row starts, and its cells."""
IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...] | None
    width: int
    written: int
    """Cells in most rows, with the empty ones at the end."""
    first_line: int
    fit: tuple[float, ...]
    """Higher with the file's true separator than with another."""

    def too_wide(self, place: str, cells: int) -> InputError:
        other = "the header has" if self.header else "the first rows have"
        return InputError(f"{place}: {cells} cells, but {other} {self.width}.")


def find_layout(head: Sequence[Row], is_header: IsHeader | None) -> Layout | None:
    rows = [[cell.strip() for cell in cells] for _, cells in head]
    found = _by_header(rows, is_header) if is_header else _by_numbers(rows)
    if found is None:
        return None
    at, start = found
    body = rows[start:]
    apart = at is not None and body and head[start][0] > head[at][0] + 1
    if apart and not is_header and len(rows[at or 0]) < len(body[0]) and body[0][-1]:
        at = None  # a title with a comma in it
    widths = Counter(map(len, body)).most_common(1) or [(len(rows[at or 0]), 0)]
    # A column without a name, such as one of remarks, counts where the header has a cell for it.
    width = widths[0][0] if at is None else len(rows[at])
    header = None if at is None else tuple(rows[at])
    if is_header:
        fit: tuple[float, ...] = (width, sum(len(row) <= width for row in body))
    else:
        whole = [row for row in body if len(row) == widths[0][0]]
        figures = sum(_is_figure(cell) for row in whole for cell in row)
        fit = (figures / max(1, sum(bool(cell) for row in body for cell in row)) > 0.95,)
        fit += (len(whole) > 0.9 * len(body), bool(header) and width > 1, width > 1)
    first_line = head[start][0] if body else head[-1][0] + 1
    return Layout(header, width, widths[0][0], first_line, fit)


def _by_header(rows: list[list[str]], is_header: IsHeader) -> tuple[int | None, int] | None:
    found = [at for at, row in enumerate(rows[: HEAD_ROWS // 2]) if is_header(row)]
    # A title can use a column's name, but has fewer cells than the header.
    at = max(found, key=lambda at: sum(map(bool, rows[at])), default=None)
    return None if at is None else (at, at + 1)


def _is_figure(cell: str) -> bool:
    return len(cell) <= _LONGEST_FIGURE and bool(
        ANY_NUMBER.fullmatch(cell) or _CLOCK.fullmatch(cell)
    )


def _by_numbers(rows: list[list[str]]) -> tuple[int | None, int] | None:
    """The header is the row of words above the columns that hold numbers."""
    later = rows[len(rows) // 2 :]
    counts = Counter(at for row in later for at, cell in enumerate(row) if _is_figure(cell))
    numeric = [at for at, count in counts.items() if 2 * count >= max(counts.values())]
    if not numeric:
        return None

    def tally(row: list[str]) -> tuple[int, int]:
        cells = [row[at] for at in numeric if at < len(row) and row[at].lower() not in MISSING]
        figures = sum(map(_is_figure, cells))
        return figures, len(cells) - figures

    tallies = list(map(tally, rows))
    full = [at for at, (figures, words) in enumerate(tallies) if figures > 0.7 * len(numeric)]
    start = next((at for at in full if not tallies[at][1]), full[0] if full else len(later))
    if start < len(rows) - 1 and _counts_columns(rows[start]):
        return start, start + 1
    above = [at for at in range(start) if 2 * tallies[at][1] > len(numeric)]
    # Units and the names of groups repeat themselves, and are short.
    at = max(above, key=lambda at: (len({*rows[at]} - {""}), len("".join(rows[at]))), default=None)
    if start and _counts_columns(rows[start - 1]):
        at = start - 1  # numbered columns, then a named one such as the label
    # Rows with missing or spoiled values are data all the same.
    floor = 0 if at is None else at + 1
    while start > floor and len(rows[start - 1]) > max(numeric):
        figures, words = tallies[start - 1]
        units = not figures and {*rows[start - 1]} <= {"", "-"}
        if words >= max(1, figures) or units or (at is None and "" in rows[start - 1] and words):
            break
        start -= 1
    return at, start


def _counts_columns(row: list[str]) -> bool:
    """Whether this is the header 0, 1, 2 … that a program gives to columns without names."""
    numbers = [cell for cell in row if _is_figure(cell)]
    counts = ([str(n + first) for n in range(len(numbers))] for first in (0, 1))
    return len(numbers) > 3 and numbers in counts
