"""Label Studio's tasks, as its JSON export and its API give them. Coordinates are per cent."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import Field

from cellwarden.errors import InputError
from cellwarden.formats.marks import Drawn, Mark, label_at
from cellwarden.formats.parsing import Entry, checked
from cellwarden.items import MAX_NAME, Box, Item
from cellwarden.media.sources import IMAGES, Source, readable

# The names of the tags in the projects that Cellwarden sets up.
IMAGE, CHOICE, BOXES, POINT = "image", "label", "boxes", "point"
# Label Studio copies a suggestion's regions with their ids, so these can carry the run's name.
_SUGGESTED_BY = "@"
_NOTES = ("textarea", "rating", "number", "relation", "datetime")


class _Value(Entry):
    x: float | None = None
    y: float | None = None
    width: float = 0
    height: float = 0
    rotation: float = 0
    points: list[tuple[float, float]] | None = None
    choices: list[str] | None = None
    labels: list[str] | None = None
    rectanglelabels: list[str] | None = None
    polygonlabels: list[str] | None = None


class _Region(Entry):
    id: str | None = None
    type: str
    original_width: float | None = None
    original_height: float | None = None
    value: _Value = Field(default_factory=_Value)


class _User(Entry):
    email: str | None = None
    id: str | None = None


class _Annotation(Entry):
    id: str | None = None
    result: list[_Region]
    completed_by: _User | str | None = None
    was_cancelled: bool | None = False
    updated_at: datetime | None = None


class _Task(Entry):
    id: str | None = None
    data: dict[str, Any]
    annotations: list[_Annotation] = Field(default_factory=list)


class _Ours(Entry):
    """What `task_data` put into a task."""

    name: str
    recording: str
    frame: int
    sha256: str


def is_export(data: object) -> bool:
    """JSON-MIN counts, so that `read` can say what to export instead."""
    first = data[0] if isinstance(data, list) and data else None
    return isinstance(first, dict) and bool(first.keys() & {"annotations", "annotation_id"})


def read(file: Source, tasks: Sequence[Any], users: Mapping[str, str] | None = None) -> list[Mark]:
    """A mark for each submitted annotation. `users` gives the address behind each user's id."""
    marks = []
    for at, entry in enumerate(tasks):
        if isinstance(entry, dict) and "annotation_id" in entry and "data" not in entry:
            raise InputError(f"{file.shown}: this is Label Studio's JSON-MIN. Export as JSON.")
        task = checked(_Task, entry, f"{file.shown}, entry {at + 1}")
        place = f"{file.shown}, task {task.id or at + 1}"
        sent = task.data.keys() >= _Ours.model_fields.keys()
        ours = checked(_Ours, task.data, place) if sent else None
        for annotation in task.annotations:
            if not annotation.was_cancelled:
                marks.append(_mark(file, place, task, ours, annotation, users or {}))
    return marks


def _mark(
    file: Source,
    place: str,
    task: _Task,
    ours: _Ours | None,
    annotation: _Annotation,
    users: Mapping[str, str],
) -> Mark:
    regions = [region for region in annotation.result if region.type not in _NOTES]
    labels = {label_at(place, choice) for r in regions for choice in r.value.choices or ()}
    if len(labels) > 1:
        raise InputError(f"{place}: a frame takes one label, not {' and '.join(sorted(labels))}.")
    boxes = tuple(_boxes(place, regions))
    points = [r.value for r in regions if r.type in ("keypoint", "keypointlabels")]
    sizes = [(r.original_width, r.original_height or 0) for r in regions if r.original_width]
    runs = [(region.id or "").partition(_SUGGESTED_BY)[2] for region in regions]

    user = annotation.completed_by
    user = (user.email or user.id) if isinstance(user, _User) else user
    author = users.get(user or "", user or "")
    author = f"Label Studio user {author}".strip() if "@" not in author else author
    changed = annotation.updated_at and annotation.updated_at.astimezone(UTC).isoformat()
    return Mark(
        file,
        place,
        (ours.name,) if ours else _pictures(place, task),
        label=labels.pop() if labels else None,
        # Only an annotation with nothing in it says that there is nothing to draw.
        boxes=boxes if boxes or not regions else None,
        point=((points[0].x or 0) / 100, (points[0].y or 0) / 100) if points else None,
        in_shares=True,
        size=sizes[0] if sizes else None,
        recording=ours.recording if ours else None,
        position=ours.frame if ours else None,
        sha256=ours.sha256 if ours else None,
        annotator=readable(author)[:MAX_NAME],
        key=f"label-studio {annotation.id} {changed}",
        run=next(filter(None, runs), None),
    )


