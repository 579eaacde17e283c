"""Typed documents with a history: a hazard, a labelled interval, a monitor's set-up, a sign-off."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace

T = TypeVar("T", bound=BaseModel)
V = TypeVar("V")

_ROWS = """
    SELECT id, key, body, author, time, entry FROM records JOIN audit ON seq = entry
    WHERE kind = ? AND dataset IS NOT DISTINCT FROM ? AND entry <= coalesce(?, entry)
"""


@dataclass(frozen=True)
class Kept(Generic[V]):
    """One version of a document, and who wrote it when."""

    key: str
    value: V
    author: str
    time: str
    entry: int


@dataclass(frozen=True)
class Ledger(Generic[T]):
    """All documents of one kind. Those of a dataset are part of its version."""

    kind: str
    model: type[T]
    teaches: bool = False
    """Models learn from them, so a change puts the dataset's runs out of date."""

    def put(
        self, write: Write, values: Mapping[str, T | None], dataset: Dataset | None = None
    ) -> None:
        """None withdraws a key. A field named `sha256` names a file that `verify` checks."""
        write.append(
            "records",
            (
                (
                    self.kind,
                    dataset.id if dataset else None,
                    key,
                    None if value is None else value.model_dump_json(),
                    getattr(value, "sha256", None),
                    self.teaches,
                )
                for key, value in values.items()
            ),
        )

    def kept(self, workspace: Workspace, dataset: Dataset | None = None) -> dict[str, Kept[T]]:
        """What holds, at the dataset's version, in the order in which the keys first came."""
        query = f"""
            {_ROWS} QUALIFY id = max(id) OVER (PARTITION BY key) AND body IS NOT NULL
            ORDER BY min(id) OVER (PARTITION BY key)
        """
        return {
            key: Kept(key, self.model.model_validate_json(body), *who)
            for _, key, body, *who in self._rows(workspace, query, dataset)
        }

    def values(self, workspace: Workspace, dataset: Dataset | None = None) -> dict[str, T]:
        return {key: kept.value for key, kept in self.kept(workspace, dataset).items()}

    def history(
        self, workspace: Workspace, key: str | None, dataset: Dataset | None = None
    ) -> list[Kept[T | None]]:
        """Of one key, or with None of all. Oldest first."""
        query = f"{_ROWS} AND key = coalesce(?, key) ORDER BY id"
        return [
            Kept(own, self.model.model_validate_json(body) if body else None, *who)
            for _, own, body, *who in self._rows(workspace, query, dataset, key)
        ]

    def _rows(
        self, workspace: Workspace, query: str, dataset: Dataset | None, *more: object
    ) -> Iterable[tuple[Any, ...]]:
        of = [dataset.id, dataset.version] if dataset else [None, None]
        with workspace.read() as db:
            return db.execute(query, [self.kind, *of, *more]).fetchall()
