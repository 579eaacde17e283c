"""How a dataset is to be labelled."""

from pydantic import BaseModel, Field

from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace

MAX_TYPES = 100


class LabelSetup(BaseModel, frozen=True):
    types: tuple[str, ...] = Field(default=(), max_length=MAX_TYPES)
    """The user's own object types, in the order of their keys."""
    overlap: float = Field(default=0, ge=0, le=1)
    """The share of frames that two people label, each without seeing the other's label."""
    suggest_on_test: bool = False


def get_setup(workspace: Workspace, dataset: Dataset) -> LabelSetup:
    with workspace.read() as db:
        row = db.execute(
            "SELECT setup FROM label_setups WHERE dataset = ? ORDER BY id DESC LIMIT 1",
            [dataset.id],
        ).fetchone()
    return LabelSetup.model_validate_json(row[0]) if row else LabelSetup()


def add_setup(write: Write, dataset: Dataset, setup: LabelSetup) -> None:
    write.append("label_setups", [(dataset.id, setup.model_dump_json())])


def names_in_use(workspace: Workspace, dataset: Dataset) -> tuple[list[str], list[str]]:
    """The labels, and the classes of boxes, each in the order of first use: keys stay put."""
    with workspace.read() as db:
        labels, classes = (
            db.execute(
                f"SELECT name FROM (SELECT id, {name} AS name FROM said(?, ?)) "
                "WHERE name IS NOT NULL GROUP BY name ORDER BY min(id), name",
                [dataset.id, dataset.version],
            ).fetchall()
            for name in ("label", "unnest(json_extract_string(boxes, '$[*].label'))")
        )
    return [name for (name,) in labels], [name for (name,) in classes]
