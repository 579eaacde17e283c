"""Pascal VOC: an XML file a picture. A box is its first and last pixel, counted from 1."""

from xml.etree.ElementTree import Element, ParseError
from xml.sax.saxutils import escape

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from cellwarden.errors import InputError
from cellwarden.formats.contents import Contents, Files, Frame
from cellwarden.formats.layouts import UNBOXED
from cellwarden.formats.marks import Drawn, Mark, label_at
from cellwarden.formats.parsing import MAX_SMALL_BYTES, number
from cellwarden.items import Box
from cellwarden.media.sources import Source
from cellwarden.media.texts import read_bytes

_EDGES = ("xmin", "ymin", "xmax", "ymax")


def folder_of(frame: Frame) -> str:
    return f"{UNBOXED}/{frame.split}" if frame.taught is None else "JPEGImages"


def read(file: Source) -> Mark | None:
    """None for an XML file about something else."""
    try:
        root = fromstring(read_bytes(file, MAX_SMALL_BYTES))
    except DefusedXmlException:
        raise InputError(f"{file.shown}: XML that defines entities is not read.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{file.shown}: the XML cannot be read ({error}).") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag == "annotations":
        raise InputError(f"{file.shown}: this is CVAT's own format. Export COCO, YOLO or VOC.")
    if root.tag != "annotation":
        return None

    first, last = _offsets(root)
    boxes = []
    for at, thing in enumerate(root.findall("object"), 1):
        place = f"{file.shown}, object {at}"
        if missing := [edge for edge in _EDGES if not _text(thing, f"bndbox/{edge}")]:
            raise InputError(f"{place}: its bndbox has no {missing[0]}.")
        x0, y0, x1, y1 = (number(f"{place}, {e}", _text(thing, f"bndbox/{e}")) for e in _EDGES)
        if 0 < max(x1, y1) < 1:
            raise InputError(f"{place}: the box is in shares; this format counts in pixels.")
        label = label_at(place, _text(thing, "name"))
        boxes.append(Drawn(label, x0 - first, y0 - first, x1 - last, y1 - last, place))
    width, height = (
        number(f"{file.shown}, {side}", _text(root, f"size/{side}") or "0")
        for side in ("width", "height")
    )
    # The file's own name first: <filename> goes stale when pictures are renamed.
    names = tuple(filter(None, (file.inner.name, _text(root, "filename"))))
    return Mark(file, file.shown, names, boxes=tuple(boxes), size=(width, height))


def _text(parent: Element, path: str) -> str:
    return (parent.findtext(path) or "").strip()


def _offsets(root: Element) -> tuple[int, int]:
    """What the file's writer added to a box's first edges, and to its last."""
    by_cvat = _text(root, "source/annotation") == _text(root, "source/image") == "Unknown"
    if by_cvat or _text(root, "owner/name") == "Label Studio":
        return 0, 0
    return (1, 1) if _text(root, "source/database").startswith("roboflow") else (1, 0)


def write(contents: Contents) -> Files:
    for split, frames in contents.taught_by_split().items():
        for frame in frames:
            yield (
                f"Annotations/{frame.stem}.xml",
                "<annotation>\n  <folder>JPEGImages</folder>\n"
                f"  <filename>{escape(frame.file)}</filename>\n"
                f"  <size><width>{frame.item.width}</width><height>{frame.item.height}</height>"
                "<depth>3</depth></size>\n  <segmented>0</segmented>\n"
                f"{''.join(map(_object, frame.boxes or ()))}</annotation>\n",
            )
        yield f"ImageSets/Main/{split}.txt", "".join(f"{frame.stem}\n" for frame in frames)
    yield "labelmap.txt", "".join(f"{name}:::\n" for name in contents.classes)  # CVAT asks for it


def _object(box: Box) -> str:
    """In whole pixels, since the usual readers take nothing else; and at least one."""
    (xmin, xmax), (ymin, ymax) = (
        (min(round(start) + 1, last := max(1, round(end))), last)
        for start, end in ((box.x0, box.x1), (box.y0, box.y1))
    )
    return (
        f"  <object>\n    <name>{escape(box.label)}</name><pose>Unspecified</pose>"
        "<truncated>0</truncated><difficult>0</difficult>\n"
        f"    <bndbox><xmin>{xmin}</xmin><ymin>{ymin}</ymin>"
        f"<xmax>{xmax}</xmax><ymax>{ymax}</ymax></bndbox>\n  </object>\n"
    )
