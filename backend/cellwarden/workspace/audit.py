"""Reading the audit log."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cellwarden.workspace.chain import quoted
from cellwarden.workspace.folder import Workspace

_BATCH = 20_000


class Entry(NamedTuple):
    seq: int
    time: str
    author: str
    action: str
    detail: str
    hash: str


class Search(NamedTuple):
    """What is empty lets all pass."""

    authors: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    text: str = ""
    """Anywhere in the detail or the time, in this letter case."""


_EVERYTHING = Search()


def latest_entries(
    workspace: Workspace, limit: int = 10, search: Search = _EVERYTHING, offset: int = 0
) -> list[Entry]:
    where, values = _conditions(search)
    with workspace.read() as db:
        # The numbers first: sorting a million whole rows is slow.
        chosen = db.execute(
            f"SELECT seq FROM audit WHERE {where} ORDER BY seq DESC LIMIT ? OFFSET ?",
            [*values, limit, offset],
        ).fetchall()
        numbers = ", ".join(str(seq) for (seq,) in chosen) or "0"
        rows = db.execute(
            f"SELECT {', '.join(Entry._fields)} FROM audit WHERE seq IN ({numbers}) "
            "ORDER BY seq DESC"
        ).fetchall()
    return list(map(Entry._make, rows))


def count_entries(workspace: Workspace, search: Search = _EVERYTHING) -> int:
    where, values = _conditions(search)
    with workspace.read() as db:
        [(count,)] = db.execute(f"SELECT count(*) FROM audit WHERE {where}", values).fetchall()
    return count


def authors_and_actions(workspace: Workspace) -> tuple[list[str], list[str]]:
    with workspace.read() as db:
        pairs = db.execute("SELECT DISTINCT author, action FROM audit").fetchall()
    return sorted({author for author, _ in pairs}), sorted({action for _, action in pairs})


def whole_entries(workspace: Workspace, last: int) -> Iterator[tuple[Any, ...]]:
    """With every field that the chain covers. Others can write between two batches."""
    for first in range(0, last + 1, _BATCH):
        with workspace.read() as db:
            rows = db.execute(
                "FROM audit WHERE seq BETWEEN ? AND ? ORDER BY seq",
                [first, min(last, first + _BATCH - 1)],
            ).fetchall()
        yield from rows


def sealed_row(workspace: Workspace, table: str, row_id: int) -> Sequence[Any]:
    """A row as its audit entry hashed it. The last value is that entry's number."""
    with workspace.read() as db:
        own = f"FROM {quoted(table)} WHERE id = ?"
        [(written,)] = db.execute(
            f"SELECT written FROM audit WHERE seq = (SELECT entry {own})", [row_id]
        ).fetchall()
        names = ", ".join(map(quoted, json.loads(written)[table]["columns"]))
        [row] = db.execute(f"SELECT {names} {own}", [row_id]).fetchall()
    return row


def _conditions(search: Search) -> tuple[str, list[object]]:
    conditions: list[str] = []
    values: list[object] = []
    for column, allowed in (("author", search.authors), ("action", search.actions)):
        if allowed:
            conditions.append(f"{column} IN ({', '.join('?' * len(allowed))})")
            values += allowed
    if search.text:
        conditions.append("(contains(detail, ?) OR contains(time, ?))")
        values += [search.text] * 2
    return " AND ".join(conditions) or "true", values
