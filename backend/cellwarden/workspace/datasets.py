"""Datasets and their frames, now or as they stood at any version."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cellwarden.errors import InputError
from cellwarden.items import TEST, Item, clean_name
from cellwarden.workspace.chain import Write
from cellwarden.workspace.folder import DEFAULT_SITE, Workspace

_ITEM = ", ".join(Item._fields)
_ORDER = "recording, position, id"


@dataclass(frozen=True)
class Dataset:
    """A dataset at one version: the number of the last audit entry that changed it."""

    id: int
    name: str
    channel: str
    site: str
    synthetic: bool
    version: int


class NewItem(NamedTuple):
    name: str
    recording: str
    position: int
    time_s: float | None
    sha256: str
    width: int
    height: int
    video: str | None


class Count(NamedTuple):
    recording: str
    split: str | None
    label: str | None
    brought: bool
    frames: int


def id_list(ids: Iterable[int]) -> str:
    """A parameter for `AMONG`. As text, since DuckDB binds a long Python list very slowly."""
    return json.dumps(list(map(int, ids)))


AMONG = "IN (SELECT unnest(?::VARCHAR::BIGINT[]))"


def list_datasets(workspace: Workspace) -> list[Dataset]:
    with workspace.read() as db:
        rows = db.execute("""
            WITH changes AS (
                SELECT dataset, max(entry) AS entry FROM (
                    SELECT dataset, entry FROM items UNION ALL SELECT dataset, entry FROM labels
                    UNION ALL SELECT dataset, entry FROM splits
                    UNION ALL SELECT dataset, entry FROM masks
                    UNION ALL SELECT dataset, entry FROM records
                ) GROUP BY dataset
            )
            SELECT d.id, d.name, channel, sites.name, synthetic, greatest(d.entry, changes.entry)
            FROM datasets AS d JOIN sites ON sites.id = d.site
            LEFT JOIN changes ON changes.dataset = d.id ORDER BY d.id
        """).fetchall()
    return [Dataset(*row) for row in rows]


def find_dataset(workspace: Workspace, name: str) -> Dataset | None:
    name = clean_name(name, "dataset")
    return next((dataset for dataset in list_datasets(workspace) if dataset.name == name), None)


def get_dataset(workspace: Workspace, name: str) -> Dataset:
    if dataset := find_dataset(workspace, name):
        return dataset
    known = ", ".join(dataset.name for dataset in list_datasets(workspace)) or "none yet"
    raise InputError(f"{workspace.folder}: no dataset is named '{name}'. Datasets here: {known}.")


def create_dataset(
    write: Write, name: str, channel: str, site: str = DEFAULT_SITE, *, synthetic: bool = False
) -> Dataset:
    name, site = clean_name(name, "dataset"), clean_name(site, "site")
    known = write.db.execute("SELECT id FROM sites WHERE name = ?", [site]).fetchone()
    [site_id] = known or write.append("sites", [(site,)])
    [dataset_id] = write.append("datasets", [(site_id, name, channel, synthetic)])
    return Dataset(dataset_id, name, channel, site, synthetic, write.entry)


def open_dataset(
    workspace: Workspace,
    write: Write,
    name: str,
    channel: str,
    site: str = DEFAULT_SITE,
    *,
    synthetic: bool = False,
) -> Dataset:
    """The dataset that an import goes into. It is made if it is new."""
    found = find_dataset(workspace, name)
    if found and found.channel != channel:
        raise InputError(f"'{name}' is a {found.channel} dataset, not a {channel} one.")
    return found or create_dataset(write, name, channel, site, synthetic=synthetic)


def add_items(write: Write, dataset: Dataset, items: Iterable[NewItem]) -> range:
    return write.append("items", ((dataset.id, *item) for item in items))


def add_splits(write: Write, dataset: Dataset, splits: Mapping[int, str], *, brought: bool) -> None:
    write.append("splits", ((dataset.id, item, split, brought) for item, split in splits.items()))


def add_mask(write: Write, dataset: Dataset, sha256: str | None) -> None:
    write.append("masks", [(dataset.id, sha256)])


def list_items(
    workspace: Workspace,
    dataset: Dataset,
    *,
    splits: Sequence[str] = (),
    labels: Sequence[str | None] = (),
    recording: str | None = None,
    ids: Sequence[int] | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Item]:
    """Frames in recording order. A filter that is not given lets all pass."""
    filters: list[tuple[str, object]] = []
    if splits:
        filters.append(("list_contains(?, split)", list(splits)))
    if labels:
        filters.append(("list_contains(?, coalesce(label, ''))", [label or "" for label in labels]))
    if recording is not None:
        filters.append(("recording = ?", recording))
    if ids is not None:
        filters.append((f"id {AMONG}", id_list(ids)))
    where = " AND ".join(condition for condition, _ in filters) or "true"
    with workspace.read() as db:
        rows = db.execute(
            f"SELECT {_ITEM} FROM frames(?, ?) WHERE {where} ORDER BY {_ORDER} LIMIT ? OFFSET ?",
            [dataset.id, dataset.version, *(value for _, value in filters), limit, offset],
        ).fetchall()
    return list(map(Item._make, rows))


def count_items(workspace: Workspace, dataset: Dataset) -> list[Count]:
    with workspace.read() as db:
        rows = db.execute(
            "SELECT recording, split, label, brought, count(*) FROM frames(?, ?) "
            "GROUP BY ALL ORDER BY ALL",
            [dataset.id, dataset.version],
        ).fetchall()
    return list(map(Count._make, rows))


class Provenance(NamedTuple):
    video: str | None
    label_origin: str | None
    split_brought: bool


def provenance(workspace: Workspace, dataset: Dataset) -> dict[int, Provenance]:
    """Where each item, its label and its split came from."""
    with workspace.read() as db:
        rows = db.execute(
            "SELECT id, video, origin, coalesce(brought, false) FROM frames(?, ?)",
            [dataset.id, dataset.version],
        ).fetchall()
    return {row[0]: Provenance._make(row[1:]) for row in rows}


def mask_sha256(workspace: Workspace, dataset: Dataset) -> str | None:
    with workspace.read() as db:
        row = db.execute(
            "SELECT sha256 FROM masks WHERE dataset = ? AND entry <= ? ORDER BY id DESC LIMIT 1",
            [dataset.id, dataset.version],
        ).fetchone()
    return row[0] if row else None


def teaches_the_same(workspace: Workspace, then: Dataset, now: Dataset) -> bool:
    """Whether two versions give a model the same frames, labels, splits, mask and records."""
    if then.version == now.version:
        return True
    query = """
        SELECT count(*), bit_xor(hash(id, label, boxes, split)) FROM frames(?, ?)
        WHERE (label IS NOT NULL OR boxes IS NOT NULL) AND split != ?
        UNION ALL SELECT count(*), 0 FROM records WHERE teaches AND dataset = ? AND entry <= ?
        ORDER BY ALL
    """
    with workspace.read() as db:

        def lessons(dataset: Dataset) -> object:
            at = [dataset.id, dataset.version]
            return db.execute(query, [*at, TEST, *at]).fetchall(), mask_sha256(workspace, dataset)

        return lessons(then) == lessons(now)
