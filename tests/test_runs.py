import math

import numpy as np
import pytest

import cellwarden
import scenes
from cellwarden import InputError, Monitor
from cellwarden.cell.evaluating import latest_evaluation
from cellwarden.models import Reading
from cellwarden.viewing import Viewer
from cellwarden.workspace import runs


def test_a_run_catches_the_walk_in_and_the_box(trained):
    report = cellwarden.evaluate(trained, "first")
    assert report.summary == "Caught 2 of 2 intrusions; 0 false stops in 3.0 s."
    assert {name: found.recall for name, found in report.categories.items()} == {"box": 1, "ko": 1}
    assert report.overall.time_to_alarm_s.value >= report.rule.delay_s
    assert [claim.status for claim in report.claims] == ["not enough evidence"] * 2
    assert report.pasted == report.leaks == []


def test_evaluation_and_score_give_the_same_scores(trained, scene):
    cellwarden.evaluate(trained, "first")
    evaluation = latest_evaluation(trained, runs.get_run(trained, "first"))
    evaluated = {str(scene / f.name): evaluation.scored[f.id].score for f in evaluation.frames}
    scored = {f.source: f.verdict.score for f in cellwarden.score(trained, "first", scene / "test")}
    assert scored == evaluated


def test_the_heatmap_points_at_the_intruder_and_the_nearest_frame_has_the_same_pose(trained):
    viewer, picture = Viewer(trained, "first"), scenes.frame(115, "box")
    x, y = viewer.monitor.judge(picture).peak
    assert math.dist((x * scenes.WIDTH, y * scenes.HEIGHT), (46, 90)) < 15
    assert abs(viewer.nearest_ok(picture).position * 7 % 110 - 115 * 7 % 110) <= 2


def test_with_ok_footage_alone_the_miss_rate_is_unknown_until_a_walk_test(workspace, scene):
    cellwarden.import_files(workspace, "cell", scene / "train" / "ok", "cell")
    run = cellwarden.train(workspace, "cell", "run")
    report = cellwarden.evaluate(workspace, "run")
    assert report.summary.startswith("The miss rate is unknown")
    assert report.overall.miss_rate is None
    assert [estimate.kind for estimate in report.pasted] == ["people", "objects"]
    assert report.pasted[0].recall.value > 0.5

    cellwarden.import_files(workspace, "cell", scene / "test" / "ko", "cell")
    report = cellwarden.evaluate(workspace, "run")
    assert report.overall.intrusions_caught == 1
    assert [estimate.kind for estimate in report.pasted] == ["objects"]
    assert not runs.is_out_of_date(workspace, run)


def test_test_frames_choose_nothing(trained, scene):
    cellwarden.import_files(trained, "cell", scene / "train", "no test", stills_fps=10)
    without = cellwarden.train(trained, "no test", "second")
    assert without.record.rule == runs.get_run(trained, "first").record.rule


def test_frames_that_a_run_learned_from_never_test_it(trained):
    run = runs.get_run(trained, "first")
    cellwarden.move_recording(trained, "bench", "monday", "test")
    assert runs.is_out_of_date(trained, run)
    assert runs.get_run(trained, "first") == run
    report = cellwarden.evaluate(trained, "first")
    assert report.normal.frames == 30
    assert report.leaks == ["Left out: 30 test frames that this run learned from."]


def test_a_changed_model_file_is_refused(trained):
    folder = runs.run_folder(trained, runs.get_run(trained, "first"))
    changed = next((folder / "model").iterdir())
    changed.write_bytes(changed.read_bytes() + b" ")
    with pytest.raises(InputError, match=changed.name):
        Monitor(trained, "first")
    assert changed.name in cellwarden.verify(trained)[0]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_score_that_is_no_number_is_unsafe(trained, monkeypatch, value):
    monitor = Monitor(trained, "first")
    monkeypatch.setattr(type(monitor.model), "read", lambda *_: Reading(value))
    verdict = monitor.judge(scenes.frame(0))
    assert verdict.unsafe
    assert math.isfinite(verdict.score)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"dataset": "other"}, "no dataset is named 'other'. Datasets here: bench"),
        ({"name": "first"}, "A run named 'first' exists"),
        ({"name": " "}, "cannot name a run"),
        ({"model": "other"}, "no model named 'other'"),
        ({"minutes": 0}, "minutes cannot be 0"),
        ({"encoders": ["a", "b"]}, "takes one encoder"),
        ({"settings": {"colour": 1}}, "No setting is named 'colour'"),
        ({"settings": {"false_alarm_rate": "nan"}}, "false_alarm_rate cannot be"),
    ],
)
def test_bad_requests_to_train_name_their_cause(trained, arguments, cause):
    with pytest.raises(InputError, match=cause):
        cellwarden.train(trained, **{"dataset": "bench", "name": "new"} | arguments)
