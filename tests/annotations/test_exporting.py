import csv
import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from PIL import ExifTags, Image
from pycocotools.coco import COCO

import cellwarden
import scenes
from cellwarden import InputError, Workspace, import_files
from cellwarden.importing.files import add_frames
from cellwarden.importing.frames import Incoming
from cellwarden.items import Box
from cellwarden.masking import get_mask
from cellwarden.media.images import to_jpeg
from cellwarden.workspace import datasets, labels
from cellwarden.workspace.store import Intake
from cellwarden_annotations.exporting import FORMATS, export
from label_files import PICTURE, boxes, column, frames, write

PERSON = Box("person", 40.25, 30, 80.5, 90.125)
FORMULA = '=hyperlink("x")'
# name, recording, label, split, boxes, point
AWKWARD = [
    ("a/1.jpg", "a", "ok", "train", None, None),
    ("b/1.jpg", "b", "ok", "supplementary", (), None),
    ("b/2.jpg", "b", "ko", "val", (PERSON, Box("a<b>&", 0, 0, 0.4, 1.5)), None),
    ("b/3.jpg", "b", "ko", "gap", (PERSON,), None),
    ("+1.jpg", "-c/..", FORMULA, "test", (Box(FORMULA, 1, 2, 3, 4),), (2.5, 3)),
    ("Käse 4.JPG", "'=d", "train", "test", None, (5, 6)),
    ("käse 4.jpg", "e", "../no", "test", None, None),
    ("test.jpg", "e", None, "train", None, None),
    ("classes.jpg", "e", "ok", "train", (PERSON,), None),
    ("ko.jpg", "e", "ko", "supplementary", (), None),
]


