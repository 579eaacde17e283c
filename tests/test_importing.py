import shutil

import numpy as np
import pytest

import cellwarden
import scenes
from cellwarden import InputError, import_files
from cellwarden.hazards.writing import as_workbook
from cellwarden.masking import draw_mask, get_mask, mask_outlines
from cellwarden.workspace import datasets, labels


def frames(workspace, name="cell"):
    return datasets.list_items(workspace, datasets.get_dataset(workspace, name))


def test_brought_splits_and_labels_are_kept(workspace, scene):
    imported = import_files(workspace, "cell", scene, "cell")
    assert imported.labels == {"ok": 90, "ko": 42, "box": 12}
    assert all(item.name.startswith(f"{item.split}/{item.label}/") for item in frames(workspace))
    first = frames(workspace)[0]
    assert workspace.media.path(first.sha256).read_bytes() == (scene / first.name).read_bytes()


def test_importing_again_adds_nothing_from_a_folder_or_its_zip(workspace, scene, tmp_path):
    first = import_files(workspace, "cell", scene, "cell")
    archive = shutil.make_archive(tmp_path / "other name", "zip", scene)
    for source in (scene, archive, scene / "train" / "ok"):
        again = import_files(workspace, "cell", source, "cell")
        assert (again.added, again.relabelled, again.version) == (0, 0, first.version)


def test_a_still_scene_keeps_its_identical_frames(workspace, tmp_path):
    for number in range(3):
        scenes.save(tmp_path / "ok" / f"a{number}.png", scenes.frame(0))
    assert import_files(workspace, "cell", tmp_path / "ok", "cell").added == 3
    assert import_files(workspace, "cell", tmp_path / "ok", "cell").added == 0


@pytest.mark.parametrize("name", ["z_1.jpg", "z.mp4"])
def test_a_broken_file_is_named_and_nothing_is_kept(workspace, tmp_path, name):
    folder = scenes.write_stills(tmp_path / "ok", "a", range(5))
    (folder / name).write_bytes(b"not a picture")
    with pytest.raises(InputError, match=name):
        import_files(workspace, "cell", folder, "cell")
    assert datasets.list_datasets(workspace) == []
    assert not list(workspace.folder.glob("media/*/*")) + list(workspace.folder.glob("scratch/*"))


def test_a_write_that_fails_at_its_end_leaves_no_picture(workspace, scene, monkeypatch):
    def full(write):
        raise OSError("No space left on device")

    monkeypatch.setattr("cellwarden.workspace.chain.Write.seal", full)
    with pytest.raises(OSError, match="No space"):
        cellwarden.import_files(workspace, "cell", scene / "test/box", "cell")
    assert list(workspace.media.folder.glob("*/*")) == []


def test_importing_again_mends_a_picture_that_a_power_cut_left_short(workspace, scene):
    cellwarden.import_files(workspace, "cell", scene / "test/box", "cell")
    next(workspace.media.folder.glob("*/*")).write_bytes(b"")
    assert cellwarden.import_files(workspace, "cell", scene / "test/box", "cell").added == 0
    assert cellwarden.verify(workspace) == []


def test_labels_come_from_a_workbook_too(workspace, tmp_path):
    scenes.write_stills(tmp_path / "in", "a", range(2))
    rows = [["File", "Label"], ["a_0000.jpg", "ko"], ["a_0001.jpg", "Good"]]
    (tmp_path / "in/labels.xlsx").write_bytes(as_workbook({"Labels": rows}))
    cellwarden.import_files(workspace, "cell", tmp_path / "in", "cell")
    assert [frame.label for frame in frames(workspace)] == ["ko", "ok"]


def test_a_video_at_a_higher_rate_adds_only_the_frames_between(workspace, tmp_path):
    video = scenes.write_video(tmp_path / "shift.mp4", [scenes.frame(n) for n in range(20)])
    import_files(workspace, "cell", video, "cell", label="ok", fps=2)
    assert [(i.position, i.time_s) for i in frames(workspace)] == [
        (0, 0),
        (5, 0.5),
        (10, 1),
        (15, 1.5),
    ]
    assert import_files(workspace, "cell", video, "cell", label="ok", fps=10).added == 16
    assert [item.position for item in frames(workspace)] == list(range(20))


def test_two_videos_of_one_name_are_two_recordings(workspace, tmp_path):
    for day in range(2):
        video = scenes.write_video(tmp_path / str(day) / "cam.mp4", [scenes.frame(day)] * 3)
        import_files(workspace, "cell", video, "cell", label="ok")
    assert {item.recording for item in frames(workspace)} == {"cam", "cam (2)"}


def test_an_import_corrects_an_import_but_never_a_person(workspace, tmp_path):
    folder = scenes.write_stills(tmp_path / "footage", "a", range(3))
    import_files(workspace, "cell", folder, "cell")
    assert [item.label for item in frames(workspace)] == [None] * 3
    with workspace.write("label") as write:
        dataset = datasets.get_dataset(workspace, "cell")
        labels.add_labels(write, dataset, [labels.NewLabel(1, "ko")], labels.PERSON)
    assert import_files(workspace, "cell", folder, "cell", label="Normal").relabelled == 2
    assert [item.label for item in frames(workspace)] == ["ko", "ok", "ok"]


def test_the_supplementary_split_takes_no_unsafe_frame(workspace, scene):
    with pytest.raises(InputError, match="Ok frames only"):
        import_files(
            workspace,
            "cell",
            scenes.write_stills(workspace.folder.parent / "ko", "a", [1]),
            "cell",
            split="supplementary",
        )
    import_files(workspace, "cell", scene, "cell")
    with pytest.raises(InputError, match="Ok frames only"):
        cellwarden.move_recording(workspace, "cell", "monday", "supplementary")


def test_splitting_again_keeps_what_the_user_chose(workspace, tmp_path):
    for day in range(4):
        folder = scenes.write_stills(tmp_path / "ok", "abcd"[day], range(20 * day, 20 * day + 20))
        import_files(workspace, "cell", folder, "cell")
    cellwarden.move_recording(workspace, "cell", "d", "val")
    assert cellwarden.split_again(workspace, "cell") > 0
    placed = {(item.recording, item.split) for item in frames(workspace)}
    assert len(placed) == 4
    assert ("d", "val") in placed
    assert {split for _, split in placed} == {"train", "val", "test"}


def test_a_mask_comes_from_an_image_or_a_drawing_and_bad_ones_are_refused(
    workspace, scene, tmp_path
):
    import_files(workspace, "cell", scene / "test" / "box", "cell")
    left = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]
    drawn = draw_mask([], [left], 80, 60)
    assert drawn[:, 41:].all()
    assert not drawn[:, :40].any()
    [edge] = mask_outlines(drawn)
    assert np.array(sorted(edge)) == pytest.approx(
        np.array([(0.5, 0), (0.5, 1), (1, 0), (1, 1)]), abs=0.02
    )
    share = cellwarden.set_mask(workspace, "cell", scenes.save(tmp_path / "mask.png", drawn))
    assert share == pytest.approx(0.5, abs=0.02)
    for bad, cause in ((np.zeros((60, 80), bool), "keeps under"), (drawn.T, "not the shape")):
        with pytest.raises(InputError, match=cause):
            cellwarden.set_mask(workspace, "cell", bad)
    assert (get_mask(workspace, datasets.get_dataset(workspace, "cell")) == drawn).all()
