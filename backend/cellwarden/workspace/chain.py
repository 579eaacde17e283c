"""One write: its rows, and the audit entry that seals them into the hash chain."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from duckdb import DuckDBPyConnection

GENESIS = "0" * 64
_BATCH = 10_000


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()


def fetched(db: DuckDBPyConnection, query: str) -> Iterator[tuple[Any, ...]]:
    result = db.execute(query)
    while rows := result.fetchmany(_BATCH):
        yield from rows


def rows_digests(
    db: DuckDBPyConnection, table: str, columns: Sequence[str], entry: int | None = None
) -> dict[int, str]:
    """By entry, of the rows as the database gives them back: checking repeats the same steps."""
    names, only = ", ".join(map(quoted, columns)), f"WHERE entry = {entry:d}" if entry else ""
    rows = fetched(db, f"SELECT {names} FROM {quoted(table)} {only} ORDER BY entry, id")
    by_entry = groupby(rows, itemgetter(columns.index("entry")))
    return {seq: digest(list(own)) for seq, own in by_entry}


def first_break(entries: Iterable[Sequence[Any]]) -> str | None:
    """Where whole audit rows, oldest first, stop being a chain."""
    previous = GENESIS
    for *fields, stored in entries:
        if digest([previous, *fields]) != stored:
            return f"Audit entry {fields[0]} is changed, or the one before it is missing."
        previous = stored
    return None


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Write:
    """An open transaction. `Workspace.write` makes one, and seals it if anything was added."""

    def __init__(self, db: DuckDBPyConnection, author: str, action: str) -> None:
        self.db = db
        self.author = author
        self.action = action
        self.detail: dict[str, Any] = {}
        """What the audit entry says about this write, as JSON."""
        last = db.execute("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1").fetchall()
        [(seq, self._previous)] = last or [(0, GENESIS)]
        self.entry: int = seq + 1
        self._columns: dict[str, list[str]] = {}

    def next_id(self, table: str) -> int:
        [(last,)] = self.db.execute(f"SELECT max(id) FROM {quoted(table)}").fetchall()
        return (last or 0) + 1

    def append(self, table: str, rows: Iterable[Sequence[object]]) -> range:
        """Add rows, each with the table's columns between `id` and `entry`. Returns their ids."""
        import pyarrow as pa

        values = list(zip(*rows, strict=True))
        if not values:
            return range(0)
        first = self.next_id(table)
        ids = range(first, first + len(values[0]))
        columns = self._columns[table] = self.db.table(table).columns
        batch = pa.table([ids, *values, [self.entry] * len(ids)], names=columns)
        self.db.from_arrow(batch).insert_into(table)
        return ids

    def seal(self) -> None:
        if not self._columns:
            return
        written = {}
        for table, columns in self._columns.items():
            [sha256] = rows_digests(self.db, table, columns, self.entry).values()
            written[table] = {"columns": columns, "sha256": sha256}
        fields = [
            self.entry,
            datetime.now(UTC).isoformat(timespec="milliseconds"),
            self.author,
            self.action,
            json.dumps(self.detail),
            json.dumps(written),
        ]
        self.db.execute(
            "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?)",
            [*fields, digest([self._previous, *fields])],
        )
