"""Datasets and their frames, now or as they stood at any version."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from cellwarden.errors import InputError
from cellwarden.items import TEST, Item, clean_name
from cellwarden.workspace.chain import Write
from cellwarden.workspace.folder import DEFAULT_SITE, Workspace

_ITEM = ", ".join(Item._fields)
_ORDER = "recording, position, id"
# 200,000 frames take about 100 MB.
_MOST_HELD = 6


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
) -> list[Item]:
    """Frames in recording order. A filter that is not given lets all pass."""
    items: Iterable[Item] = (
        items_by_id(workspace, dataset) if ids is None else _read_items(workspace, dataset, ids)
    ).values()
    if splits:
        items = (item for item in items if item.split in splits)
    if labels:
        items = (item for item in items if item.label in labels)
    if recording is not None:
        items = (item for item in items if item.recording == recording)
    return list(islice(items, limit))


def items_by_id(workspace: Workspace, dataset: Dataset) -> Mapping[int, Item]:
    """All frames, in recording order. Of a dataset in memory, only what differs is read."""
    with workspace.read() as db:
        [(frames, sealed)] = db.execute(
            """
            SELECT (count(*), (SELECT count(*) FROM erased)), $2 <= (SELECT max(seq) FROM audit)
            FROM items WHERE dataset = $1 AND entry <= $2
            """,
            [dataset.id, dataset.version],
        ).fetchall()
        key, held = (dataset.id, frames), workspace.items_held
        version, items = held.get(key, (None, None))
        if version is None or items is None:
            items = _read_items(workspace, dataset)
        elif changed := _changed(workspace, replace(dataset, version=version), dataset):
            items = items | _read_items(workspace, dataset, changed)
        # An open write may yet be rolled back, and its number given to another.
        if sealed:
            held.pop(key, None)
            held[key] = dataset.version, items
            if len(held) > _MOST_HELD:
                del held[next(iter(held))]
    return items


def _read_items(
    workspace: Workspace, dataset: Dataset, ids: Iterable[int] | None = None
) -> dict[int, Item]:
    with workspace.read() as db:
        rows = db.execute(
            f"SELECT {_ITEM} FROM frames(?, ?, among := ?) ORDER BY {_ORDER}",
            [dataset.id, dataset.version, None if ids is None else id_list(ids)],
        ).fetchall()
    return {row[0]: Item._make(row) for row in rows}


def _changed(workspace: Workspace, one: Dataset, other: Dataset) -> list[int]:
    """The items that were labelled or placed between two versions of a dataset."""
    if one.version == other.version:
        return []
    with workspace.read() as db:
        rows = db.execute(
            """
            SELECT DISTINCT item FROM (
                SELECT item, dataset, entry FROM labels
                UNION ALL SELECT item, dataset, entry FROM splits
            ) WHERE dataset = ? AND entry > ? AND entry <= ?
            """,
            [one.id, *sorted([one.version, other.version])],
        ).fetchall()
    return [item for (item,) in rows]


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
        SELECT count(*), bit_xor(hash(id, label, boxes, split)) FROM frames(?, ?, among := ?)
        WHERE (label IS NOT NULL OR boxes IS NOT NULL) AND split != ?
        UNION ALL SELECT count(*), 0 FROM records WHERE teaches AND dataset = ? AND entry <= ?
        ORDER BY ALL
    """
    with workspace.read() as db:
        among = id_list(_changed(workspace, then, now))

        def lessons(dataset: Dataset) -> object:
            at = [dataset.id, dataset.version]
            taught = db.execute(query, [*at, among, TEST, *at]).fetchall()
            return taught, mask_sha256(workspace, dataset)

        return lessons(then) == lessons(now)
