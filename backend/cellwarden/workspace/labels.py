"""Labels: appended, never overwritten. schema.sql says which of them hold."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from cellwarden.items import Box
from cellwarden.overlap import same_boxes
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import AMONG, Dataset, id_list
from cellwarden.workspace.folder import Workspace

IMPORT = "import"
SIMULATOR = "simulator"
PERSON = "person"
SUGGESTION = "suggestion"
"""A run's suggestion that a person accepted."""
INTERPOLATION = "interpolation"
LABEL_STUDIO = "label-studio"

Act = Literal["label", "unsure", "skip", "undo", "flag", "accept", "correct", "return"]
"""`flag` asks for a review, and the last three are a reviewer's answers."""


@dataclass(frozen=True)
class NewLabel:
    item: int
    label: str | None
    boxes: tuple[Box, ...] | None = None
    point: tuple[float, float] | None = None
    """Where the object is: x and y in pixels."""
    annotator: str | None = None
    """Who made it, when that is not the writer."""
    key: str | None = None
    """A client's own name for this label. An item takes each key once, so a retry adds nothing."""
    act: Act = "label"
    run: str | None = None
    """The run that suggested it, or whose plot was in view."""
    comment: str | None = None
    undoes: str | None = None
    """The key of the label that an `undo` takes back."""

    def differs_from(self, other: "NewLabel") -> bool:
        """Whether both say something, and not the same."""
        if self.label and other.label and self.label != other.label:
            return True
        if self.boxes is None or other.boxes is None:
            return False
        return not same_boxes(self.boxes, other.boxes)


def add_labels(write: Write, dataset: Dataset, labels: Iterable[NewLabel], origin: str) -> range:
    """Returns the ids of those that were new.

    A label replaces an import's and its author's own. Against another person's it is a clash:
    the item then has no label until a review, or until they agree.
    """
    fresh = _not_yet_stored(write, list(labels))
    writer = None if origin in (IMPORT, SIMULATOR) else write.author
    earlier = _by_people(write, [new for new in fresh if new.annotator or writer], writer)

    def row(row_id: int, new: NewLabel) -> tuple[object, ...]:
        annotator = new.annotator or writer
        disputes = []
        if annotator:
            disputes = [
                other_id
                for other_id, author, other in earlier[new.item]
                if author != annotator and new.differs_from(other)
            ]
            earlier[new.item].append((row_id, annotator, new))
        boxes = None if new.boxes is None else json.dumps([vars(box) for box in new.boxes])
        x, y = map(float, new.point) if new.point else (None, None)
        what = (new.act, new.label, boxes, x, y)
        why = (origin, annotator, new.run, new.comment, new.key, new.undoes, disputes or None)
        return dataset.id, new.item, *what, *why

    return write.append("labels", (row(*new) for new in enumerate(fresh, write.next_id("labels"))))


def read_boxes(stored: str | None) -> tuple[Box, ...] | None:
    return None if stored is None else tuple(Box(**box) for box in json.loads(stored))


def list_boxes(workspace: Workspace, dataset: Dataset) -> dict[int, tuple[Box, ...]]:
    """The boxes of each item that has been given any, or has been marked as holding nothing."""
    with workspace.read() as db:
        rows = db.execute(
            "SELECT item, boxes FROM labelled(?, ?) WHERE boxes IS NOT NULL",
            [dataset.id, dataset.version],
        ).fetchall()
    return {item: read_boxes(boxes) or () for item, boxes in rows}


def list_points(workspace: Workspace, dataset: Dataset) -> dict[int, tuple[float, float]]:
    """Where the object is, in pixels, for each item on which it has been marked."""
    with workspace.read() as db:
        rows = db.execute(
            "SELECT item, x, y FROM labelled(?, ?) WHERE x IS NOT NULL",
            [dataset.id, dataset.version],
        ).fetchall()
    return {item: (x, y) for item, x, y in rows}


def _not_yet_stored(write: Write, labels: list[NewLabel]) -> list[NewLabel]:
    keyed = id_list({new.item for new in labels if new.key is not None})
    query = f"SELECT item, key FROM labels WHERE key IS NOT NULL AND item {AMONG}"
    stored = set(write.db.execute(query, [keyed]).fetchall())
    fresh = []
    for new in labels:
        if new.key is None or (new.item, new.key) not in stored:
            stored.add((new.item, new.key))
            fresh.append(new)
    return fresh


def _by_people(
    write: Write, labels: Sequence[NewLabel], writer: str | None
) -> defaultdict[int, list[tuple[int, str, NewLabel]]]:
    """What others have ever said about these items: an undo can make any of it stand again."""
    authors = {new.annotator or writer for new in labels}
    rows = write.db.execute(
        f"SELECT item, id, annotator, label, boxes FROM labels WHERE item {AMONG} "
        "AND act != 'return' AND annotator IS NOT NULL AND annotator IS DISTINCT FROM ?",
        [id_list({new.item for new in labels}), authors.pop() if len(authors) == 1 else None],
    ).fetchall()
    said = defaultdict(list)
    for item, row_id, annotator, label, boxes in rows:
        said[item].append((row_id, annotator, NewLabel(item, label, read_boxes(boxes))))
    return said
