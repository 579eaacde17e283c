"""One small set, as each tool writes it. The boxes are worked out by hand for 160×120."""

import shutil

import pytest

from cellwarden import import_files
from cellwarden.workspace import datasets
from label_files import PICTURE, boxes, coco, column, frames, rectangle, task, voc, write

BOX = ("person", 40, 30, 80, 90)
LINE = "0.375 0.5 0.25 0.5\n"
XYWH = [40, 30, 40, 60]
RF = "_jpg.rf." + "5f" * 16
BY_CVAT = "<source><annotation>Unknown</annotation><image>Unknown</image></source>"


def pictures(folder, first="day_1.jpg", second="day_2.jpg"):
    return {f"{folder}{first}": PICTURE, f"{folder}{second}": PICTURE}


# In each, day_1 has the box and day_2 has nothing; the second value is the split that it brings.
SETS = {
    "Ultralytics": ("val", {
        **pictures("images/val/"),
        "labels/val/day_1.txt": f"1 {LINE}", "labels/val/day_2.txt": "",
        "data.yaml": "path: /elsewhere\nval: images/val\nnames:\n  1: Person\n  0: robot\n",
    }),
    "YOLO with its own folder names": ("test", {
        **pictures("later/images/"),
        "later/labels/day_1.txt": f"0 {LINE}", "later/labels/day_2.txt": "\n",
        "set.yml": "test: later/images\nnames: [person]",
    }),
    "labelImg YOLO": (None, {
        **pictures("", "day_1.JPG"),
        "day_1.txt": f"\ufeff1\t{LINE}\r\n", "day_2.TXT": "", "classes.txt": "dog\r\nperson\r\n",
    }),
    "YOLO outline": (None, {
        **pictures(""), "classes.txt": "person",
        "day_1.txt": "0 0.25 0.25 0.5 0.5 0.3 0.75", "day_2.txt": "",
    }),
    "Roboflow YOLO": ("val", {
        **pictures("valid/images/", f"day_1{RF}.jpg", f"day_2{RF}.jpg"),
        f"valid/labels/day_1{RF}.txt": f"0 {LINE}", f"valid/labels/day_2{RF}.txt": "",
        "data.yaml": "train: ../train/images\nval: ../valid/images\nnc: 1\nnames: ['person']",
        "README.roboflow.txt": b"caf\xe9",
    }),
    "CVAT YOLO 1.1": ("train", {
        **pictures("obj_train_data/"),
        "obj_train_data/day_1.txt": f"0 {LINE}", "obj_train_data/day_2.txt": "",
        "obj.names": "person", "train.txt": "data/obj_train_data/day_1.jpg",
    }),
    "Label Studio YOLO": (None, {
        **pictures("images/", "0a1b2c3d-day_1.jpg", "9f8e7d6c-day_2.jpg"),
        "labels/0a1b2c3d-day_1.txt": f"0 {LINE}", "labels/9f8e7d6c-day_2.txt": "",
        "classes.txt": "person\n", "notes.json": {"categories": [], "info": {}},
    }),
    "COCO 2017, ids with gaps": ("val", {
        **pictures("val2017/"),
        "annotations/instances_val2017.json": coco(
            [(0, "day_1.jpg"), (9, "day_2.jpg")], [(0, 90, XYWH)], [(90, "person"), (3, "car")]
        ),
    }),
    "COCO with the split in its name": ("test", {
        **pictures("images/"),
        "test.json": coco([("a", "day_1.jpg"), ("b", "day_2.jpg")], [("a", "1", XYWH)]),
    }),
    "Roboflow COCO, ids from 0": ("train", {
        **pictures("train/", f"day_1{RF}.jpg", f"day_2{RF}.jpg"),
        "train/_annotations.coco.json": coco(
            [(0, f"day_1{RF}.jpg"), (1, f"day_2{RF}.jpg")], [(0, 0, XYWH)], [(0, "person")]
        ),
    }),
    "CVAT COCO": (None, {
        **pictures("images/default/"),
        "annotations/instances_default.json": coco(
            [(1, "day_1.jpg"), (2, "day_2.jpg")], [(1, 1, XYWH)]
        ),
    }),
    "Label Studio COCO from Windows": (None, {
        **pictures("images/"),
        "result.json": coco(
            [(0, r"..\..\media\upload\4\cb0618f6-day_1.jpg"), (1, r"C:\x\day_2.jpg")],
            [(0, 1, XYWH)],
        ),
    }),
    "VOC, pixels from 1": ("val", {
        **pictures("VOCdevkit/VOC2012/JPEGImages/"),
        "VOCdevkit/VOC2012/Annotations/day_1.xml": voc(
            ("person", 41, 31, 80, 90), extra="<filename>day_2.jpg</filename>"
        ),
        "VOCdevkit/VOC2012/Annotations/day_2.xml": voc(size=(0, 0)),
        "VOCdevkit/VOC2012/ImageSets/Main/val.txt": "day_1\nday_2\ngone\n",
    }),
    "CVAT VOC, pixels from 0": (None, {
        **pictures("JPEGImages/"),
        "Annotations/day_1.xml": voc(("person", "40.0", 30, 80, 90), extra=BY_CVAT),
        "Annotations/day_2.xml": voc(), "ImageSets/Main/default.txt": "day_1\nday_2",
        "labelmap.txt": "# label:color_rgb:parts:actions\nperson:1,2,3::",
    }),
    "Label Studio VOC, pixels from 0": (None, {
        **pictures("images/"),
        "Annotations/day_1.xml": voc(BOX, extra="<owner><name>Label Studio</name></owner>"),
        "Annotations/day_2.xml": voc(),
    }),
    "Roboflow VOC, all edges from 1": ("test", {
        **pictures("test/"), "test/day_2.xml": voc(),
        "test/day_1.xml": voc(
            ("person", 41, 31, 81, 91), extra="<source><database>roboflow.com</database></source>"
        ),
    }),
    "TensorFlow CSV": ("train", {
        **pictures("train/"),
        "train/_annotations.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n\n"
        "day_1.jpg,160,120,person,40,30,80,90\nday_2.jpg,160,120,,,,,\n",
    }),
    "CSV from a German Excel": ("val", {
        **pictures("frames/"),
        "boxes.csv": "\ufeffWeek 12;;;\r\n;;;\r\nFile Name; Label ;X;Y;Width;Height;Split\r\n"
        "DAY_1.JPG;Person;40,0;30;40;60,000;Validation\r\nday_2.jpg;;;;;;val\r\n;;;;;;\r\n",
    }),
    "Label Studio JSON": (None, {
        **pictures("frames/"),
        "project-1.json": [
            task("/data/upload/1/0a1b2c3d-day_1.jpg", [rectangle("Person", 25, 25, 25, 50)]),
            task("/data/local-files/?d=frames%2Fday_2.jpg", [], number=2),
        ],
    }),
    "YOLO and COCO side by side": (None, {
        **pictures("images/"), "labels/day_1.txt": f"0 {LINE}", "classes.txt": "person",
        "coco.json": coco([(1, "day_1.jpg"), (2, "day_2.jpg")], [(1, 1, XYWH)]),
    }),
}  # fmt: skip


