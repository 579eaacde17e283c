"""What an audit asks of a dataset: its hash, who labelled its test, and who looked at it."""

from typing import NamedTuple

from cellwarden.workspace.chain import digest
from cellwarden.workspace.datasets import Dataset, mask_sha256
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_history import REVIEWS


class Look(NamedTuple):
    """One evaluation."""

    run: int
    entry: int
    time: str
    author: str


class Labelling(NamedTuple):
    """Of one item."""

    item: int
    labelled_by: list[str]
    """People, or where there are none, `import` or `simulator`."""
    reviewed_by: str | None


def list_looks(workspace: Workspace, dataset: Dataset) -> list[Look]:
    """By any of its runs, oldest first."""
    with workspace.read() as db:
        rows = db.execute(
            "SELECT run, evaluations.entry, time, author FROM evaluations "
            "JOIN runs ON runs.id = run JOIN audit ON seq = evaluations.entry "
            "WHERE dataset = ? ORDER BY evaluations.id",
            [dataset.id],
        ).fetchall()
    return list(map(Look._make, rows))


def contents_digest(workspace: Workspace, dataset: Dataset, *, labelled_only: bool) -> str:
    """The SHA-256 of its items, labels, splits, mask and records."""
    with workspace.read() as db:
        found = db.execute(
            """
            SELECT sha256(string_agg(json_array(id, sha256, label, boxes, split), '' ORDER BY id))
            FROM frames($1, $2) WHERE NOT $3 OR label IS NOT NULL OR boxes IS NOT NULL
            """,
            [dataset.id, dataset.version, labelled_only],
        ).fetchall()
        records = db.execute(
            "SELECT kind, key, body FROM records WHERE dataset = ? AND entry <= ? ORDER BY id",
            [dataset.id, dataset.version],
        ).fetchall()
        return digest([found, records, mask_sha256(workspace, dataset)])


def labelling_of_test(workspace: Workspace, dataset: Dataset) -> dict[int, Labelling]:
    """For each labelled item of the test split. A review counts until the next label."""
    with workspace.read() as db:
        rows = db.execute(
            f"""
            SELECT item,
                coalesce(list(DISTINCT coalesce(annotator, origin)) FILTER (act = 'label'), []),
                if(arg_max(act, id) IN {REVIEWS}, arg_max(annotator, id), NULL)
            FROM said($1, $2) WHERE act NOT IN ('skip', 'flag') AND item IN (
                SELECT id FROM frames($1, $2)
                WHERE split = 'test' AND (label IS NOT NULL OR boxes IS NOT NULL)
            ) GROUP BY item ORDER BY item
            """,
            [dataset.id, dataset.version],
        ).fetchall()
    return {item: Labelling(item, sorted(people), reviewer) for item, people, reviewer in rows}
