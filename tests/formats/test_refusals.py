"""Bad label files: one message with the file, the place and the cause, and nothing kept."""

import pytest

import scenes
from cellwarden import InputError, Workspace, import_files
from cellwarden.formats.parsing import MAX_SMALL_BYTES
from cellwarden.workspace.datasets import list_datasets
from label_files import PICTURE, boxes, choice, coco, rectangle, task, voc, write

NAMES = {"classes.txt": "person"}
ONE = [(1, "a.jpg")]
CORNERS = "file,class,xmin,ymin,xmax,ymax\n"
CASES = [
    ({"a.txt": "\n1 .5 .5 .1 .1", **NAMES}, r"a.txt, line 2: class 1 is not in .*classes.txt"),
    ({"a.txt": "0 .5 .5 .1 .1"}, r"a.txt, line 1: no file names the classes"),
    ({"a.txt": "0 .5 .5 .1", **NAMES}, r"a.txt, line 1: expected 'class x y width height'"),
    ({"a.txt": "0 .5 nan .1 .1", **NAMES}, r"a.txt, line 1: 'nan' is not a number"),
    ({"a.txt": "0 80 60 20 20", **NAMES}, r"a.txt, line 1: .* far outside .* counts in shares"),
    ({"a.txt": "0 1.1 .5 .1 .1", **NAMES}, r"a.txt, line 1: the box lies outside"),
    ({"a.txt": "0 .5 .5 0 .1", **NAMES}, r"a.txt, line 1: .* must be above 0"),
    ({"a.txt": "person .5 .5 .1 .1", **NAMES}, r"a.txt, line 1: 'person' is not a class id"),
    ({"a.txt": b" " * (MAX_SMALL_BYTES + 1)}, r"a.txt: the file is over the limit of 4 MB"),
    ({"a.txt": "", "data.yaml": "names: [robot]", **NAMES}, r"give different classes"),
    ({"data.yaml": "names: [a\nb: c"}, r"data.yaml, line 2: the YAML cannot be read"),
    ({"data.yaml": "names: " + "[" * 100_000}, r"data.yaml: nested deeper than the limit of 20"),
    ({"labels/gone.txt": ""}, r"gone.txt: the picture .* --skip-missing"),
    ({"day/1.jpg": PICTURE, "night/2.jpg": PICTURE, "night/1.txt": ""}, r"night/1.txt: the pic"),
    ({"c.json": '{"images": [\n'}, r"c.json: the JSON cannot be read .* line 2"),
    ({"c.json": "[" * 100_000}, r"c.json: the JSON cannot be read .recursion limit"),
    ({"c.json": coco(ONE, [(1, 0, [1, 1, 5, 5])])}, r"annotations\[0\]: no category has the id 0"),
    ({"c.json": coco(ONE, [(2, 1, [1, 1, 5, 5])])}, r"annotations\[0\]: no image has the id 2"),
    ({"c.json": coco(ONE, [(1, 1, [1, 1, 5])])}, r"c.json, annotations\[0\].bbox\[3\]: field req"),
    ({"c.json": coco(ONE, [(1, 1, [0.1, 0.1, 0.5, 0.5])])}, r"in shares; this format counts in p"),
    ({"c.json": coco(ONE * 2, [])}, r"c.json: two images have the same id"),
    ({"x/1.jpg": PICTURE, "y/1.jpg": PICTURE, "c.json": coco([(1, "1.jpg")], [])}, r"x/1.jpg or y"),
    ({"c.json": coco(ONE, []), "a.xml": voc(("person", 1, 1, 9, 9))}, r"different boxes"),
    ({"a.xml": voc(size=(320, 240))}, r"a.xml: labelled on a picture of 320×240, but .* 160×120"),
    ({"a.xml": voc(("person", 1, "", 9, 9))}, r"a.xml, object 1: its bndbox has no ymin"),
    ({"a.xml": "<annotation>\n<object>"}, r"a.xml: the XML cannot be read .*line 2"),
    ({"a.xml": '<!DOCTYPE a [<!ENTITY e SYSTEM "a.jpg">]><annotation>&e;</annotation>'}, "entit"),
    ({"annotations.xml": "<annotations/>"}, r"CVAT's own format"),
    ({"t.csv": CORNERS + "a.jpg,person,1,1,x,9"}, r"t.csv, line 2, xmax: 'x' is not a number"),
    ({"t.csv": CORNERS + 'a.jpg,person,1,1,"1,200",9'}, r"line 2, xmax: write '1,200' without"),
    ({"t.csv": CORNERS + "a.jpg,person,1,5,1,5,9,9"}, r"line 2: 8 cells, but the header has 6"),
    ({"t.csv": "file,class,xmin,ymin,xmax\n"}, r"t.csv: the header has no column ymax"),
    ({"t.csv": "file,label\na.jpg,ok\na.jpg,ko"}, r"line 3: its label differs from .* line 2"),
    ({"t.csv": "file,label,split\na.jpg,ok,dev"}, r"line 2: no split is named 'dev'"),
    ({"t.csv": b"file,label\na.jpg,caf\xe9"}, r"t.csv, line 2: not UTF-8"),
    ({"ok/b.jpg": PICTURE, "t.csv": "file,label\nb.jpg,ko"}, r"line 2: it labels ok/b.jpg 'ko'"),
    ({"l.json": [task("a.jpg", [choice("ok"), choice("ko")])]}, r"task 1: a frame takes one label"),
    ({"l.json": [task("a.jpg", [{"type": "brushlabels"}])]}, r"task 1: .* 'brushlabels' cannot"),
    ({"l.json": [task("a.jpg", [rectangle("", 1, 1, 5, 5)])]}, r"task 1: '' cannot name a label"),
    ({"l.json": [{"image": "a.jpg", "annotation_id": 1}]}, r"l.json: .* JSON-MIN. Export as JSON"),
    ({"t.csv": 'annotation_id,image,label\n1,a.jpg,"[{}]"'}, r"line 2: this is Label Studio's CSV"),
    ({"cellwarden.json": {"cellwarden": 2, "frames": []}}, r"from a newer Cellwarden"),
]


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("empty"))


