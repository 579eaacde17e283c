"""A dataset's project on the server, and its labelling interface."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from defusedxml.ElementTree import fromstring

from cellwarden.errors import InputError
from cellwarden.formats.label_studio import BOXES, CHOICE, IMAGE, POINT
from cellwarden.workspace.datasets import Dataset
from cellwarden_annotations.classes import Classes
from cellwarden_annotations.label_studio.server import Server

_LONGEST_TITLE = 50  # Label Studio's limit
_TITLE_END = " (Cellwarden)"
_BOX_TAG = f".//RectangleLabels[@name='{BOXES}']"
_FRAME_HELP = (
    "Choose ok for normal work, ko if a person is in the cell, or else the type of the object. "
    "Boxes and the point are optional."
)
_BOX_HELP = "Draw a box around each. Submit with no box if there is nothing to draw."


def find_project(server: Server, dataset: Dataset) -> Any | None:
    """The one in the address, or else the oldest that was made for a dataset of this name."""
    projects: list[Any] = sorted(server.sdk.projects.list(), key=lambda project: project.id or 0)
    if server.project is None:
        return next((p for p in projects if _stamp(dataset) in (p.description or "")), None)
    if named := [project for project in projects if project.id == server.project]:
        return named[0]
    raise InputError(f"{server.url}: this token's user has no project {server.project}.")


def prepare_project(server: Server, dataset: Dataset, classes: Classes) -> Any:
    """Make the project, or add the classes that it lacks. What its owner changed is kept."""
    project = find_project(server, dataset)
    if not project:
        return server.sdk.projects.create(
            title=dataset.name[: _LONGEST_TITLE - len(_TITLE_END)] + _TITLE_END,
            description=_stamp(dataset) + " The footage is synthetic." * dataset.synthetic,
            label_config=label_config(classes),
        )
    view = fromstring(project.label_config or "<View/>")
    if view.find(f".//Image[@name='{IMAGE}']") is None or view.find(_BOX_TAG) is None:
        raise InputError(
            f"{server.page_of(project.id)} was not set up by Cellwarden. Annotations can be "
            "fetched from it; to send frames, give the server's address alone."
        )
    if _offer(view, classes):
        server.sdk.projects.update(project.id, label_config=_text(view))
    return project


def label_config(classes: Classes) -> str:
    view = Element("View")
    SubElement(view, "Header", value=_FRAME_HELP if classes.labels else _BOX_HELP, size="5")
    if classes.labels:
        SubElement(view, "Choices", name=CHOICE, toName=IMAGE, required="true", showInline="true")
    SubElement(view, "RectangleLabels", name=BOXES, toName=IMAGE, canRotate="false")
    if classes.labels:
        point = SubElement(view, "KeyPointLabels", name=POINT, toName=IMAGE, maxUsages="1")
        SubElement(point, "Label", value="point on the object")
    # Last, so that a tall picture does not push the labels out of sight.
    SubElement(view, "Image", name=IMAGE, value=f"${IMAGE}", zoom="true", zoomControl="true")
    _offer(view, classes)
    return _text(view)


def _offer(view: Element, classes: Classes) -> bool:
    """Returns whether any class was new."""
    choices = _add(view.find(f".//Choices[@name='{CHOICE}']"), "Choice", classes.labels)
    return _add(view.find(_BOX_TAG), "Label", classes.boxes) or choices


def _add(parent: Element | None, tag: str, names: Sequence[str]) -> bool:
    if parent is None:
        return False
    offered = {(child.get("alias") or child.get("value", "")).lower() for child in parent}
    new = [name for name in names if name not in offered]
    for name in new:
        # In a value, a dollar sign starts the name of a task's field. An alias is stored as it is.
        alias = {"alias": name} if "$" in name else {}
        SubElement(parent, tag, alias, value=name.replace("$", "$ "))
    return bool(new)


def _text(view: Element) -> str:
    indent(view)
    return tostring(view, encoding="unicode")


def _stamp(dataset: Dataset) -> str:
    return f"Frames of Cellwarden's {dataset.channel} dataset “{dataset.name}”."
