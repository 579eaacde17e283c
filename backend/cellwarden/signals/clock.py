"""A time column as seconds, and the rate that follows from it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cellwarden.errors import InputError
from cellwarden.media.table import Table
from cellwarden.signals.detector import Floats

DAY_S = 86_400.0
UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "days": DAY_S}
_UNIT_NAMES = {
    "ms": "ms|msecs?|millis(?:econds?)?",
    "us": "us|[µμ]s|usecs?|micros(?:econds?)?",
    "ns": "ns|nanos(?:econds?)?",
    "s": "s|secs?|seconds?|sekunden",
    "min": "mins?|minutes?",
    "h": "h|hours?",
}
_WRITTEN = (
    r"^(?P<date>.*?)[ T]?(?:(?P<h>[0-9]{1,2}):)??(?P<m>[0-9]{1,2}):(?P<s>[0-9]{2}(?:[.,][0-9]+)?)"
    r" ?(?P<half>[AaPp][Mm])?(?: ?(?:Z|UTC|[+-][0-9]{2}:?[0-9]{2}))?$"
)
# A step this many times the usual one is a gap. Radio links and schedulers pause for less.
_GAP_STEPS, _SHORTEST_GAP_S = 5, 0.1


def from_numbers(numbers: Floats, name: str, unit: str | None) -> Floats:
    """The unit is in the column's name, or shows in the size of a date; else it is seconds."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    named = (u for u, says in _UNIT_NAMES.items() if re.search(rf"(^|[\W_])({says})($|\W)", words))
    first = numbers[np.isfinite(numbers)][0]
    since_1970 = (u for u in ("s", "ms", "us", "ns") if 9e8 < first * UNITS[u] < 4.2e9)
    serial = 30_000 < first < 70_000 and np.nanmax(numbers) - first < len(numbers) * 0.00005
    unit = unit or next(named, None) or next(since_1970, "days" if serial else "s")
    return np.round((numbers - first) * UNITS[unit], 3 if unit == "days" else 9)


def from_text(table: Table, column: int) -> Floats:
    """Dates and times of day, in any order of day and month."""
    cells = table.columns[column]
    cells = pc.if_else(pc.equal(cells, ""), pa.scalar(None, pa.string()), cells)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            ticks = pc.cast(pc.cast(cells, pa.timestamp("ns", zone)), pa.int64())
            return pc.subtract(ticks, pc.drop_null(ticks)[0]).to_numpy() / 1e9

    parts = pc.extract_regex(cells, _WRITTEN)
    dated = pc.match_substring_regex(cells, r"^[0-9]{1,4}[./ -]\w{1,9}[./ -][0-9]{2,4}$")
    if (row := pc.index(pc.and_not(pc.is_null(parts), dated), True).as_py()) >= 0:
        raise InputError(f"{table.place(row, column)}: {cells[row].as_py()[:40]!r} is no time.")

    def number(part: str) -> Floats:
        text = pc.replace_substring(pc.struct_field(parts, part), ",", ".").fill_null("")
        return pc.cast(pc.binary_join_element_wise("0", text, ""), pa.float64()).to_numpy()

    hours, minutes, seconds = number("h"), number("m"), number("s")
    no_hours = not pc.any(pc.not_equal(pc.struct_field(parts, "h"), "")).as_py()
    dates = pc.coalesce(pc.struct_field(parts, "date"), cells).combine_chunks().dictionary_encode()
    if no_hours and not (seconds % 1).any():  # 10:14 is a time of day, and 10:14.5 a stopwatch
        hours, minutes, seconds, no_hours = minutes, seconds, 0 * seconds, False
    half = pc.ascii_lower(pc.struct_field(parts, "half")).fill_null("").to_numpy()
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "pm"))
    times = hours * 3600 + minutes * 60 + seconds
    times[pc.is_null(cells).to_numpy()] = np.nan
    if any(days := dates.dictionary.to_pylist()):
        times += _days(days, table.place(0, column))[dates.indices.fill_null(0).to_numpy()] * DAY_S
    else:
        turn = 3600 if no_hours else DAY_S
        times += turn * np.cumsum(np.diff(times, prepend=times[0]) < -turn / 2)
    return times - times[np.isfinite(times)][0]


def _days(dates: list[str], place: str) -> Floats:
    """Only the distance between dates counts, so 01/02 is read the way that keeps them closest."""
    from dateutil import parser

    readings = []
    for day_first in (False, True):
        with suppress(ValueError, OverflowError):
            read = (
                parser.parse(d, default=datetime(2000, 1, 1), dayfirst=day_first) for d in dates
            )
            readings.append(np.array([float(day.toordinal()) for day in read]))
    if not readings:
        raise InputError(f"{place}: the dates cannot be read. Write them as 2026-01-31.")
    return min(readings, key=np.ptp)


def pace(clocks: Iterable[Floats | None]) -> tuple[float | None, float | None]:
    """Rows a second, and the seconds beyond which a step is a gap. None with no clock."""
    steps = np.concatenate([[], *(np.diff(times) for times in clocks if times is not None)])
    steps = steps[steps >= 0]
    if not (steps > 0).any():
        return None, None
    # Rows may come in packets with one time, or carry a time coarser than their rate.
    gap_s = max(_GAP_STEPS * float(np.quantile(steps[steps > 0], 0.9)), _SHORTEST_GAP_S)
    return float(1 / steps[steps <= gap_s].mean()), gap_s
