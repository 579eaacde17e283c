import json

import numpy as np
import pytest

import cellwarden
import scenes
from cellwarden.analysis.checking import check_data, stored_check
from cellwarden.analysis.locating import locate_intruders
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden_annotations.labelling import relabel


def stored(workspace, name="bench"):
    dataset = get_dataset(workspace, name)
    return stored_check(workspace, dataset, None, list_items(workspace, dataset))


def test_new_labels_keep_the_map_and_new_frames_outdate_it(workspace, scene, tmp_path):
    cellwarden.import_files(workspace, "cell", scene, "bench")
    assert stored(workspace) is None
    first = check_data(workspace, "bench")
    assert first.summary == (
        "Checked 144 frames: the test resembles train; no near copies cross the splits; "
        "no label looks wrong."
    )
    people = [frame.id for frame in first.frames if frame.label == "ko"]
    relabel(workspace, "bench", people[4:5], "ok")
    after = stored(workspace)
    assert not after.out_of_date
    assert np.array_equal(after.places, first.places)
    assert [(frame.id, frame.label) for frame in after.labels.frames] == [(people[4], "ok")]

    more = scenes.write_stills(tmp_path / "more", "sunday", range(700, 703))
    cellwarden.import_files(workspace, "cell", more, "bench", label="ok")
    assert stored(workspace).out_of_date == "This check lacks 3 frames imported since."
    assert len(check_data(workspace, "bench").places) == 147
    cellwarden.move_recording(workspace, "bench", "monday", "val")
    assert "splits" in stored(workspace).out_of_date

    [file] = (workspace.folder / "derived").iterdir()
    file.write_bytes(file.read_bytes()[:500])
    assert stored(workspace) is None


def test_a_run_sets_intruders_apart_and_estimates_where_they_are(trained):
    check = check_data(trained, "bench", "first")
    labels = np.array([frame.label for frame in check.frames])
    distances = np.linalg.norm(check.places[:, None] - check.places, axis=2)
    np.fill_diagonal(distances, np.inf)
    assert (labels[distances.argmin(axis=1)] == labels).mean() > 0.95

    located = locate_intruders(trained, check.dataset, check.frames)
    boxes = [(p.x * 160, p.y * 120) for p in located.positions if p.frame.label == "box"]
    assert np.median(boxes, axis=0) == pytest.approx((46, 90), abs=12)
    assert located.sources == "Positions: 54 estimated from the heatmaps of 'first'."


@pytest.mark.parametrize("channel", ["cell", "thermal"])
@pytest.mark.parametrize("count", [1, 5])
def test_a_few_unlabelled_frames_are_mapped_and_not_judged(workspace, tmp_path, channel, count):
    few = scenes.write_stills(tmp_path / "few", "clip", range(count))
    cellwarden.import_files(workspace, channel, few, "few")
    check = check_data(workspace, "few")
    assert check.places.shape == (count, 2)
    assert np.isfinite(check.places).all()
    assert (check.resemblance.sound, check.labels.sound) == (None, None)
    assert ("boxes" in check.labels.sentence) == (channel == "thermal")


def test_the_command_lists_a_file_that_is_in_two_splits(workspace, tmp_path, cli):
    train = scenes.write_stills(tmp_path / "set/train/ok", "monday", range(12))
    test = scenes.write_stills(tmp_path / "set/test/ok", "friday", range(50, 55))
    (test / "copy.jpg").write_bytes((train / "monday_0003.jpg").read_bytes())
    cellwarden.import_files(workspace, "cell", tmp_path / "set", "set")
    copies = json.loads(cli(workspace, "check", "set", "--json").stdout)["copies"]
    names = sorted(frame["name"].rpartition("/")[2] for frame in copies["frames"])
    assert (copies["sound"], names) == (False, ["copy.jpg", "monday_0003.jpg"])
    assert "no run is named 'x'" in cli(workspace, "check", "set", "--run", "x", code=2).stderr
