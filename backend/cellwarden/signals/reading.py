"""Files to recordings: the one way in, for import, `score` and the live monitor."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from cellwarden.errors import InputError
from cellwarden.items import OK, clean_label
from cellwarden.media.headers import MISSING, NUMBER
from cellwarden.media.sources import Source, find_sources
from cellwarden.media.spreadsheets import from_cell
from cellwarden.media.table import Table
from cellwarden.media.tables import TABLES, read_tables
from cellwarden.parts import Paths
from cellwarden.signals import clock
from cellwarden.signals.columns import MARKS, Choices, Column, classify
from cellwarden.signals.detector import FEWEST_ROWS, Floats
from cellwarden.signals.recording import Group, Interval, Recording, key, listed, positions, runs

ANOMALY = "anomaly"
# Loggers write these too, but so do people who leave a note beside their data.
_PLAIN = frozenset((".txt", ".dat"))
_NORMAL = MISSING | {"false", "no", "falsch", "nein", "safe"}
MAX_INTERVALS = 100_000
MAX_LABELS = 100


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table of a file, with what each column is taken for."""

    source: Source
    table: Table
    columns: list[Column]
    choices: Choices
    name: str
    """The file, and the sheet where it has several."""

    def at(self, role: str) -> int | None:
        return next((at for at, column in enumerate(self.columns) if column.role == role), None)

    @property
    def sensors(self) -> tuple[str, ...]:
        found = self.choices.sensors or tuple(c.name for c in self.columns if c.role == "sensor")
        if not found:
            names = listed(self.table.names)
            raise InputError(f"{self.name}: none of its columns is taken as a sensor: {names}.")
        return found

    def described(self) -> list[dict[str, str]]:
        """A row for each column."""
        return [
            {
                "Column": column.name,
                "Taken as": "not used" if column.role == "other" else column.role,
                "Why": column.why if column.role == "other" else "",
                "First values": "  ".join(cell[:24] for cell in cells[:3].to_pylist()),
            }
            for column, cells in zip(self.columns, self.table.columns, strict=True)
        ]

    def times(self) -> Floats | None:
        if (at := self.at("time")) is None:
            rate = self.choices.rate
            return np.arange(len(self.table)) / rate if rate else None
        name, _, numeric, _ = self.columns[at]
        if numeric:
            return clock.from_numbers(self.table.numbers(at), name, self.choices.time_unit)
        if not any(self.table.columns[at][:1000].to_pylist()):
            raise InputError(f"{self.table.place(0, at)}: the time column is empty.")
        return clock.from_text(self.table, at)

    def recording(self, sensors: Sequence[str]) -> Recording:
        """All its rows, without labels."""
        values = np.empty((len(sensors), len(self.table)))
        for number, at in enumerate(positions(sensors, self.table.names, self.name)):
            values[number] = self.table.numbers(at)
        return Recording(self.name, tuple(sensors), values.T, self.times())

    def intervals(self) -> tuple[Interval, ...]:
        if (at := self.at("label")) is None:
            return ()
        coded = self.table.columns[at].combine_chunks().dictionary_encode()
        if len(coded.dictionary) > MAX_LABELS:
            place = f"{self.name}, {self.columns[at].name}"
            raise InputError(f"{place}: over the limit of {MAX_LABELS} labels. Set labels=none.")
        written = coded.dictionary.to_pylist()
        labels = [_label(cell, self.columns[at].name) for cell in written]
        if {"1", "2"} & set(labels) == {"1"} and len({*labels} - {OK}) == 1:
            labels = [OK if label == OK else ANOMALY for label in labels]
        codes = np.array([labels.index(label) for label in labels])[coded.indices.to_numpy()]
        found = [Interval(start, end, labels[codes[start]]) for start, end in runs(codes)]
        if len(found) > 2 * MAX_INTERVALS:
            raise InputError(f"{self.name}: over the limit of {MAX_INTERVALS:,} intervals.")
        return tuple(interval for interval in found if interval.label != OK)

    def repetitions(self, whole: Recording, *, by_activity: bool) -> list[Recording]:
        """Cut where the participant or repetition changes, or the activity with a jump in time."""
        columns = [self.at(role) for role in Group._fields]
        cut = np.zeros(len(whole) - 1, bool)
        for role, at in zip(Group._fields, columns, strict=True):
            if at is None:
                continue
            codes = self.table.columns[at].combine_chunks().dictionary_encode().indices.to_numpy()
            changes = codes[1:] != codes[:-1]
            if role == "activity" and not by_activity:
                steps = np.zeros(len(cut)) if whole.times is None else np.diff(whole.times)
                changes &= (steps < 0) | (steps > (clock.pace([whole.times])[1] or np.inf))
            if changes.sum() < len(whole) / FEWEST_ROWS:  # else the column is no grouping
                cut |= changes
        parts = []
        for start, end in pairwise([0, *(np.flatnonzero(cut) + 1).tolist(), len(whole)]):
            cells = ("" if at is None else self.table.columns[at][start].as_py() for at in columns)
            parts.append(replace(whole.part(start, end), group=Group(*map(from_cell, cells))))
        return parts


def _label(cell: str, column: str) -> str:
    if cell.lower() in _NORMAL:
        return OK
    if NUMBER.fullmatch(cell):
        number = float(cell.replace(",", ".").replace("−", "-"))
        return OK if not number else ANOMALY if key(column) in MARKS else f"{number:g}"
    return (
        ANOMALY if cell.lower() in ("true", "yes", "wahr", "ja") else clean_label(from_cell(cell))
    )


def find_tables(paths: Paths, scratch: Path) -> tuple[list[Source], list[Source]]:
    """The files that may hold tables, and the others."""
    found = find_sources(paths, scratch, TABLES | _PLAIN)
    notes = ("readme", "license", "licence", "notes")
    wordy = [s for s in found.sources if s.suffix in _PLAIN and s.inner.stem.lower() in notes]
    if len(wordy) == len(found.sources):
        return found.sources, found.passed_over
    return [s for s in found.sources if s not in wordy], found.passed_over + wordy


def sheets(source: Source, choices: Choices) -> Iterator[Sheet]:
    tables = [table for table in read_tables(source) if len(table)]
    if not tables:
        raise InputError(f"{source.shown}: no rows of numbers were found.")
    # A workbook's cover sheet may hold a few figures.
    tables = [table for table in tables if len(table) >= FEWEST_ROWS] or tables
    for table in tables:
        table = replace(table, header=table.header and tuple(map(from_cell, table.header)))
        name = f"{source.shown}, sheet {table.sheet}" if len(tables) > 1 else source.shown
        yield Sheet(source, table, classify(table, choices), choices, name)


def preview(paths: Paths, choices: Choices | None = None) -> Sheet:
    """The first table among `paths`, with what an import would take each column for."""
    with tempfile.TemporaryDirectory() as scratch:
        return next(sheets(find_tables(paths, Path(scratch))[0][0], choices or Choices()))
