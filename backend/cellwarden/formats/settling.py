"""One frame's label, boxes and split, from all that its folders and label files say."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cellwarden.errors import InputError
from cellwarden.formats.contents import taught_boxes
from cellwarden.formats.geometry import close, fit
from cellwarden.formats.manifest import Record
from cellwarden.formats.marks import Mark
from cellwarden.importing.frames import Incoming
from cellwarden.items import BYSTANDER, KO, OK, Box
from cellwarden.media.sources import readable
from cellwarden.workspace.labels import NewLabel

T = TypeVar("T")

PEOPLE = frozenset(
    {KO, "person", "persons", "people", "human", "worker", "operator", "pedestrian", "hand"}
)
# Boxes of these say neither that the cell is safe nor that it is not.
AT_HOME = frozenset({OK, "robot", "cobot", BYSTANDER})
# One set saved in two formats differs by VOC's whole pixels, and by where its writer counts from.
_SAME_PIXELS = 2.0


def label_from_boxes(label: str | None, boxes: tuple[Box, ...] | None) -> str | None:
    """A person's box overrules an Ok. Only "nothing here" makes one."""
    classes = {box.label for box in boxes or ()}
    if classes & PEOPLE and label in (None, OK):
        return KO
    if label or boxes is None:
        return label
    return min(classes - AT_HOME, default=None) if boxes else OK


def annotation(
    mark: Mark, item: int, size: tuple[int, int], picture: Path, *, by_boxes: bool
) -> NewLabel | None:
    """One person's mark as a label. None if it says nothing that this channel keeps."""
    boxes, point = fit(mark, *size, picture)
    if not by_boxes:
        boxes = boxes or None  # a form sent off empty is no Ok
    label = None if by_boxes else label_from_boxes(mark.label, boxes)
    if label is None and boxes is None:
        return None
    return NewLabel(item, label, boxes, point, mark.annotator, mark.key, run=mark.run)


def settle(
    frame: Incoming, marks: Sequence[Mark], record: Record | None, picture: Path, *, by_boxes: bool
) -> Incoming:
    """`frame` comes with what its folders say."""
    size = frame.item.width, frame.item.height
    signed = (annotation(m, 0, size, picture, by_boxes=by_boxes) for m in marks if m.key)
    stated = [mark for mark in marks if not mark.key and not mark.listed]
    listed = next((mark.split for mark in marks if mark.listed), None)

    label, boxes, point, drawn_in = frame.label, None, None, ""
    for mark in stated:
        if mark.label and label not in (None, mark.label) and not by_boxes:
            raise InputError(
                f"{mark.place}: it labels {frame.item.name} '{mark.label}', but its folder, "
                f"another label file or the label given says '{label}'."
            )
        own, own_point = fit(mark, *size, picture)
        if own is not None and boxes is not None and not close(own, boxes, _SAME_PIXELS):
            raise InputError(
                f"{mark.place} and {drawn_in} give {frame.item.name} different boxes. Keep one."
            )
        label, point = mark.label or label, own_point or point
        if own is not None and boxes is None:
            boxes, drawn_in = own, mark.place

    split = _first(m.split for m in stated)
    told = list(marks)
    untouched = False
    if record:
        was_boxes, was_point = fit(record.mark, *size, picture)
        taught = was_boxes if record.format == "csv" else taught_boxes(record.mark.label, was_boxes)
        if record.format == "folders" and boxes is None:
            boxes = taught
        if close(boxes, taught, record.rounding):
            boxes, untouched = was_boxes, label in (None, record.mark.label)
        if record.format != "csv":  # which has columns for these
            label, point = label or record.mark.label, point or was_point
            if label == OK and not untouched and not frame.label and boxes:
                label = None  # it was Ok before someone drew on it
        split = split or (listed if record.format == "voc" else None) or record.mark.split
        told.append(record.mark)

    item = frame.item._replace(name=record.name) if record else frame.item
    if not frame.item.video:  # a video's frames know their own numbers and times
        item = item._replace(
            recording=readable(_first(m.recording for m in told) or item.recording),
            position=_first([*(m.position for m in told), item.position]) or 0,
            time_s=_first([*(m.time_s for m in told), item.time_s]),
        )
    settled = None if by_boxes else label if untouched else label_from_boxes(label, boxes)
    return replace(
        frame,
        item=item,
        label=settled,
        split=split or frame.split or listed,
        boxes=boxes,
        point=point,
        derived=settled is not None and label is None,
        annotations=tuple(filter(None, signed)),
    )


def _first(values: Iterable[T | None]) -> T | None:
    return next((value for value in values if value is not None), None)
