"""Where each frame's labelling stands."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from cellwarden.workspace.datasets import AMONG, Dataset, id_list
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_history import REVIEWS
from cellwarden.workspace.label_setups import get_setup

# Steps of the golden ratio spread the frames that are labelled twice evenly over a recording.
_TWICE = "({} * 0.6180339887498949::DOUBLE) % 1 < $overlap"
# One row for each frame that anyone has said anything about, as it concerns $user.
_STATES = f"""
    WITH heard AS (
        SELECT item,
            list(annotator ORDER BY id) FILTER (annotator IS NOT NULL) AS people,
            bool_or(annotator = $user AND act != 'return') AS mine,
            bool_or(act IN {REVIEWS}) AS settled,
            arg_max(act, id) IN {REVIEWS} AS reviewed,
            arg_max(comment, id) FILTER (act = 'return') AS comment,
            arg_max(struct_pack(label, boxes, x, y), (annotator IS NOT DISTINCT FROM $user, id))
                AS nearest
        FROM standing($dataset, $version, among := $among) GROUP BY item
    ),
    past AS (
        SELECT item,
            bool_or(annotator = $user AND act = 'skip') AS skipped,
            bool_or(annotator = $user AND act IN ('label', 'unsure')) AS authored,
            bool_or(annotator IS NOT NULL AND act IN ('label', 'unsure')) AS has_author,
            arg_max(act, id) FILTER (act = 'flag' OR act IN {REVIEWS}) = 'flag' AS flagged
        FROM said($dataset, $version, among := $among) GROUP BY item
    )
    SELECT item, held.label, held.boxes, x, y, origin, doubt, people, nearest, comment,
        coalesce(mine, false) AS mine, coalesce(reviewed, false) AS reviewed,
        coalesce(skipped, false) AS skipped, coalesce(flagged, false) AS flagged,
        coalesce(authored, false) AS authored, has_author,
        if($by_boxes, held.boxes, held.label) IS NOT NULL AS done,
        coalesce(
            {_TWICE.format("item")} AND len(people) = 1
            AND NOT settled AND NOT mine AND done, false
        ) AS wants_second
    FROM past LEFT JOIN heard USING (item)
    LEFT JOIN labelled($dataset, $version, among := $among) AS held USING (item)
    WHERE item NOT IN (SELECT item FROM erased)