def _pictures(place: str, task: _Task) -> tuple[str, ...]:
    texts = [value for value in task.data.values() if isinstance(value, str)]
    if names := [text for text in texts if any(suffix in text.lower() for suffix in IMAGES)]:
        return tuple(names)
    raise InputError(f"{place}: its data names no picture.")


def _boxes(place: str, regions: Sequence[_Region]) -> Iterator[Drawn]:
    # A shape from a bare <Rectangle> has its label in another region with the same id.
    apart = {region.id: region.value.labels for region in regions if region.type == "labels"}
    for region in regions:
        value = region.value
        if region.type in ("choices", "labels", "keypoint", "keypointlabels"):
            continue
        if region.type.startswith("polygon") and value.points:
            corners = value.points
        elif region.type.startswith("rectangle") and value.x is not None and value.y is not None:
            corners = _corners(region, value.x, value.y)
        else:
            raise InputError(
                f"{place}: a region of type '{region.type}' cannot be read. "
                "Choices, rectangles, polygons and key points can."
            )
        names = value.rectanglelabels or value.polygonlabels or apart.get(region.id)
        if not names:
            raise InputError(f"{place}: a box has no label. Give it one in Label Studio.")
        xs, ys = [x / 100 for x, _ in corners], [y / 100 for _, y in corners]
        yield Drawn(label_at(place, names[0]), min(xs), min(ys), max(xs), max(ys), place)


def _corners(region: _Region, x: float, y: float) -> list[tuple[float, float]]:
    """A rectangle turns clockwise about its first corner, in pixels and not in per cent."""
    value, aspect = region.value, (region.original_width or 1) / (region.original_height or 1)
    cos, sin = math.cos(math.radians(value.rotation)), math.sin(math.radians(value.rotation))
    return [
        (x + across * cos - down * sin / aspect, y + across * sin * aspect + down * cos)
        for across in (0, value.width)
        for down in (0, value.height)
    ]


def task_data(item: Item, url: str) -> dict[str, object]:
    """The task carries what identifies its frame, in this workspace and in any copy."""
    ours = _Ours(name=item.name, recording=item.recording, frame=item.position, sha256=item.sha256)
    return {IMAGE: url, **ours.model_dump(), "split": item.split}


def suggested_boxes(run: str, item: Item, boxes: Sequence[Box]) -> list[dict[str, object]]:
    across, down = 100 / item.width, 100 / item.height
    return [
        {
            "id": f"{number}{_SUGGESTED_BY}{run}",
            "from_name": BOXES,
            "to_name": IMAGE,
            "type": "rectanglelabels",
            "value": {
                "x": box.x0 * across,
                "y": box.y0 * down,
                "width": (box.x1 - box.x0) * across,
                "height": (box.y1 - box.y0) * down,
                "rectanglelabels": [box.label],
            },
        }
        for number, box in enumerate(boxes)
    ]


def suggested_regions(run: str, label: str) -> list[dict[str, object]]:
    region = {"id": f"0{_SUGGESTED_BY}{run}", "from_name": CHOICE, "to_name": IMAGE}
    return [{**region, "type": "choices", "value": {"choices": [label]}}]
