"""The user's own object types, and how a dataset is to be labelled."""

from collections.abc import Sequence
from dataclasses import dataclass

from cellwarden.errors import InputError
from cellwarden.items import KO, OK, clean_label
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_setups import (
    MAX_TYPES,
    LabelSetup,
    add_setup,
    get_setup,
    names_in_use,
)

PERSON_BOX = "person"
ROBOT_BOX = "robot"


@dataclass(frozen=True)
class Classes:
    """Each in the order of its keys."""

    labels: tuple[str, ...]
    """For whole frames. Empty where the dataset is labelled by boxes."""
    boxes: tuple[str, ...]


def by_boxes(dataset: Dataset) -> bool:
    return get_channel(dataset.channel).labelled_by_boxes


def list_classes(workspace: Workspace, dataset: Dataset) -> Classes:
    """The fixed ones, the user's list, then whatever else is in use."""
    with workspace.read():
        own = get_setup(workspace, dataset).types
        labels, boxes = names_in_use(workspace, dataset)
    if by_boxes(dataset):
        return Classes((), tuple(dict.fromkeys([PERSON_BOX, ROBOT_BOX, *own, *boxes])))
    unsafe = KO if dataset.channel == "cell" else "fault"
    labels = list(dict.fromkeys([OK, unsafe, *own, *labels]))
    return Classes(tuple(labels), tuple(dict.fromkeys([PERSON_BOX, *labels[2:], *boxes])))


def set_up(
    workspace: Workspace,
    dataset: str,
    *,
    types: Sequence[str] | None = None,
    overlap: float | None = None,
    suggest_on_test: bool | None = None,
) -> LabelSetup:
    """Change what is given. `overlap` is the share of frames that two people are to label."""
    changes: dict[str, object] = {}
    if types is not None:
        if len(types) > MAX_TYPES:
            raise InputError(f"A dataset takes up to {MAX_TYPES} object types, not {len(types)}.")
        changes["types"] = tuple(dict.fromkeys(map(clean_label, types)))
    if overlap is not None:
        if not 0 <= overlap <= 1:
            raise InputError(f"The overlap is a share from 0 to 1, not {overlap:g}.")
        changes["overlap"] = overlap
    if suggest_on_test is not None:
        changes["suggest_on_test"] = suggest_on_test
    with workspace.write("set up labelling") as write:
        found = get_dataset(workspace, dataset)
        before = get_setup(workspace, found)
        setup = before.model_copy(update=changes)
        if setup != before:
            add_setup(write, found, setup)
            write.detail = {"dataset": found.name, **setup.model_dump()}
    return setup
