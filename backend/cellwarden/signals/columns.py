"""Which columns of a table are sensors, and what the others are."""

import re
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pyarrow.compute as pc
from pydantic import BaseModel, BeforeValidator, Field

from cellwarden.media.headers import ANY_NUMBER, GAPS, MISSING
from cellwarden.media.table import Table
from cellwarden.signals.recording import key, positions

Role = Literal["sensor", "time", "label", "participant", "activity", "repetition", "other"]
NONE = "none"
MARKS = ("anomaly", "isanomaly", "anomalous", "anomalie", "abnormal", "unsafe", "outlier")
_NAMED: dict[Role, tuple[str, ...]] = {
    "label": (*MARKS, "label", "labels", "class", "target", "groundtruth"),
    "participant": ("participant", "subject", "person", "worker", "operator", "user", "proband"),
    "activity": ("activity", "task", "gesture", "exercise", "movement", "stimulus", "restimulus"),
    "repetition": ("repetition", "rep", "trial", "run", "rerepetition"),
    "other": ("changepoint", "id", "index", "row", "sample", "frame", "session", "split", "phase"),
}
_ROLES = {name: role for role, names in _NAMED.items() for name in names}
_TIME = re.compile(
    r".*(time|zeit|date|datum|elapsed|epoch|uhr).*|(t|ts|s|secs?|seconds?|ms|milli.*|micros.*"
    r"|minutes?|hours?|sekunden|clock|temps|tiempo|t[mun]s)(\W.*)?"
)
_SAMPLE = 400


def _names(value: Any) -> Any:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


class Choices(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """What the user says of the columns. All that is left empty is worked out."""

    sensors: Annotated[tuple[str, ...] | None, BeforeValidator(_names)] = Field(
        default=None, min_length=1
    )
    time: str | None = None
    """A column, or `none`."""
    time_unit: Literal["s", "ms", "us", "ns", "min", "h", "days"] | None = None
    rate: float | None = Field(default=None, gt=0, le=1e6)
    """Rows a second, for tables with no time column."""
    labels: str | None = None
    """A column, or `none`."""


class Column(NamedTuple):
    name: str
    role: Role
    numeric: bool
    why: str = ""


def classify(table: Table, choices: Choices) -> list[Column]:
    columns = [_guess(table, at) for at in range(len(table.columns))]
    # Of a date and a time of day, the one with more values is the clock.
    clocks = [at for at, column in enumerate(columns) if column.role == "time"]
    if len(clocks) > 1:
        clocks.sort(key=lambda at: -pc.count_distinct(table.columns[at][:5000]).as_py())
    marks = [at for at, column in enumerate(columns) if column.role == "label"]
    marks.sort(key=lambda at: key(columns[at].name) not in MARKS)

    kinds: list[tuple[Role, list[int], str | None]]
    kinds = [("time", clocks, choices.time), ("label", marks, choices.labels)]
    for role, found, chosen in kinds:
        for at in found:
            columns[at] = columns[at]._replace(
                role="other", why=f"a {role} column that is not used"
            )
        if chosen is not None:
            # Tables of normal work need no label column.
            absent = role == "label" and key(chosen) not in map(key, table.names)
            found = (
                []
                if absent or key(chosen) == NONE
                else positions([chosen], table.names, table.shown)
            )
        for at in found[:1]:
            columns[at] = columns[at]._replace(role=role, why="")
    if choices.sensors:
        taken = positions(choices.sensors, table.names, table.shown)
        for at, column in enumerate(columns):
            if at in taken:
                columns[at] = Column(column.name, "sensor", numeric=True)
            elif column.role == "sensor":
                columns[at] = column._replace(role="other", why="not chosen")
    return columns


def _guess(table: Table, at: int) -> Column:
    name, cells = table.names[at], table.columns[at]
    written = cells if cells[0].as_py() else cells.filter(pc.not_equal(cells, ""))
    rows = np.unique(np.linspace(0, len(written) - 1, min(_SAMPLE, len(written))).astype(int))
    sample = [cell for cell in written.take(rows).to_pylist() if cell.lower() not in MISSING]
    numbers = np.array([_number(cell) for cell in sample if ANY_NUMBER.fullmatch(cell)])
    numeric = len(numbers) > len(sample) / 2
    role = _ROLES.get(key(name)) or _ROLES.get(key(name).removesuffix("id"))
    # A phase angle, a target speed or the current Id is a measurement, whatever its name.
    if role and (key(name) in MARKS or not (numeric and (numbers % 1).any())):
        return Column(name, role, numeric, "by its name")
    if not sample:
        return Column(name, "other", numeric, "empty")
    if not numeric:
        times = sum(bool(re.search(r"[0-9]:[0-9]{2}|^[0-9]{4}-[0-9]{2}-", c)) for c in sample)
        return Column(name, "time" if times > len(sample) / 2 else "other", numeric, "text")

    steps = np.diff(numbers)
    rising = len(steps) > 0 and (steps >= 0).mean() > 0.8 and (steps > 0).any()
    if _TIME.fullmatch(key(name)) and (rising or key(name) in ("time", "timestamp", "seconds")):
        return Column(name, "time", numeric)
    if len(steps) > 8 and len(numbers) == len(rows) and (steps == np.diff(rows)).all():
        return Column(name, "other", numeric, "counts the rows")
    if table.header is None or name.isdigit():
        edge = at in (0, len(table.columns) - 1) and len(table.columns) > 1
        if edge and rising and (steps >= 0).all() and (steps > 0).mean() > 0.5:
            return Column(name, "time", numeric)
        if edge and _stands_like_a_label(table, at) and not (numbers % 1).any():
            return Column(name, "other", numeric, "whole numbers that seldom change, like labels")
    return Column(name, "sensor", numeric)


def _number(cell: str) -> float:
    """Near enough to tell a column's role. `Table.numbers` reads it exactly."""
    cell = re.sub(f"[{GAPS}]", "", cell.replace(",", ".").replace("−", "-"))
    return float(cell.replace(".", "", max(0, cell.count(".") - 1)))


def _stands_like_a_label(table: Table, at: int) -> bool:
    def changes(cells: Any) -> float:
        return pc.mean(pc.not_equal(cells[1:], cells[:-1])).as_py() or 0.0

    neighbour = table.columns[1 if at == 0 else at - 1]
    return changes(table.columns[at]) < 0.01 and changes(neighbour) > 0.3
