"""Any box survives each format's writer and reader, without the manifest's help."""

import json
import tempfile
from dataclasses import astuple
from pathlib import Path, PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellwarden.formats import coco, table, voc, yolo
from cellwarden.formats.contents import Contents, Frame, unique_names
from cellwarden.formats.geometry import fit
from cellwarden.items import Box, Item
from cellwarden.media.sources import Source

LEGEND = yolo.Legend("names", {0: "person"})
# The reader of the first file that each writes, and how far it may move an edge, in pixels.
FORMATS = {
    "yolo": (yolo, lambda file: yolo.read(file, LEGEND), 0.01),
    "coco": (coco, lambda file: coco.read(file, json.loads(file.path.read_text()))[0][0], 1e-6),
    "voc": (voc, voc.read, 0.5),
    "csv": (table, lambda file: table.read(file)[0], 1e-6),
}


@st.composite
def spans(draw):
    size = draw(st.integers(4, 8000))
    start = draw(st.floats(0, size - 2))
    return size, start, draw(st.floats(min(start + 1.5, size), size))


@pytest.mark.parametrize("name", FORMATS)
@given(across=spans(), down=spans())
def test_a_box_comes_back_within_the_format_s_precision(name, across, down):
    module, read, precision = FORMATS[name]
    (width, x0, x1), (height, y0, y1) = across, down
    item = Item(1, "a.jpg", "a", 0, None, "", width, height, None, "train")
    frame = Frame(item, "a", ".jpg", (Box("person", x0, y0, x1, y1),), None, None)
    _, text = next(iter(module.write(Contents("set", "thermal", False, [frame], ["person"], None))))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a")
        path.write_text(text, encoding="utf-8", newline="")
        mark = read(Source(path, "a", path.parent, PurePosixPath("a")))
    [box], _ = fit(mark, width, height, path)
    assert astuple(box)[1:] == pytest.approx((x0, y0, x1, y1), abs=precision, rel=0)


@given(st.lists(st.text("aA2-./: ", max_size=4), max_size=30))
def test_exported_names_are_distinct_and_stay_in_their_folder(wanted):
    names = unique_names(wanted)
    assert len({name.lower() for name in names}) == len(wanted)
    assert all(name and "/" not in name and name[0] != "." for name in names)
