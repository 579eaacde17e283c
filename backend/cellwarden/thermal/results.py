"""An evaluation's results, frame by frame, and their table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from cellwarden.items import Item
from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.roles import Roles

_FRAME = ("item", *Item._fields[1:])
_OWN = ("score", "unsafe", "ms")


@dataclass(frozen=True)
class Result:
    frame: Item
    """Its label is Ko where the true boxes would stop the line, and else Ok."""
    truth: Boxes
    found: Boxes
    score: float
    unsafe: bool
    ms: float


def to_table(results: Sequence[Result], roles: Roles) -> pa.Table:
    rows = [
        dict(zip(_FRAME, result.frame, strict=True))
        | {name: getattr(result, name) for name in _OWN}
        | {
            "people": list(roles.people),
            "true_labels": result.truth.labels.tolist(),
            "true_xyxy": result.truth.corners.tolist(),
            "labels": result.found.labels.tolist(),
            "xyxy": result.found.corners.tolist(),
            "confidence": result.found.confidence.tolist(),
        }
        for result in results
    ]
    return pa.Table.from_pylist(rows)


def from_table(table: pa.Table) -> tuple[list[Result], Roles]:
    def result(row: dict[str, Any]) -> Result:
        return Result(
            Item(*(row[name] for name in _FRAME)),
            Boxes.of(row["true_xyxy"], row["true_labels"]),
            Boxes.of(row["xyxy"], row["labels"], row["confidence"]),
            *(row[name] for name in _OWN),
        )

    rows = table.to_pylist()
    return list(map(result, rows)), Roles(tuple(rows[0]["people"]) if rows else (), ())
