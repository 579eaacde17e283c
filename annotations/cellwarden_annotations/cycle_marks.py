"""Marking a work cycle as correct, or as faulty from some time on."""

from bisect import bisect_left

from cellwarden.errors import InputError
from cellwarden.items import OK, clean_label
from cellwarden.procedure.cycles import get_cycle
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden_annotations.recording import record
from cellwarden_annotations.strokes import Stroke


def mark_cycle(
    workspace: Workspace, dataset: str, cycle: str, label: str, at_s: float | None = None
) -> None:
    """`label` is `ok` or a type of fault. Frames before `at_s`, from the cycle's start, are Ok."""
    label, found = clean_label(label), get_cycle(workspace, get_dataset(workspace, dataset), cycle)
    if at_s is not None and label == OK:
        raise InputError("A correct cycle has no time of fault.")
    if at_s is not None and not 0 <= at_s <= found.seconds + 0.01:
        raise InputError(f"'{cycle}' lasts {found.seconds:.1f} s, and has no {at_s:g} s.")
    items, first = (
        [frame.id for frame in found.frames],
        bisect_left(found.times, (at_s or 0) - 0.01),
    )
    parts = (items[:first], OK), (items[first:], label)
    record(workspace, dataset, *(Stroke.of(items=own, label=said) for own, said in parts if own))
