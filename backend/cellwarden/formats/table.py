"""CSV or Excel: a row a box, or a row a frame, in pixels counted from 0."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cellwarden.errors import InputError
from cellwarden.formats.contents import Contents, Files, Frame
from cellwarden.formats.layouts import split_of
from cellwarden.formats.marks import MAX_POSITION, Drawn, Mark, label_at
from cellwarden.formats.parsing import MAX_LINES, number
from cellwarden.items import GAP, KO, OK, SPLITS
from cellwarden.media.sources import Source
from cellwarden.media.spreadsheets import as_csv, from_cell
from cellwarden.media.table import Table
from cellwarden.media.tables import TABLES, read_tables

SUFFIXES = TABLES
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_WRITTEN = "file label split recording frame time_s width height boxes class xmin ymin xmax ymax"
HEADER = (*_WRITTEN.split(), "point_x", "point_y")
# Each column's names, without letter case, blanks and punctuation.
_NAMES = {
    "file": "file filename filepath path image imagename imagefile imagepath img picture video",
    "label": "label labelname choice",
    "class": "class classname category",
    "split": "split subset set",
    "frame": "frame framenumber",
    "width": "width imagewidth",
    "height": "height imageheight",
    "xmin": "xmin x0 left xtl",
    "ymin": "ymin y0 top ytl",
    "xmax": "xmax x2 right xbr",
    "ymax": "ymax y2 bottom ybr",
    "x": "x bboxx",
    "y": "y bboxy",
    "w": "w bboxwidth",
    "h": "h bboxheight",
    **{name: name.replace("_", "") for name in ("recording", "time_s", "boxes", *HEADER[-2:])},
}
_COLUMNS = {name: column for column, names in _NAMES.items() for name in names.split()}


def folder_of(frame: Frame) -> str:
    return f"images/{frame.split}"


def read(file: Source) -> list[Mark] | None:
    """None for a table about something else."""
    tables = read_tables(file, _is_header)
    if sum(map(len, tables)) > MAX_LINES:
        raise InputError(f"{file.shown}: over the limit of {MAX_LINES:,} rows of labels.")
    return [mark for table in tables for mark in _marks(file, table)] if tables else None


def _columns(header: list[str]) -> list[str]:
    """What each column holds; an unknown one keeps its name."""
    names = [re.sub(r"\(.*\)|[\W_]+", "", cell.casefold()) for cell in header]
    meant = {"x1": "xmin", "y1": "ymin"} if "x2" in names else {"x1": "xmax", "y1": "ymax"}
    columns = [meant.get(name) or _COLUMNS.get(name, name) for name in names]
    if "x" in columns and "w" not in columns and "xmin" not in columns:
        return [{"width": "w", "height": "h"}.get(column, column) for column in columns]
    return columns


def _is_header(row: list[str]) -> bool:
    columns = set(_columns(row))
    return "file" in columns and bool(columns & {"label", "class", "split", "xmin", "w", OK, KO})


def _marks(file: Source, table: Table) -> list[Mark]:
    header, separator = list(table.header or ()), table.separator
    columns = _columns(header)
    for column in _NAMES:
        if len(twice := [h for h, c in zip(header, columns, strict=True) if c == column]) > 1:
            raise InputError(f"{file.shown}: keep one of the columns {' and '.join(twice)}.")
    sized = not set(columns) & set(_CORNERS)
    edges: tuple[str, ...] = ("x", "y", "w", "h") if sized else _CORNERS
    if not set(columns) & (set(edges) - {"x", "y"}):
        edges = ()
    if missing := [edge for edge in edges if edge not in columns]:
        raise InputError(f"{file.shown}: the header has no column {missing[0]}.")
    # Roboflow's table of classes has a column for each, holding 0 or 1.
    flags = OK in columns or KO in columns
    flagged = {c: h for h, c in zip(header, columns, strict=True) if flags and c not in _NAMES}

    marks: dict[object, Mark] = {}
    boxes: dict[object, list[Drawn]] = {}
    for place, cells in table.rows():
        if "annotationid" in columns and any(cell.startswith("[{") for cell in cells):
            raise InputError(f"{place}: this is Label Studio's CSV, with shapes. Export as JSON.")
        row = _Row(place, dict(zip(columns, map(from_cell, cells), strict=False)), separator)
        mark, box = _mark(file, row, edges, flagged)
        key = (mark.names, mark.position)
        first = marks.setdefault(key, mark)
        for stated in ("label", "split"):
            if getattr(mark, stated) not in (None, getattr(first, stated)):
                raise InputError(f"{place}: its {stated} differs from that in {first.place}.")
        if box:
            boxes.setdefault(key, []).append(box)
    return [replace(m, boxes=tuple(boxes[k])) if k in boxes else m for k, m in marks.items()]


class _Row:
    def __init__(self, place: str, cells: dict[str, str], separator: str) -> None:
        self.place, self.cells, self._separator = place, cells, separator

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        text, place = self.text(column), f"{self.place}, {column}"
        if self._separator != ";" and re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
            raise InputError(f"{place}: write {text!r} without a comma, or with a decimal point.")
        return number(place, text)

    def numbers(self, *columns: str) -> tuple[float, ...]:
        """All of them, or none if all are blank."""
        return tuple(map(self.number, columns)) if any(map(self.text, columns)) else ()


def _mark(
    file: Source, row: _Row, edges: tuple[str, ...], flagged: dict[str, str]
) -> tuple[Mark, Drawn | None]:
    place, label, kind = row.place, row.text("label"), row.text("class")
    if not row.text("file"):
        raise InputError(f"{place}: the row names no file.")
    box = None
    if values := row.numbers(*edges):
        x0, y0, x1, y1 = values
        x1, y1 = (x0 + x1, y0 + y1) if "w" in edges else (x1, y1)
        if not kind:  # the one column of names is the box's
            kind, label = label, ""
        if not kind:
            raise InputError(f"{place}: the box has no class.")
        box = Drawn(label_at(place, kind), x0, y0, x1, y1, place)
    else:
        ticked = [name for column, name in flagged.items() if row.text(column) == "1"]
        if len(ticked) > 1:
            raise InputError(f"{place}: a frame takes one label, not {' and '.join(ticked)}.")
        label = label or kind or "".join(ticked)
    label = label and label_at(place, label)

    split = row.text("split")
    if split and split.lower() != GAP and not split_of(split):
        raise InputError(f"{place}: no split is named {split!r}. Splits: {', '.join(SPLITS)}.")
    [position] = row.numbers("frame") or [None]
    if position is not None and (position % 1 or not 0 <= position < MAX_POSITION):
        raise InputError(f"{place}, frame: expected a whole number from 0, not {position:g}.")
    if "boxes" in row.cells:
        nothing_here = row.numbers("boxes") == (0,)
    else:
        nothing_here = bool(edges) and label in ("", OK)
    point, size = row.numbers("point_x", "point_y"), row.numbers("width", "height")
    mark = Mark(
        file,
        place,
        (row.text("file"),),
        label=label or None,
        boxes=() if nothing_here else None,
        point=(point[0], point[1]) if point else None,
        size=(size[0], size[1]) if size else None,
        split=split_of(split) or split.lower() or None,
        recording=row.text("recording") or None,
        position=None if position is None else int(position),
        time_s=next(iter(row.numbers("time_s")), None),
    )
    return mark, box


def write(contents: Contents) -> Files:
    yield "labels.csv", as_csv(_rows(contents)).decode()


def _rows(contents: Contents) -> Iterator[Sequence[object]]:
    yield HEADER
    for frame in contents.frames:
        item, drawn = frame.item, None if frame.boxes is None else len(frame.boxes)
        what = f"{folder_of(frame)}/{frame.file}", item.label, item.split
        where = item.recording, item.position, item.time_s, item.width, item.height
        boxes: list[tuple[object, ...]] = [
            (b.label, b.x0, b.y0, b.x1, b.y1) for b in frame.boxes or ()
        ]
        for box in boxes or [("",) * 5]:
            yield (*what, *where, drawn, *box, *(frame.point or ("", "")))
