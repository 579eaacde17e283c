"""Checking a workspace against its audit log."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from duckdb import DuckDBPyConnection

from cellwarden.parallel import in_threads
from cellwarden.progress import SILENT, Progress
from cellwarden.workspace.chain import digest, first_break, quoted
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import changed_files, list_runs
from cellwarden.workspace.store import file_sha256, named_media

CANNOT_PROVE = (
    "A hash chain shows that nothing was changed or removed in the middle. It cannot show that "
    "what was recorded was true, that the clock was right, or that the newest entries were not "
    "cut off; and whoever can write to the folder can build a whole new chain. Keep the last "
    "hash, or a pack, somewhere else, and compare."
)
_BATCH = 10_000


def verify(workspace: Workspace, progress: Progress = SILENT) -> list[str]:
    """What differs from the record: entries, rows, media and run files. Empty when nothing does."""
    progress.step("Checking the record")
    with workspace.scratch() as scratch:
        # On a copy, so that others can go on writing.
        workspace.copy_database(scratch)
        copy = Workspace(scratch, workspace.user)
        with copy.read() as db:
            broken = first_break(_rows(db, "FROM audit ORDER BY seq"))
            if faults := [broken] if broken else list(_row_faults(db)):
                return faults  # the rows that name the files cannot be trusted
            runs, media = list_runs(copy), named_media(db)

    def fault(sha256: str) -> str | None:
        path = workspace.media.path(sha256)
        intact = path.is_file() and file_sha256(path) == sha256
        return None if intact else f"{path} ({media[sha256]}) is changed or missing."

    faults = list(filter(None, in_threads(fault, progress.track("Checking media", list(media)))))
    for run in runs:
        faults += [
            f"{path} is changed, added or missing." for path in changed_files(workspace, run)
        ]
    return faults


def _rows(db: DuckDBPyConnection, query: str) -> Iterator[tuple[Any, ...]]:
    result = db.execute(query)
    while rows := result.fetchmany(_BATCH):
        yield from rows


def _row_faults(db: DuckDBPyConnection) -> Iterator[str]:
    sealed: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for seq, written in _rows(db, "SELECT seq, written FROM audit"):
        for table, rows in json.loads(written).items():
            sealed[table][seq] = rows["sha256"]
    tables = db.execute(
        "SELECT table_name FROM duckdb_columns() JOIN duckdb_tables() USING (table_name) "
        "WHERE column_name = 'entry'"
    ).fetchall()
    for (table,) in tables:
        query = f"SELECT entry, * FROM {quoted(table)} ORDER BY entry, id"
        for seq, own in groupby(_rows(db, query), lambda row: row[0]):
            expected = sealed[table].pop(seq, None)
            if expected is None:
                yield f"'{table}' has rows that no audit entry wrote (they claim entry {seq})."
            elif digest([row[1:] for row in own]) != expected:
                yield f"The rows that audit entry {seq} wrote to '{table}' are changed."
    for table, left in sealed.items():
        yield from (f"The rows that audit entry {seq} wrote to '{table}' are gone." for seq in left)
