import json

import av
import numpy as np
import pytest
from PIL import Image

import cellwarden
import warm_scenes
from cellwarden.evaluating import read_results
from cellwarden.items import Item
from cellwarden.thermal import tallying
from cellwarden.thermal.boxes import NO_BOXES, Boxes, ious
from cellwarden.thermal.clever_hans import Removal
from cellwarden.thermal.fast.model import FastDetector
from cellwarden.thermal.results import Result, to_table
from cellwarden.thermal.roles import Roles
from cellwarden.thermal.yolo import model as yolo
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.labels import list_boxes
from cellwarden.workspace.runs import get_run
from cellwarden_annotations.suggestions import accept_suggestions


def save_raw(path, *people, **how):
    Image.fromarray(warm_scenes.counts(warm_scenes.draw(people, **how).grey)).save(path)
    return path


def test_a_run_finds_people_and_robots_in_recordings_it_never_saw(detected):
    report = cellwarden.evaluate(detected, "first")
    assert {name: own.objects for name, own in report.classes.items()} == {
        "person": 18,
        "robot": 24,
    }
    assert report.mean.ap50 > 0.9
    assert not report.leaks
    assert sum(group.people for group in report.missed_by_height) == 18
    rule = get_run(detected, "first").record.rule
    assert tallying.headline(read_results(detected, report), rule) == report.headline
    assert report.headline.figures[0].value == report.mean.ap50


