"""Labels: appended, never overwritten."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from cellwarden.items import Box
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace

IMPORT = "import"
SIMULATOR = "simulator"
PERSON = "person"


@dataclass(frozen=True)
class NewLabel:
    item: int
    label: str | None
    boxes: tuple[Box, ...] | None = None


def add_labels(write: Write, dataset: Dataset, labels: Iterable[NewLabel], origin: str) -> range:
    def row(new: NewLabel) -> tuple[object, ...]:
        boxes = None if new.boxes is None else json.dumps([asdict(box) for box in new.boxes])
        return dataset.id, new.item, new.label, boxes, origin

    return write.append("labels", map(row, labels))


def list_boxes(workspace: Workspace, dataset: Dataset) -> dict[int, tuple[Box, ...]]:
    """The boxes of each item that has been given any, or has been marked as holding nothing."""
    with workspace.read() as db:
        rows = db.execute(
            "SELECT id, boxes FROM frames(?, ?) WHERE boxes IS NOT NULL",
            [dataset.id, dataset.version],
        ).fetchall()
    return {item: tuple(Box(**box) for box in json.loads(boxes)) for item, boxes in rows}
