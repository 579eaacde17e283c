"""Reading the audit log, and checking the workspace against it."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from cellwarden.progress import SILENT, Progress
from cellwarden.workspace.chain import GENESIS, digest, quoted, rows_digest
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import changed_files, list_runs
from cellwarden.workspace.store import file_sha256


class Entry(NamedTuple):
    seq: int
    time: str
    author: str
    action: str
    detail: str


def latest_entries(workspace: Workspace, limit: int = 10) -> list[Entry]:
    with workspace.read() as db:
        rows = db.execute(
            "SELECT seq, time, author, action, detail FROM audit ORDER BY seq DESC LIMIT ?", [limit]
        ).fetchall()
    return list(map(Entry._make, rows))


def verify(workspace: Workspace, progress: Progress = SILENT) -> list[str]:
    """What differs from the record: entries, rows, media and run files. Empty when nothing does."""
    with workspace.read() as db:
        faults = list(_chain_faults(db))
        if faults:
            return faults  # the rows that name the files cannot be trusted
        runs = list_runs(workspace)
        media = db.execute("""
            SELECT sha256, any_value(name) FROM (
                SELECT sha256, name FROM items UNION ALL SELECT video, name FROM items
                UNION ALL SELECT sha256, 'a region mask' FROM masks
                UNION ALL SELECT sha256, kind FROM records
                UNION ALL SELECT report ->> 'results', 'test results' FROM evaluations
            ) WHERE sha256 IS NOT NULL GROUP BY sha256
        """).fetchall()
    for sha256, name in progress.track("Checking media", media):
        path = workspace.media.path(sha256)
        if not path.is_file() or file_sha256(path) != sha256:
            faults.append(f"{path} ({name}) is changed or missing.")
    for run in runs:
        faults += [
            f"{path} is changed, added or missing." for path in changed_files(workspace, run)
        ]
    return faults


def _chain_faults(db: DuckDBPyConnection) -> Iterator[str]:
    previous = GENESIS
    sealed = set()
    for *fields, stored in db.execute("FROM audit ORDER BY seq").fetchall():
        seq = fields[0]
        if digest([previous, *fields]) != stored:
            yield f"Audit entry {seq} is changed, or the one before it is missing."
            return
        previous = stored
        for table, rows in json.loads(fields[-1]).items():
            sealed.add((table, seq))
            if rows_digest(db, table, rows["columns"], seq) != rows["sha256"]:
                yield f"The rows that audit entry {seq} wrote to '{table}' are changed."
    tables = db.execute("SELECT table_name FROM duckdb_columns() WHERE column_name = 'entry'")
    for (table,) in tables.fetchall():
        for (seq,) in db.execute(f"SELECT DISTINCT entry FROM {quoted(table)}").fetchall():
            if (table, seq) not in sealed:
                yield f"'{table}' has rows that no audit entry wrote (they claim entry {seq})."
