"""What several views need of a dataset, read once for each of its versions."""

from functools import lru_cache

from cellwarden.evaluation.splits import grouped
from cellwarden.items import Box, Item
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.labels import list_boxes
from cellwarden_app import served


@lru_cache(3)
def boxes_of(dataset: Dataset) -> dict[int, tuple[Box, ...]]:
    """Of each frame that has been drawn on, or marked as empty."""
    return list_boxes(served.workspace(), dataset)


@lru_cache(2)
def recordings_of(dataset: Dataset) -> dict[str, list[Item]]:
    return grouped(served.items(dataset).values(), lambda item: item.recording)
