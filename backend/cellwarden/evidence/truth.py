"""What the labels say of each test frame, as a yes or a no."""

from collections.abc import Iterable

from cellwarden.items import OK, TEST, Box, Item
from cellwarden.registry import get_channel
from cellwarden.thermal.roles import Roles
from cellwarden.workspace.datasets import Dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import list_boxes


class Truth:
    def __init__(self, workspace: Workspace, dataset: Dataset) -> None:
        with workspace.read():
            items = list_items(workspace, dataset, splits=[TEST])
            boxes = list_boxes(workspace, dataset)
        classes = sorted({box.label for drawn in boxes.values() for box in drawn})
        self._people = Roles.of(classes).people
        self.unsafe: dict[Item, bool] = (
            {item: self.show_a_person(boxes[item.id]) for item in items if item.id in boxes}
            if get_channel(dataset.channel).labelled_by_boxes
            else {item: item.label != OK for item in items if item.label}
        )
        """In recording order. Boxes say who is there and not what is safe, so a person counts."""

    def show_a_person(self, boxes: Iterable[Box]) -> bool:
        return any(box.label in self._people for box in boxes)