@pytest.mark.parametrize("tool", SETS)
def test_each_tool_s_layout_gives_the_same_frames(workspace, tmp_path, tool):
    split, files = SETS[tool]
    imported = import_files(workspace, "thermal", write(tmp_path / "in", files), "set")
    found = frames(workspace)
    recording = "frames" if "frames/day_1.jpg" in files else "day"
    assert [(i.recording, i.position, i.label, drawn) for i, drawn, _ in found] == [
        (recording, 1, None, [BOX]),
        (recording, 2, None, []),
    ]
    assert not imported.passed_over
    came_from = datasets.provenance(workspace, datasets.get_dataset(workspace, "set"))
    assert {came_from[item.id].split_brought and item.split for item, *_ in found} == {
        split or False
    }


@pytest.mark.parametrize("tool", ["Roboflow YOLO", "VOC, pixels from 1", "Label Studio JSON"])
def test_a_zip_is_read_alike_and_a_second_import_adds_nothing(workspace, tmp_path, tool):
    folder = write(tmp_path / "in", SETS[tool][1])
    first = import_files(workspace, "thermal", shutil.make_archive(folder, "zip", folder), "set")
    assert list(boxes(workspace).values()) == [[BOX], []]
    assert import_files(workspace, "thermal", folder, "set").version == first.version


@pytest.mark.parametrize(
    "label_files",
    [
        {"labels/day/1.txt": f"0 {LINE}", "labels/night/1.txt": "", "classes.txt": "person"},
        {
            "Annotations/day/1.xml": voc(("person", 41, 31, 80, 90)),
            "Annotations/night/1.xml": voc(),
        },
        {"all.json": coco([(1, "night/1.jpg"), (2, "day\\1.jpg")], [(2, 1, XYWH)])},
        {
            "images/day/a.json": coco([(1, "1.jpg")], [(1, 1, XYWH)]),
            "images/night/a.json": coco([(1, "1.jpg")], []),
        },
        {"a.csv": "file,class,x1,y1,x2,y2\n/old/day/1.jpg,person,40,30,80,90\n/old/night/1.jpg"},
    ],
)
def test_one_name_in_two_folders_keeps_its_own_boxes(workspace, tmp_path, label_files):
    files = {"images/day/1.jpg": PICTURE, "images/night/1.jpg": PICTURE, **label_files}
    import_files(workspace, "thermal", write(tmp_path / "in", files), "set")
    assert boxes(workspace) == {"images/day/1.jpg": [BOX], "images/night/1.jpg": []}
    assert list(column(workspace, "recording").values()) == ["day", "night"]


def test_thermal_folders_are_no_labels_and_no_frame_is_supplementary(workspace, tmp_path):
    files = {f"{f}/{n}.jpg": PICTURE for f in ("ko/a", "ok/b", *"cdefgh") for n in range(2)}
    import_files(workspace, "thermal", write(tmp_path / "in", files), "set")
    assert {(item.label, drawn) for item, drawn, _ in frames(workspace)} == {(None, None)}
    assert set(column(workspace, "recording").values()) == set("abcdefgh")
    assert set(column(workspace, "split").values()) == {"train", "val", "test"}


def test_files_about_other_things_are_passed_over(workspace, tmp_path):
    others = {
        "log.csv": "time,speed\n1,2",
        "camera.yaml": "%YAML:1.0\nmatrix: !!opencv-matrix",
        "notes.txt": b"\xff\xfe",
        "camera.json": {"fps": 5},
        "plc.xml": "<plc/>",
    }
    folder = write(tmp_path / "in", {"drill/a_1.jpg": PICTURE, **others})
    imported = import_files(workspace, "cell", folder, "set")
    assert imported.labels == {"drill": 1}
    assert sorted(imported.passed_over) == sorted(str(folder / name) for name in others)


def test_the_harbour_set_imports_as_it_is(workspace, real_data):
    harbour = real_data / "thermal" / "harbour"
    imported = import_files(workspace, "thermal", harbour, "set")
    lines = sum(len(file.read_text().splitlines()) for file in harbour.glob("labels/*/*.txt"))
    assert imported.boxes == {"person": lines}
    assert column(workspace, "split") == {
        str(file.relative_to(harbour)): file.parent.name for file in harbour.glob("images/*/*")
    }