def test_score_finds_people_of_12_px_and_those_who_fill_the_frame(detected, cli, tmp_path):
    people = [(30, 60, 36, 72), (20, 0, 70, 128)]
    files = [save_raw(tmp_path / f"{at}.tif", box) for at, box in enumerate(people)]
    done = cli(detected, "score", "first", *files, save_raw(tmp_path / "empty.png"), "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["unsafe"] for line in lines] == [True, True, False]
    for line, box in zip(lines, people, strict=False):
        best = next(found for found in line["boxes"] if found["label"] == "person")
        assert ious(np.array([best["xyxy"]]), np.array([box])).item() > 0.5
        assert line["score"] == best["confidence"]
    [strict] = cellwarden.score(detected, "first", files[0], min_confidence=1)
    assert strict.fields()["boxes"] == []
    assert strict.verdict.celsius.max() == pytest.approx(36, abs=0.01)


def test_a_frame_of_another_size_gets_boxes_in_its_own_pixels(detected, tmp_path):
    grey = np.pad(warm_scenes.draw([(30, 40, 46, 80)], None).grey, ((0, 35), (101, 0)), "symmetric")
    grey[20:, :101] = 70
    Image.fromarray(warm_scenes.counts(grey)).save(tmp_path / "wide.png")
    [frame] = cellwarden.score(detected, "first", tmp_path / "wide.png")
    assert frame.verdict.counted.corners[0] == pytest.approx([131, 40, 147, 80], abs=4)


def test_a_video_follows_a_hidden_person_and_a_blank_frame_is_a_fault(detected, tmp_path):
    there, gone = (
        next(cellwarden.score(detected, "first", save_raw(tmp_path / "a.png", *people))).picture
        for people in ([(30, 40, 46, 80)], [])
    )
    with av.open(tmp_path / "walk.mkv", "w") as video:
        stream = video.add_stream("ffv1", 1, width=160, height=128)
        for picture in (gone, there, gone, gone, gone, 0 * gone):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        video.mux(stream.encode())
    reasons = [f.verdict.reason for f in cellwarden.score(detected, "first", tmp_path / "walk.mkv")]
    hidden = "A hidden person is in the cell"
    assert reasons == ["", "A person is in the cell", hidden, hidden, "", "The picture is blank"]


def test_a_new_layout_gives_metres_with_no_new_training(detected, cli, tmp_path):
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    floor = [{"picture": (x, y), "metres": (8 * x, 6.4 * y)} for x, y in corners]
    (tmp_path / "layout.json").write_text(json.dumps({"floor": floor}), encoding="utf-8-sig")
    assert (
        "within 1 m of a robot" in cli(detected, "layout", "warm", tmp_path / "layout.json").stdout
    )
    far = save_raw(tmp_path / "far.png", (40, 70, 56, 110))
    lost = save_raw(tmp_path / "lost.png", robot=None)
    safe, faulty = (frame.fields() for frame in cellwarden.score(detected, "first", [far, lost]))
    assert (safe["unsafe"], safe["gap_m"]) == (False, pytest.approx(3, abs=0.25))
    assert (faulty["unsafe"], faulty["fault"]) == (True, "A robot is lost from view")


def test_an_output_that_is_no_number_is_never_safe(detected, monkeypatch):
    monitor, infer = cellwarden.Monitor(detected, "first"), FastDetector.infer
    monkeypatch.setattr(FastDetector, "infer", lambda *given: [np.nan * x for x in infer(*given)])
    verdict = monitor.judge(np.dstack([warm_scenes.draw([]).grey] * 3))
    assert (verdict.unsafe, verdict.score) == (True, 1)
    assert "not a number" in verdict.fault


def test_clever_hans_tells_a_detector_that_leans_on_a_region(detected, monkeypatch):
    honest = cellwarden.clever_hans(detected, "first", (0.8, 0, 1, 0.1))
    assert honest.is_real is False
    detect = FastDetector.detect

    def leaning(self, picture):
        return detect(self, picture if len(picture) == warm_scenes.HEIGHT else 0 * picture)

    monkeypatch.setattr(FastDetector, "detect", leaning)
    caught = cellwarden.clever_hans(detected, "first", (0.8, 0, 1, 0.1), "crop")
    assert caught.is_real
    assert caught.ap50_change.high < -0.5
    with pytest.raises(cellwarden.InputError, match="over 75%"):
        cellwarden.clever_hans(detected, "first", (0, 0, 1, 1))


@pytest.mark.parametrize(
    ("region", "shape", "corner"),
    [
        ((0, 0.9, 0.3, 1), (90, 200), (0, 0)),
        ((0.4, 0, 0.6, 0.1), (90, 200), (0, 10)),
        ((0, 0.3, 0.05, 0.6), (100, 190), (10, 0)),
    ],
)
def test_a_crop_takes_the_smallest_strip_that_holds_the_region(region, shape, corner):
    rest, moved = Removal.of(region, "crop").apply(np.zeros((100, 200, 3), np.uint8))
    assert (rest.shape[:2], moved) == (shape, corner)


def test_the_papers_split_stands_beside_the_held_out_figure_and_makes_no_run(detected):
    brief = cellwarden.train(detected, "warm", "brief", settings={"size": "small", "steps": 1})
    assert "Do not rely on it" in brief.summary
    trial = cellwarden.try_paper_split(detected, "brief")
    report = cellwarden.evaluate(detected, "brief")
    assert report.paper_split == trial.random
    assert 25 < trial.random.objects <= 50  # 30% of 84 frames, each with a robot
    assert [row["Class"] for row in report.rows()][-2:] == [
        "Mean",
        "Mean, the paper's random split",
    ]


def test_a_stop_that_outlasts_its_intrusion_is_no_false_stop(detected):
    truth, stops = "..PP......PP..", "..xxx..x......"
    results = [
        Result(
            Item(at, "", "a", at, float(at), "", 9, 9, "ko" if label == "P" else "ok", "test"),
            Boxes.of([(0, 0, 4, 8)], ["person"]) if label == "P" else NO_BOXES,
            NO_BOXES,
            float(stop == "x"),
            stop == "x",
            1.0,
        )
        for at, (label, stop) in enumerate(zip(truth, stops, strict=True))
    ]
    rule = get_run(detected, "first").record.rule
    tally = tallying.headline(to_table(results, Roles.of(["person"])), rule).tally
    assert (tally.events, tally.events_caught, tally.false_stops) == (2, 1, 1)


def test_suggested_boxes_become_labels_only_once_accepted(detected, tmp_path):
    new = save_raw(tmp_path / "new.png", (30, 40, 46, 80))
    cellwarden.import_files(
        detected, "thermal", new, "fresh", split="train", options={"black": 28815, "white": 31365}
    )
    cellwarden.survey(detected, "fresh", "first")
    [item] = list_items(detected, get_dataset(detected, "fresh"))
    assert not list_boxes(detected, get_dataset(detected, "fresh"))
    accept_suggestions(detected, "fresh", [item.id], "first")
    boxes = list_boxes(detected, get_dataset(detected, "fresh"))[item.id]
    assert sorted(box.label for box in boxes) == ["person", "robot"]


def test_without_the_extra_yolo_says_how_to_get_it(detected, monkeypatch):
    monkeypatch.setattr(yolo, "find_spec", lambda name: None)
    with pytest.raises(cellwarden.InputError, match="pip install --no-deps ultralytics"):
        cellwarden.train(detected, "warm", "theirs", model="yolo")
