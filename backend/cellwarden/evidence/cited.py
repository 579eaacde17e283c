"""The verdicts behind a figure, worst first, with who labelled and reviewed each."""

from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from cellwarden.evaluating import read_results
from cellwarden.evidence.assurance import Assurance
from cellwarden.items import OK, Item
from cellwarden.prose import label_name
from cellwarden.workspace.datasets import list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.looks import Labelling, labelling_of_test


@dataclass(frozen=True)
class Cited:
    item: Item
    label: str
    score: float
    unsafe: bool
    labelling: Labelling | None
    channel: str

    @property
    def is_wrong(self) -> bool:
        return self.unsafe == (self.label == OK)

    def row(self) -> dict[str, str]:
        who = self.labelling or Labelling(self.item.id, [], None)
        at = "" if self.item.time_s is None else f" at {self.item.time_s:.1f} s"
        return {
            "File": self.item.name + at,
            "Label": label_name(self.label, self.channel),
            "Verdict": ("unsafe" if self.unsafe else "safe") + " (wrong)" * self.is_wrong,
            "Score": f"{self.score:.4g}",
            "Labelled by": ", ".join(who.labelled_by),
            "Reviewed by": who.reviewed_by or "nobody",
        }


def cite(workspace: Workspace, assurance: Assurance, *, normal: bool, most: int) -> list[Cited]:
    """Of normal work, or else of events: the worst verdict of each item."""
    report = assurance.report
    results = read_results(workspace, report) if report else pa.table({})
    columns = ["item", "label", "score", "unsafe"]
    if not report or not len(results) or not set(columns) <= set(results.column_names):
        return []
    columns += ["sha256"] * ("sha256" in results.column_names)
    own = results.select(columns).filter((pc.field("label") == OK) == normal)
    order = "descending" if normal else "ascending"
    ranked = own.sort_by([("unsafe", order), ("score", order)])
    firsts = pc.index_in(pc.unique(ranked["item"])[:most], ranked["item"])
    worst: list[dict[str, Any]] = ranked.take(firsts).to_pylist()
    then = replace(assurance.dataset, version=report.dataset_version)
    with workspace.read():
        items = {i.id: i for i in list_items(workspace, then, ids=[row["item"] for row in worst])}
        labelling = labelling_of_test(workspace, then)
    return [
        Cited(
            _shown(items[row["item"]], row.get("sha256")),
            row["label"],
            row["score"],
            row["unsafe"],
            labelling.get(row["item"]),
            assurance.dataset.channel,
        )
        for row in worst
        if row["item"] in items
    ]


def _shown(item: Item, sha256: str | None) -> Item:
    """A cycle is known by its first frame, and shown by the one where it went wrong."""
    return item._replace(sha256=sha256, time_s=None) if sha256 and sha256 != item.sha256 else item
