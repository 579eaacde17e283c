"""Deciding which frames a model learns from, and which it is tested on."""

from dataclasses import replace

from cellwarden.errors import InputError
from cellwarden.evaluation.splits import SHARES, assign
from cellwarden.items import OK, SPLITS, SUPPLEMENTARY, Item
from cellwarden.media.folders import SPLIT_FOLDERS
from cellwarden.registry import get_channel
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset, add_splits, get_dataset, list_items, provenance
from cellwarden.workspace.folder import Workspace


def clean_split(split: str) -> str:
    if known := SPLIT_FOLDERS.get(split.strip().casefold()):
        return known
    raise InputError(f"No split is named '{split}'. Splits: {', '.join(SPLITS)}.")


def _assign(workspace: Workspace, dataset: Dataset, items: list[Item]) -> dict[int, str]:
    channel = get_channel(dataset.channel)
    if channel.own_splits:
        return channel.splitting.assign(workspace, dataset, items)
    # A detector has no use for a supplementary split.
    unused = SUPPLEMENTARY if channel.labelled_by_boxes else None
    return assign(items, {split: share for split, share in SHARES.items() if split != unused})


def fill_splits(workspace: Workspace, write: Write, dataset: Dataset) -> None:
    """Give a split to each item that has none, those of this write included."""
    items = list_items(workspace, replace(dataset, version=write.entry))
    if not all(item.split for item in items):
        add_splits(write, dataset, _assign(workspace, dataset, items), brought=False)


def split_again(workspace: Workspace, dataset: str) -> int:
    """Split anew by today's labels, keeping what the user chose. Returns how many frames moved."""
    with workspace.write("split again") as write:
        found = get_dataset(workspace, dataset)
        if get_channel(found.channel).tables:
            raise InputError(f"'{found.name}' holds tables: move its recordings one by one.")
        items = list_items(workspace, found)
        came_from = provenance(workspace, found)
        splits = _assign(
            workspace,
            found,
            [i if came_from[i.id].split_brought else i._replace(split=None) for i in items],
        )
        moved = {i.id: splits[i.id] for i in items if splits.get(i.id, i.split) != i.split}
        add_splits(write, found, moved, brought=False)
        write.detail = {"dataset": found.name, "moved": len(moved)}
    return len(moved)


def move_recording(workspace: Workspace, dataset: str, recording: str, split: str) -> int:
    """Put a whole recording into one split. Returns how many frames it has."""
    split = clean_split(split)
    with workspace.write("move recording") as write:
        found = get_dataset(workspace, dataset)
        items = list_items(workspace, found, recording=recording)
        if not items:
            raise InputError(f"'{found.name}' has no recording named '{recording}'.")
        if split == SUPPLEMENTARY and any(item.label not in (OK, None) for item in items):
            raise InputError(f"'{recording}' has unsafe frames; {split} takes Ok frames only.")
        add_splits(write, found, {item.id: split for item in items}, brought=True)
        write.detail = {"dataset": found.name, "recording": recording, "split": split}
    return len(items)
