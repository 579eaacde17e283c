"""COCO: one JSON file of pictures, categories and boxes: corner and size, in pixels."""

import json
from collections.abc import Sequence
from itertools import count
from typing import Any

from cellwarden.errors import InputError
from cellwarden.formats.contents import Contents, Files, Frame, images_folder
from cellwarden.formats.layouts import UNBOXED
from cellwarden.formats.marks import Drawn, Mark, label_at
from cellwarden.formats.parsing import Entry, checked
from cellwarden.media.sources import Source

folder_of = images_folder


class _Image(Entry):
    id: str
    file_name: str
    width: float | None = None
    height: float | None = None
    frame_label: str | None = None
    """Ours. The format has no place for a label of the whole picture."""


class _Category(Entry):
    id: str
    name: str
    supercategory: str | None = None


class _Annotation(Entry):
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float]


class _File(Entry):
    images: list[_Image]
    categories: list[_Category] = []  # noqa: RUF012 - pydantic copies it
    annotations: list[_Annotation] | None = None
    """Left out of a file that only lists pictures, as COCO's own image_info files do."""


def is_coco(data: object) -> bool:
    return isinstance(data, dict) and (
        {"images", "categories"} <= data.keys()
        or (isinstance(data.get("annotations"), list) and "images" in data)
    )  # fmt: skip


def read(file: Source, data: object) -> tuple[list[Mark], list[str]]:
    """The marks, and the classes in the order of their ids."""
    coco = checked(_File, data, file.shown)
    names = {c.id: label_at(f"{file.shown}, category {c.id}", c.name) for c in coco.categories}
    boxes: dict[str, list[Drawn]] = {image.id: [] for image in coco.images}
    if len(boxes) < len(coco.images) or len(names) < len(coco.categories):
        kind = "images" if len(boxes) < len(coco.images) else "categories"
        raise InputError(f"{file.shown}: two {kind} have the same id.")
    for at, annotation in enumerate(coco.annotations or ()):
        place = f"{file.shown}, annotations[{at}]"
        if annotation.image_id not in boxes:
            raise InputError(f"{place}: no image has the id {annotation.image_id}.")
        if annotation.category_id not in names:
            raise InputError(f"{place}: no category has the id {annotation.category_id}.")
        x, y, width, height = annotation.bbox
        drawn = Drawn(names[annotation.category_id], x, y, x + width, y + height, place)
        boxes[annotation.image_id].append(drawn)

    def mark(at: int, image: _Image) -> Mark:
        place = f"{file.shown}, images[{at}]"
        return Mark(
            file,
            place,
            (image.file_name,),
            label=image.frame_label and label_at(place, image.frame_label),
            boxes=None if coco.annotations is None else tuple(boxes[image.id]),
            size=(image.width or 0, image.height or 0),
        )

    # Roboflow adds a category that is only the parent of the real ones.
    parents = {c.supercategory for c in coco.categories if c.supercategory != c.name}
    classes = sorted((len(c.id), c.id) for c in coco.categories if c.name not in parents)
    return [mark(*image) for image in enumerate(coco.images)], [names[n] for _, n in classes]


def write(contents: Contents) -> Files:
    # From 1, as CVAT and Detectron2 expect.
    ids = {name: n for n, name in enumerate(contents.classes, 1)}
    box_ids = count(1)

    def pictures(frames: Sequence[Frame], *, in_folders: bool = False) -> dict[str, Any]:
        return {
            "info": {"description": contents.dataset, "synthetic": contents.synthetic},
            "licenses": [],
            "categories": [{"id": n, "name": name, "supercategory": ""} for name, n in ids.items()],
            "images": [
                {
                    "id": frame.item.id,
                    "file_name": f"{frame.split}/{frame.file}" if in_folders else frame.file,
                    "width": frame.item.width,
                    "height": frame.item.height,
                    "frame_label": frame.item.label,
                }
                for frame in frames
            ],
        }

    for split, frames in contents.taught_by_split().items():
        annotations = [
            {
                "id": next(box_ids),
                "image_id": frame.item.id,
                "category_id": ids[box.label],
                "bbox": [box.x0, box.y0, box.x1 - box.x0, box.y1 - box.y0],
                "area": (box.x1 - box.x0) * (box.y1 - box.y0),
                "iscrowd": 0,
                "segmentation": [],
            }
            for frame in frames
            for box in frame.boxes or ()
        ]
        data = pictures(frames) | {"annotations": annotations}
        yield f"annotations/instances_{split}.json", json.dumps(data)
    if unboxed := [frame for frame in contents.frames if frame.taught is None]:
        yield f"{UNBOXED}/image_info.json", json.dumps(pictures(unboxed, in_folders=True))