def snapshot(workspace):
    return sorted((item[1:], drawn, point) for item, drawn, point in frames(workspace))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A synthetic cell with a mask, a video, a turned photo, and names that trip tools."""
    root = tmp_path_factory.mktemp("awkward")
    workspace = Workspace(root / "workspace", user="tester")
    with workspace.scratch() as scratch:
        intake, incoming = Intake(workspace.media, scratch), []
        for n, (name, recording, *said) in enumerate(AWKWARD):
            sha256 = intake.add_bytes(to_jpeg(scenes.frame(max(n, 1))))  # the first two are alike
            item = datasets.NewItem(name, recording, 7 * n, n / 3, sha256, 160, 120, None)
            incoming.append(Incoming(item, *said))
        add_frames(workspace, "cell", "set", incoming, intake, origin=labels.SIMULATOR)
    scenes.write_video(root / "in/ok/shift.mp4", [scenes.frame(n) for n in range(6)])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    scenes.save(root / "in/ko/turned.png", scenes.frame(50).transpose(1, 0, 2), exif=exif)
    write(root / "in", {"ko/turned.txt": "0 .5 .5 .25 .5"})
    import_files(workspace, "cell", root / "in", "set", classes=["person"])
    cellwarden.set_mask(workspace, "set", np.tri(120, 160, dtype=bool))
    return workspace


@pytest.fixture
def thermal(workspace, tmp_path):
    files = {
        **{f"images/train/day_{n}.jpg": PICTURE for n in (1, 2, 3)},
        "labels/train/day_1.txt": "2 0.375 0.5 0.25 0.5",
        "labels/train/day_2.txt": "",
        "data.yaml": "names: [robot, 'no', person]",
    }
    import_files(workspace, "thermal", write(tmp_path / "in", files), "set")
    return workspace


@pytest.mark.parametrize("format_", FORMATS)
def test_an_export_imports_as_the_same_dataset(awkward, workspace, tmp_path, format_):
    out = tmp_path / "test"  # a folder's own name must not decide the split
    export(awkward, "set", format_, out)
    imported = import_files(workspace, "cell", out, "set")
    assert not imported.passed_over
    assert snapshot(workspace) == snapshot(awkward)
    copy = datasets.get_dataset(workspace, "set")
    assert copy.synthetic
    assert (get_mask(workspace, copy) == np.tri(120, 160, dtype=bool)).all()
    assert cellwarden.verify(workspace) == []
    for again in (out, awkward.folder.parent / "in/ok/shift.mp4"):
        assert import_files(workspace, "cell", again, "set").version == imported.version


@pytest.mark.parametrize("format_", FORMATS)
def test_nothing_here_differs_from_not_yet_labelled(thermal, tmp_path, format_):
    export(thermal, "set", format_, tmp_path / "out.zip")
    import_files(thermal, "thermal", tmp_path / "out.zip", "copy")
    assert list(boxes(thermal, "copy").values()) == [[("person", 40, 30, 80, 90)], [], None]
    export(thermal, "copy", "yolo", tmp_path / "yolo")
    names = yaml.safe_load((tmp_path / "yolo/data.yaml").read_text())["names"]
    assert names == {0: "robot", 1: "no", 2: "person"}


@pytest.mark.parametrize("format_", ["yolo", "coco", "voc", "csv"])
def test_the_format_s_own_files_hold_the_boxes(thermal, tmp_path, format_):
    export(thermal, "set", format_, tmp_path / "out")
    (tmp_path / "out/cellwarden.json").unlink()
    import_files(thermal, "thermal", tmp_path / "out", "copy")
    assert [(i.recording, i.position, i.split, b) for i, b, _ in frames(thermal, "copy")] == [
        ("day", 1, "train", [("person", 40, 30, 80, 90)]),
        ("day", 2, "train", []),
        ("day", 3, "train", None),
    ]


def test_the_usual_tools_read_an_export(thermal, tmp_path):
    for format_ in ("coco", "yolo", "voc"):
        export(thermal, "set", format_, tmp_path / format_)
    coco = COCO(tmp_path / "coco/annotations/instances_train.json")
    [box] = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(catNms=["person"])))
    assert (box["bbox"], box["area"], box["category_id"]) == ([40, 30, 40, 60], 2400, 3)
    assert [image["file_name"] for image in coco.imgs.values()] == ["day_1.jpg", "day_2.jpg"]
    original = (tmp_path / "in/images/train/day_1.jpg").read_bytes()
    assert (tmp_path / "coco/images/train/day_1.jpg").read_bytes() == original

    line = np.loadtxt(tmp_path / "yolo/labels/train/day_1.txt")
    assert line.tolist() == [2, 0.375, 0.5, 0.25, 0.5]
    assert not (tmp_path / "yolo/images/train/day_3.jpg").exists()  # it would pass for background
    edges = ElementTree.parse(tmp_path / "voc/Annotations/day_1.xml").find("object/bndbox")
    assert {e.tag: int(e.text) for e in edges} == {"xmin": 41, "ymin": 31, "xmax": 80, "ymax": 90}


def test_no_cell_of_a_csv_is_a_formula(awkward, tmp_path):
    export(awkward, "set", "csv", tmp_path / "out")
    with (tmp_path / "out/labels.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {f"'{FORMULA}", "'-c/..", "''=d"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_edits_to_an_export_win_over_its_manifest(workspace, tmp_path):
    files = {f"train/ok/a_{n}.jpg": PICTURE for n in (1, 2)}
    import_files(workspace, "cell", write(tmp_path / "in", files), "set")
    for format_ in ("folders", "yolo", "csv"):
        export(workspace, "set", format_, tmp_path / format_)
    (tmp_path / "folders/test/Drill").mkdir(parents=True)
    shutil.move(tmp_path / "folders/train/ok/a_1.jpg", tmp_path / "folders/test/Drill")
    write(
        tmp_path / "yolo", {"labels/train/a_1.txt": "0 .5 .5 .1 .1", "data.yaml": "names: [drill]"}
    )
    table = tmp_path / "csv/labels.csv"
    table.write_bytes(table.read_bytes().replace(b"a_1.jpg,ok,train", b"a_1.jpg,drill,test"))
    for format_, split in (("folders", "test"), ("yolo", "train"), ("csv", "test")):
        import_files(workspace, "cell", tmp_path / format_, format_)
        assert list(column(workspace, "label", format_).values()) == ["drill", "ok"]
        assert list(column(workspace, "split", format_).values()) == [split, "train"]


def test_synthetic_frames_do_not_join_real_ones(awkward, workspace, tmp_path):
    import_files(workspace, "cell", write(tmp_path / "in", {"a.jpg": PICTURE}), "set")
    export(awkward, "set", "csv", tmp_path / "out")
    with pytest.raises(InputError, match="synthetic"):
        import_files(workspace, "cell", tmp_path / "out", "set")


@pytest.mark.parametrize("out", ["mine", "mine/notes.txt", "mine/notes.txt/below", "mine.zip"])
def test_an_export_is_never_written_over_anything(thermal, tmp_path, out):
    root = write(tmp_path / "home", {"mine/notes.txt": "keep", "mine.zip": "keep"})
    with pytest.raises(InputError, match=out):
        export(thermal, "set", "yolo", root / out)
    assert sorted(path.name for path in root.rglob("*")) == ["mine", "mine.zip", "notes.txt"]
    assert (root / "mine/notes.txt").read_text() == (root / "mine.zip").read_text() == "keep"


def test_a_failed_export_leaves_nothing(thermal, tmp_path):
    thermal.media.path(frames(thermal)[-1][0].sha256).unlink()
    (tmp_path / "home/empty").mkdir(parents=True)
    for out in ("new", "empty"):
        with pytest.raises(InputError, match="verify"):
            export(thermal, "set", "voc", tmp_path / "home" / out)
    assert [path.name for path in (tmp_path / "home").rglob("*")] == ["empty"]


def test_the_command_exports_into_an_empty_folder(thermal, cli, tmp_path):
    (tmp_path / "out").mkdir()
    done = cli(thermal, "export", "set", "--format", "COCO", "--out", tmp_path / "out", "--json")
    assert json.loads(done.stdout).items() >= {"frames": 3, "boxes": 1, "without_boxes": 1}.items()
    assert not list((tmp_path / "out").glob(".*"))
    done = cli(thermal, "import", "thermal", tmp_path / "out", "--name", "copy")
    assert "1 with boxes, 1 with nothing in them, 1 Not labelled. Boxes: 1 person." in done.stdout
    refused = cli(thermal, "export", "set", "--format", "tfrecord", "--out", tmp_path / "x", code=2)
    assert "Formats: yolo, coco, voc, csv, folders" in refused.stderr
