"""Writing small labelled sets as other tools do, and reading back what a dataset holds."""

import json
import zlib
from dataclasses import astuple

import scenes
from cellwarden.workspace import datasets, labels

PICTURE = object()
"""A picture of 160×120 that differs for each path."""


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is PICTURE:
            scenes.save(path, scenes.frame(zlib.crc32(name.encode())))
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            text = content if isinstance(content, str) else json.dumps(content)
            path.write_text(text, encoding="utf-8", newline="")
    return root


def frames(workspace, name="set"):
    """Each frame as (item, boxes, point), with its boxes as plain tuples."""
    dataset = datasets.get_dataset(workspace, name)
    boxes, points = labels.list_boxes(workspace, dataset), labels.list_points(workspace, dataset)
    return [
        (item, [*map(astuple, boxes[item.id])] if item.id in boxes else None, points.get(item.id))
        for item in datasets.list_items(workspace, dataset)
    ]


def boxes(workspace, name="set"):
    return {item.name: drawn for item, drawn, _ in frames(workspace, name)}


def column(workspace, field, name="set"):
    return {item.name: getattr(item, field) for item, *_ in frames(workspace, name)}


def coco(images, annotations, categories=((1, "person"),)):
    return {
        "images": [{"id": n, "file_name": f, "width": 160, "height": 120} for n, f in images],
        "annotations": [{"image_id": i, "category_id": c, "bbox": b} for i, c, b in annotations],
        "categories": [{"id": n, "name": name} for n, name in categories],
    }


def voc(*things, extra="", size=(160, 120)):
    objects = "".join(
        f"<object><name>{name}</name><bndbox><xmin>{a}</xmin><ymin>{b}</ymin>"
        f"<xmax>{c}</xmax><ymax>{d}</ymax></bndbox></object>"
        for name, a, b, c, d in things
    )
    sides = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation>{extra}{sides}{objects}</annotation>"


def rectangle(label, x, y, width, height, **more):
    value = {"x": x, "y": y, "width": width, "height": height, "rectanglelabels": [label], **more}
    tags = {"from_name": "boxes", "to_name": "image", "type": "rectanglelabels"}
    return {**tags, "original_width": 160, "original_height": 120, "value": value}


def choice(label):
    tags = {"from_name": "label", "to_name": "image", "type": "choices"}
    return {**tags, "value": {"choices": [label]}}


def task(image, *results, number=1, **more):
    annotations = [
        {"id": 10 * number + n, "completed_by": n, "result": result, **more}
        for n, result in enumerate(results, 1)
    ]
    return {"id": number, "data": {"image": image}, "annotations": annotations}
