"""A channel's own records, such as cuts, on their way through an export."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from cellwarden.formats.parsing import checked
from cellwarden.registry import get_channel
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

Records = Mapping[str, Mapping[str, Any]]
"""By kind, and then by key."""


def _ledgers(dataset: Dataset) -> list[Ledger[Any]]:
    return list(map(resolve_name, get_channel(dataset.channel).exported_ledgers))


def records_of(workspace: Workspace, dataset: Dataset) -> Records:
    return {ledger.kind: ledger.values(workspace, dataset) for ledger in _ledgers(dataset)}


def add_records(write: Write, dataset: Dataset, records: Records) -> None:
    for ledger in _ledgers(dataset):
        if own := records.get(ledger.kind):
            place = f"cellwarden.json, {ledger.kind}"
            ledger.put(write, {key: checked(ledger.model, own[key], place) for key in own}, dataset)
