"""Datasets to label, and people to label them."""

import cellwarden
from cellwarden.workspace import datasets
from cellwarden.workspace.labels import list_boxes


def as_(workspace, user):
    return cellwarden.Workspace(workspace.folder, user)


def add_blank_frames(workspace, channel, count):
    """A dataset named after its channel, of 100×80 frames with no picture. The last is a test."""
    with workspace.write("import") as write:
        dataset = datasets.create_dataset(write, channel, channel)
        new = (datasets.NewItem("", "day", n, n / 5, "0" * 64, 100, 80, None) for n in range(count))
        ids = datasets.add_items(write, dataset, new)
        splits = dict.fromkeys(ids, "train") | {ids[-1]: "test"}
        datasets.add_splits(write, dataset, splits, brought=True)


def labels_now(workspace, dataset):
    frames = datasets.list_items(workspace, datasets.get_dataset(workspace, dataset))
    return [frame.label for frame in frames]


def boxes_now(workspace, dataset):
    return list_boxes(workspace, datasets.get_dataset(workspace, dataset))
