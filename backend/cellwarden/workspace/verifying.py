"""Checking a workspace against its audit log."""

import json
from collections import defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from cellwarden.parallel import in_threads
from cellwarden.progress import SILENT, Progress
from cellwarden.workspace.chain import fetched, first_break, quoted, rows_digests
from cellwarden.workspace.folder import Damaged, Workspace
from cellwarden.workspace.runs import changed_files, list_runs
from cellwarden.workspace.store import file_sha256, named_media

CANNOT_PROVE = (
    "A hash chain shows that nothing was changed or removed in the middle. It cannot show that "
    "what was recorded was true, that the clock was right, or that the newest entries were not "
    "cut off; and whoever can write to the folder can build a whole new chain. Keep the last "
    "hash, or a pack, somewhere else, and compare."
)


def verify(workspace: Workspace, progress: Progress = SILENT) -> list[str]:
    """What differs from the record: entries, rows, media and run files. Empty when nothing does."""
    progress.step("Checking the record")
    with workspace.scratch() as scratch:
        # On a copy, so that others can go on writing.
        workspace.copy_database(scratch)
        try:
            copy = Workspace(scratch, workspace.user)
            with copy.read() as db:
                broken = first_break(fetched(db, "FROM audit ORDER BY seq"))
                if faults := [broken] if broken else list(_row_faults(db)):
                    return faults  # the rows that name the files cannot be trusted
                runs, media = list_runs(copy), named_media(db)
        except Damaged as error:
            return [str(error).replace(str(scratch), str(workspace.folder))]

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


def _row_faults(db: DuckDBPyConnection) -> Iterator[str]:
    """By the columns that each entry recorded, since a later format may add some."""
    sealed: defaultdict[tuple[str, tuple[str, ...]], dict[int, str]] = defaultdict(dict)
    for seq, written in fetched(db, "SELECT seq, written FROM audit ORDER BY seq"):
        for table, rows in json.loads(written).items():
            sealed[table, tuple(rows["columns"])][seq] = rows["sha256"]
    tables = dict(
        db.execute(
            "SELECT table_name, list(column_name) AS names "
            "FROM duckdb_columns() JOIN duckdb_tables() USING (table_name) "
            "GROUP BY table_name HAVING 'entry' IN names"
        ).fetchall()
    )
    for table in tables:
        known = {seq for (name, _), own in sealed.items() if name == table for seq in own}
        for (seq,) in fetched(db, f"SELECT DISTINCT entry FROM {quoted(table)} ORDER BY entry"):
            if seq not in known:
                yield f"'{table}' has rows that no audit entry wrote (they claim entry {seq})."
    for (table, columns), expected in sealed.items():
        whole = set(columns) <= set(tables.get(table, ()))
        found = rows_digests(db, table, columns) if whole else {}
        for seq, sha256 in expected.items():
            if found.get(seq) != sha256:
                fate = "changed" if seq in found else "gone"
                yield f"The rows that audit entry {seq} wrote to '{table}' are {fate}."
