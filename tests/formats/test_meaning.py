"""What labels mean once they are read: on turned photos, on videos, and in a cell."""

import numpy as np
import pytest
from PIL import ExifTags, Image

import scenes
from cellwarden import InputError, import_files
from label_files import PICTURE, boxes, choice, coco, column, frames, rectangle, task, voc, write

NAMES = {"classes.txt": "Person\ndrill\nrobot"}
PLACE = " 0.375 0.5 0.25 0.5\n"


def test_a_box_slightly_past_the_edge_is_cut_to_it(workspace, tmp_path):
    files = {"a.jpg": PICTURE, "c.json": coco([(1, "a.jpg")], [(1, 1, [-2, 100, 12, 23.5])])}
    import_files(workspace, "thermal", write(tmp_path / "in", files), "set")
    assert boxes(workspace) == {"a.jpg": [("person", 0, 100, 10, 120)]}


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_drawn_on_a_photo_s_stored_pixels_are_turned_with_it(
    workspace, tmp_path, orientation
):
    stored = np.zeros((120, 160, 3), np.uint8)
    stored[10:30, 100:150] = 255
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    scenes.save(tmp_path / "in" / "a.png", stored, exif=exif)
    write(tmp_path / "in", {"a.xml": voc(("person", 101, 11, 150, 30))})
    import_files(workspace, "thermal", tmp_path / "in", "set")
    [(item, drawn, _)] = frames(workspace)
    rows, columns = np.nonzero(workspace.media.picture(item.sha256)[..., 0])
    assert drawn == [("person", columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)]

    # A tool that showed the photo upright states the upright size, and its boxes stay.
    write(tmp_path / "in", {"a.xml": voc(("person", 11, 101, 30, 150), size=(120, 160))})
    assert import_files(workspace, "thermal", tmp_path / "in", "set").relabelled == (
        orientation != 5
    )
    assert boxes(workspace) == {"a.png": [("person", 10, 100, 30, 150)]}


def test_a_turned_rectangle_gives_the_box_around_it(workspace, tmp_path):
    # 40×30 pixels from (80, 60), turned a quarter clockwise: 30 to the left and 40 down.
    turned = rectangle("person", 50, 50, 25, 25, rotation=90)
    files = {"a.jpg": PICTURE, "l.json": [task("a.jpg", [turned])]}
    import_files(workspace, "thermal", write(tmp_path / "in", files), "set")
    assert boxes(workspace) == {"a.jpg": [("person", 50, 60, 80, 100)]}


@pytest.mark.parametrize(
    "label_files",
    [
        {"obj_train_data/frame_000013.txt": f"0{PLACE}", **NAMES},
        {"c.json": coco([(1, "frame_000013.PNG")], [(1, 1, [40, 30, 40, 60])])},
        {"t.csv": "video,frame,class,xmin,ymin,xmax,ymax\nshift.mp4,13,person,40,30,80,90"},
    ],
)
def test_frame_numbers_count_every_frame_of_the_video(workspace, tmp_path, label_files):
    shots = [scenes.frame(n, "ko" if n == 13 else "ok") for n in range(20)]
    scenes.write_video(tmp_path / "in" / "shift.mp4", shots)
    import_files(workspace, "cell", write(tmp_path / "in", label_files), "set", fps=2)
    found = [item for item, *_ in frames(workspace)]
    assert [(i.position, i.time_s, i.label) for i in found] == [
        (0, 0, None), (5, 0.5, None), (10, 1, None), (13, 1.3, "ko"), (15, 1.5, None),
    ]  # fmt: skip
    assert np.abs(workspace.media.picture(found[3].sha256) - shots[13].astype(int)).mean() < 4


def test_a_frame_beyond_the_video_s_end_is_refused(workspace, tmp_path):
    scenes.write_video(tmp_path / "in" / "shift.mp4", [scenes.frame(n) for n in range(5)])
    write(tmp_path / "in", {"t.csv": "file,frame,label\nshift.mp4,5,ko"})
    with pytest.raises(InputError, match=r"t\.csv, line 2: .* frame 5,"):
        import_files(workspace, "cell", tmp_path / "in", "set")


@pytest.mark.parametrize(
    ("folder", "classes", "label"),
    [
        ("", "0", "ko"),
        ("", "10", "ko"),
        ("", "12", "drill"),
        ("", "", "ok"),
        ("", "2", None),
        ("", None, None),
        ("ok/", "0", "ko"),
        ("ok/", "2", "ok"),
        ("ko/", "", "ko"),
    ],
)
def test_a_cell_s_label_follows_from_its_boxes_and_errs_to_unsafe(
    workspace, tmp_path, folder, classes, label
):
    files = {f"{folder}a.jpg": PICTURE, **NAMES}
    if classes is not None:
        files[f"{folder}a.txt"] = "".join(f"{n}{PLACE}" for n in classes)
    import_files(workspace, "cell", write(tmp_path / "in", files), "set")
    assert column(workspace, "label") == {f"{folder}a.jpg": label}


def test_labels_come_later_without_their_pictures(workspace, tmp_path):
    files = {"drill/a.jpg": PICTURE, "ok/b.jpg": PICTURE, "ok/c.jpg": PICTURE}
    import_files(workspace, "cell", write(tmp_path / "in", files), "set")
    later = write(tmp_path / "later", {"a.txt": "", "b.txt": f"1{PLACE}"})
    imported = import_files(workspace, "cell", later, "set", classes=["robot", "person"])
    assert (imported.added, imported.relabelled) == (0, 2)
    # An empty list of people does not make the drill's frame Ok.
    assert list(column(workspace, "label").values()) == ["drill", "ko", "ok"]
    assert list(boxes(workspace).values()) == [[], [("person", 40, 30, 80, 90)], None]


@pytest.mark.parametrize(
    "table",
    [
        "image\tlabel\na.jpg\tGood\nb.jpg\tKO\nc.jpg\t\n",
        "filename, ko, normal\na.jpg, 0, 1\nb.jpg, 1, 0\nc.jpg, 0, 0\n",
    ],
)
def test_a_table_labels_whole_frames(workspace, tmp_path, table):
    files = {"day 1/a.jpg": PICTURE, "day 1/b.jpg": PICTURE, "day 1/c.jpg": PICTURE, "t.csv": table}
    import_files(workspace, "cell", write(tmp_path / "in", files), "set")
    assert [(i.label, drawn) for i, drawn, _ in frames(workspace)] == [
        ("ok", None), ("ko", None), (None, None),
    ]  # fmt: skip


def test_label_studio_s_export_keeps_each_person_s_word(workspace, tmp_path):
    point = {"type": "keypointlabels", "value": {"x": 50, "y": 25}}
    tasks = [
        task("agreed.jpg", [choice("Drill"), point], [choice("drill")], number=1),
        task("clash.jpg", [choice("ok")], [choice("ko")], number=2),
        task("empty.jpg", [], number=3),
        task("skipped.jpg", [choice("ok")], number=4, was_cancelled=True),
    ]
    stills = write(tmp_path / "in", {t["data"]["image"]: PICTURE for t in tasks})
    import_files(workspace, "cell", stills, "set")
    export = write(tmp_path, {"project.json": tasks}) / "project.json"
    assert import_files(workspace, "cell", export, "set").annotations == 4
    assert [(i.label, at) for i, _, at in frames(workspace)] == [
        ("drill", (80, 30)), *[(None, None)] * 3,
    ]  # fmt: skip
    assert import_files(workspace, "cell", export, "set").annotations == 0