"""


class Frame(NamedTuple):
    recording: str
    position: int
    width: int
    height: int
    split: str | None


class State(NamedTuple):
    """Frames as one person is to see them. In doubt, they show their own word or the latest."""

    items: list[int]
    label: str | None
    boxes: str | None
    """JSON, as stored."""
    x: float | None
    y: float | None
    origin: str | None
    doubt: str | None
    people: list[str] | None
    comment: str | None
    reviewed: bool | None
    flagged: bool | None
    skipped: bool | None


class Standing(NamedTuple):
    """In frames."""

    frames: int
    labelled: int
    unsure: int
    clashing: int
    returned: int
    flagged: int
    reviewed: int
    unreviewed: int
    """Labelled by a person, and not looked at by a reviewer since."""


def _about(
    workspace: Workspace, dataset: Dataset, by_boxes: bool, items: Sequence[int] | None = None
) -> dict[str, Any]:
    among = None if items is None else id_list(items)
    overlap = get_setup(workspace, dataset).overlap
    which = {"dataset": dataset.id, "version": dataset.version, "among": among}
    return which | {"user": workspace.user, "by_boxes": by_boxes, "overlap": overlap}


def list_frames(workspace: Workspace, dataset: Dataset, items: Sequence[int]) -> dict[int, Frame]:
    """Items of other datasets are left out."""
    with workspace.read() as db:
        rows = db.execute(
            f"""
            SELECT items.id, recording, position, width, height, arg_max(split, splits.id)
            FROM present AS items LEFT JOIN splits ON item = items.id
            WHERE items.dataset = ? AND items.id {AMONG} GROUP BY ALL
            """,
            [dataset.id, id_list(items)],
        ).fetchall()
    return {row[0]: Frame._make(row[1:]) for row in rows}


def list_states(
    workspace: Workspace, dataset: Dataset, *, by_boxes: bool, since: int = 0, blind: bool = False
) -> list[State]:
    """Of the frames that were written to after audit entry `since`. Like ones share a state.

    With `blind`, a frame that waits for this user's second opinion shows as not yet labelled.
    """
    changed = """
        SELECT DISTINCT item FROM labels
        WHERE dataset = $dataset AND entry > $since AND entry <= $version
    """
    when = {"dataset": dataset.id, "since": since, "version": dataset.version}
    with workspace.read() as db:
        items = [item for (item,) in db.execute(changed, when).fetchall()] if since else None
        if items == []:
            return []
        rows = db.execute(
            f"""
            WITH shown AS (
                SELECT item, skipped, $blind AND wants_second AS hidden,
                    if(doubt IS NULL, label, nearest.label) AS label,
                    if(doubt IS NULL AND NOT (mine AND nearest.boxes NOTNULL), boxes, nearest.boxes)
                        AS boxes,
                    if(doubt IS NULL, x, nearest.x) AS x, if(doubt IS NULL, y, nearest.y) AS y,
                    origin, doubt, people, comment, reviewed, flagged
                FROM ({changed}) LEFT JOIN ({_STATES}) USING (item)
            )
            SELECT list(item), if(hidden, NULL, COLUMNS(* EXCLUDE (item, skipped, hidden))), skipped
            FROM shown GROUP BY ALL
            """,
            _about(workspace, dataset, by_boxes, items) | when | {"blind": blind},
        ).fetchall()
    return list(map(State._make, rows))


def work_table(
    workspace: Workspace, dataset: Dataset, *, by_boxes: bool
) -> dict[str, NDArray[Any]]:
    """For each frame in recording order, what it needs from this user or from a reviewer."""
    with workspace.read() as db:
        return db.execute(
            f"""
            SELECT id AS item,
                {_TWICE.format("id")} AS twice,
                coalesce(doubt IS NULL AND NOT done, true) AS bare,
                coalesce(wants_second, false) AS wants_second,
                coalesce(doubt = 'returned' AND (authored OR NOT has_author), false) AS returned,
                coalesce(skipped, false) AS skipped,
                coalesce(doubt = 'unsure' AND mine, false) AS unsure,
                coalesce(doubt IN ('clash', 'unsure') OR flagged, false) AS undecided,
                coalesce(done AND people IS NOT NULL AND NOT reviewed, false) AS unreviewed
            FROM present AS items LEFT JOIN ({_STATES}) ON item = id
            WHERE dataset = $dataset AND entry <= $version ORDER BY recording, position, id
            """,
            _about(workspace, dataset, by_boxes),
        ).fetchnumpy()


def count_states(workspace: Workspace, dataset: Dataset, *, by_boxes: bool) -> Standing:
    with workspace.read() as db:
        [row] = db.execute(
            f"""
            SELECT (SELECT count(*) FROM present WHERE dataset = $dataset AND entry <= $version),
                count(*) FILTER (done), count(*) FILTER (doubt = 'unsure'),
                count(*) FILTER (doubt = 'clash'), count(*) FILTER (doubt = 'returned'),
                count(*) FILTER (flagged AND doubt IS NULL), count(*) FILTER (done AND reviewed),
                count(*) FILTER (done AND people IS NOT NULL AND NOT reviewed)
            FROM ({_STATES})
            """,
            _about(workspace, dataset, by_boxes),
        ).fetchall()
    return Standing._make(row)


def count_labelled(workspace: Workspace, dataset: Dataset) -> tuple[int, int]:
    """The frames that have a label or boxes, and all of them."""
    with workspace.read() as db:
        [counts] = db.execute(
            "SELECT count(coalesce(label, boxes)), count(*) FROM frames(?, ?)",
            [dataset.id, dataset.version],
        ).fetchall()
    return counts


def frame_table(workspace: Workspace, dataset: Dataset) -> dict[str, NDArray[Any]]:
    """The columns of the frames that labelling does not change, in recording order."""
    with workspace.read() as db:
        return db.execute(
            """
            SELECT items.id AS item, recording, position, coalesce(time_s, -1) AS time_s, sha256,
                width, height, coalesce(split = 'test', false) AS test
            FROM present AS items LEFT JOIN (
                SELECT item, arg_max(split, id) AS split FROM splits WHERE dataset = $1 GROUP BY 1
            ) ON item = items.id
            WHERE dataset = $1 AND entry <= $2 ORDER BY recording, position, items.id
            """,
            [dataset.id, dataset.version],
        ).fetchnumpy()


def frames_stamp(workspace: Workspace, dataset: Dataset) -> tuple[str, int]:
    """A name for the dataset that no other workspace uses, and the last change of its frames."""
    with workspace.read() as db:
        [(born, changed)] = db.execute(
            """
            SELECT hash, greatest(
                (SELECT max(entry) FROM items WHERE dataset = $1),
                (SELECT max(entry) FROM erased),
                (SELECT max(entry) FROM splits WHERE dataset = $1),
                (SELECT max(entry) FROM label_setups WHERE dataset = $1), 0
            ) FROM datasets JOIN audit ON seq = entry WHERE id = $1
            """,
            [dataset.id],
        ).fetchall()
    return born, changed