@pytest.mark.parametrize(("files", "message"), CASES, ids=range(len(CASES)))
def test_a_bad_file_is_named_and_nothing_is_kept(empty, tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        import_files(empty, "cell", write(tmp_path / "in", {"a.jpg": PICTURE, **files}), "set")
    assert list_datasets(empty) == []
    assert not list(empty.folder.glob("media/*/*"))


@pytest.mark.parametrize("way", ["../secret.jpg", "{}/secret.jpg", "file://{}/secret.jpg"])
def test_a_label_file_leads_nowhere_outside_what_was_named(workspace, tmp_path, way):
    scenes.save(tmp_path / "secret.jpg", scenes.frame(1))
    listed = coco([*ONE, (2, way.format(tmp_path))], [])
    files = {"a.jpg": PICTURE, "c.json": listed, "data.yaml": f"train: {tmp_path}\nnames: [a]"}
    folder = write(tmp_path / "in", files)
    with pytest.raises(InputError, match="not among the files named"):
        import_files(workspace, "thermal", folder, "set")
    imported = import_files(workspace, "thermal", folder, "set", skip_missing=True)
    assert imported.missing == (f"{folder}/c.json, images[1]",)
    assert boxes(workspace) == {"a.jpg": []}


def test_a_table_that_is_no_labels_makes_no_dataset(workspace, tmp_path):
    table = write(tmp_path, {"t.csv": "photo,verdict\na.jpg,ok"}) / "t.csv"
    with pytest.raises(InputError, match=r"t\.csv: no labels in a format"):
        import_files(workspace, "cell", table, "set")
    assert list_datasets(workspace) == []
