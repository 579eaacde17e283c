"""Who said what about a frame, and when."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cellwarden.items import Box
from cellwarden.workspace.datasets import Dataset, id_list
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import Act, read_boxes

REVIEWS = "('accept', 'correct', 'return')"
_WORD = "item, act, label, boxes, x, y, origin, annotator, run, comment, entry"


class Word(NamedTuple):
    """One row of `labels`."""

    item: int
    act: Act
    label: str | None
    boxes: tuple[Box, ...] | None
    point: tuple[float, float] | None
    origin: str
    annotator: str | None
    run: str | None
    comment: str | None
    entry: int


class Event(NamedTuple):
    word: Word
    time: str
    writer: str
    undone: bool
    standing: bool


def _word(row: Sequence[Any]) -> Word:
    item, act, label, boxes, x, y, *rest = row
    return Word(item, act, label, read_boxes(boxes), None if x is None else (x, y), *rest)


def standing_words(
    workspace: Workspace, dataset: Dataset, items: Sequence[int]
) -> dict[int, list[Word]]:
    """For each of `items`, oldest first, each person's last word since its last review."""
    words: dict[int, list[Word]] = {item: [] for item in items}
    with workspace.read() as db:
        rows = db.execute(
            f"SELECT {_WORD} FROM standing(?, ?, among := ?) ORDER BY id",
            [dataset.id, dataset.version, id_list(items)],
        ).fetchall()
    for row in rows:
        words[row[0]].append(_word(row))
    return words


def list_events(workspace: Workspace, dataset: Dataset, item: int) -> list[Event]:
    """Oldest first."""
    with workspace.read() as db:
        rows = db.execute(
            f"""
            SELECT {_WORD}, time, author,
                act != 'undo' AND id NOT IN (SELECT id FROM said($1, $2, among := $4)),
                id IN (SELECT id FROM standing($1, $2, among := $4))
            FROM labels JOIN audit ON seq = entry
            WHERE dataset = $1 AND entry <= $2 AND item = $3 ORDER BY id
            """,
            [dataset.id, dataset.version, item, id_list([item])],
        ).fetchall()
    return [Event(_word(row[:-4]), *row[-4:]) for row in rows]


def stored_keys(workspace: Workspace, dataset: Dataset, keys: Sequence[str]) -> set[str]:
    with workspace.read() as db:
        rows = db.execute(
            "SELECT DISTINCT key FROM labels "
            "WHERE dataset = ? AND key IN (SELECT unnest(?::VARCHAR[]))",
            [dataset.id, list(keys)],
        ).fetchall()
    return {key for (key,) in rows}


def stroke_items(workspace: Workspace, dataset: Dataset, key: str) -> dict[int, str | None]:
    """The items that the stroke `key` touched, and who made it."""
    with workspace.read() as db:
        return dict(
            db.execute(
                "SELECT item, annotator FROM labels WHERE dataset = ? AND key = ?",
                [dataset.id, key],
            ).fetchall()
        )


def independent_words(workspace: Workspace, dataset: Dataset) -> list[Word]:
    """On frames that several people labelled, each one's last label before any review."""
    with workspace.read() as db:
        rows = db.execute(
            f"""
            WITH unreviewed AS (
                FROM said(?, ?) WHERE annotator IS NOT NULL AND act NOT IN ('skip', 'flag')
                QUALIFY NOT bool_or(act IN {REVIEWS}) OVER (PARTITION BY item ORDER BY id)
            ),
            last_words AS (
                FROM unreviewed QUALIFY id = max(id) OVER (PARTITION BY item, annotator)
            )
            SELECT {_WORD} FROM last_words WHERE act = 'label'
            QUALIFY count(*) OVER (PARTITION BY item) > 1 ORDER BY item, annotator
            """,
            [dataset.id, dataset.version],
        ).fetchall()
    return list(map(_word, rows))


class Tally(NamedTuple):
    """In frames."""

    annotator: str
    labelled: int
    suggested: int
    """Of those labelled: accepted from a run."""
    unsure: int
    skipped: int
    reviewed: int


def tally_people(workspace: Workspace, dataset: Dataset) -> list[Tally]:
    with workspace.read() as db:
        rows = db.execute(
            f"""
            SELECT annotator,
                count(DISTINCT item) FILTER (act = 'label'),
                count(DISTINCT item) FILTER (origin = 'suggestion'),
                count(DISTINCT item) FILTER (act = 'unsure'),
                count(DISTINCT item) FILTER (act = 'skip'),
                count(DISTINCT item) FILTER (act IN {REVIEWS})
            FROM said(?, ?) WHERE annotator IS NOT NULL GROUP BY annotator ORDER BY annotator
            """,
            [dataset.id, dataset.version],
        ).fetchall()
    return list(map(Tally._make, rows))


def last_key(workspace: Workspace, dataset: Dataset) -> str | None:
    """Of the user's last stroke that is not undone."""
    with workspace.read() as db:
        [(key,)] = db.execute(
            "SELECT arg_max(key, id) FROM said(?, ?) "
            "WHERE annotator = ? AND act != 'flag' AND origin != 'label-studio'",
            [dataset.id, dataset.version, workspace.user],
        ).fetchall()
    return key
