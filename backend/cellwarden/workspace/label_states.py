"""Where each frame's labelling stands, and how it came to."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cellwarden.items import Box
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import AMONG, id_list, read_boxes

Doubt = Literal["clash", "unsure", "returned"]


class Held(NamedTuple):
    """What holds for a frame. One in doubt has no label, boxes or point."""

    item: int
    width: int
    height: int
    split: str | None
    label: str | None
    boxes: tuple[Box, ...] | None
    point: tuple[float, float] | None
    doubt: Doubt | None


def list_held(workspace: Workspace, dataset: Dataset, items: Sequence[int]) -> dict[int, Held]:
    """Items of other datasets are left out."""
    with workspace.read() as db:
        rows = db.execute(
            "SELECT id, width, height, split, label, boxes, x, y, doubt FROM frames(?, ?) "
            f"WHERE id {AMONG}",
            [dataset.id, dataset.version, id_list(items)],
        ).fetchall()
    return {
        item: Held(
            item, width, height, split, label, read_boxes(boxes), None if x is None else (x, y), why
        )
        for item, width, height, split, label, boxes, x, y, why in rows
    }
