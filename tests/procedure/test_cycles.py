import json
from collections import Counter

import numpy as np
import pytest

import cellwarden
import scenes
import work_cycles
from cellwarden.demo.procedure.building import simulate
from cellwarden.demo.procedure.cycles import takes
from cellwarden.evaluating import read_results
from cellwarden.procedure.cycles import list_cycles
from cellwarden.procedure.footage import read_cycles
from cellwarden.procedure.judgement import judge_cycle
from cellwarden.procedure.steps import named_steps, step_bar
from cellwarden.workspace.datasets import get_dataset
from cellwarden_annotations.cycle_marks import mark_cycle
from cellwarden_annotations.exporting import export
from work_cycles import FPS

PACES = (1, 0.8, 1.25, 1, 0.9, 1.1)


def cycles(workspace, name="line"):
    return list_cycles(workspace, get_dataset(workspace, name))


@pytest.fixture
def shift(workspace, tmp_path):
    """The true cuts of the recording 'shift', which opens on the tail of a cycle."""
    parts = [work_cycles.pictures(9)[-10:]]
    parts += [work_cycles.pictures(seed, pace=pace) for seed, pace in enumerate(PACES)]
    video = scenes.write_video(tmp_path / "shift.mp4", np.concatenate(parts), FPS)
    cellwarden.import_files(workspace, "procedure", video, "line", label="ok")
    return (np.cumsum([len(part) for part in parts]) / FPS).tolist()


def test_a_long_recording_is_cut_where_suggested_and_no_cycle_is_parted(workspace, shift):
    with pytest.raises(cellwarden.InputError, match="cut a long recording into cycles"):
        cellwarden.train(workspace, "line", "run")
    suggested = cellwarden.suggest_cuts(workspace, "line", "shift", opening_s=shift[0])
    assert suggested == pytest.approx(shift, abs=0.21)
    assert cellwarden.cut_recording(workspace, "line", "shift", suggested) == len(PACES)
    cellwarden.split_again(workspace, "line")
    found = cycles(workspace)
    assert all(len({frame.split for frame in cycle.frames}) == 1 for cycle in found)
    assert Counter(cycle.split for cycle in found) == {"train": 5, "test": 1}
    read = [[time_s for time_s, _ in own] for own in read_cycles(workspace.media, found, FPS)]
    assert read == [pytest.approx(cycle.times) for cycle in found]


def test_an_export_keeps_cuts_marks_and_steps(workspace, shift, tmp_path):
    cellwarden.cut_recording(workspace, "line", "shift", shift)
    first, second = cycles(workspace)[:2]
    mark_cycle(workspace, "line", second.name, "missing", 3)
    cellwarden.name_steps(workspace, "line", first.name, {1: "take"})
    export(workspace, "line", "folders", tmp_path / "out")
    cellwarden.import_files(workspace, "procedure", tmp_path / "out", "copy")
    assert [c.row() for c in cycles(workspace, "copy")] == [c.row() for c in cycles(workspace)]
    assert named_steps(workspace, get_dataset(workspace, "copy"))[first.name].starts == (
        (1, "take"),
    )


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ([3], "between two cuts"),
        ([0, 900], "has no 900 s"),
        ([0, np.nan], "no nan"),
        ([2, 2.4], "apart"),
    ],
)
def test_bad_cuts_are_refused(line, times, cause):
    with pytest.raises(cellwarden.InputError, match=cause):
        cellwarden.cut_recording(line, "line", "slow", times)
    assert len(cycles(line)) == 8


def test_work_that_does_not_repeat_gets_no_cuts(line):
    assert cellwarden.suggest_cuts(line, "line", "slow") == []


def test_stills_need_a_rate(workspace, tmp_path):
    folder = scenes.write_stills(tmp_path / "ok", "cycle", range(5))
    with pytest.raises(cellwarden.InputError, match="--stills-fps"):
        cellwarden.import_files(workspace, "procedure", folder, "line")
    cellwarden.import_files(workspace, "procedure", folder, "line", stills_fps=2)
    [frames] = read_cycles(workspace.media, cycles(workspace), 1)
    assert [time_s for time_s, _ in frames] == [0, 1, 2]


def test_an_evaluation_counts_cycles_and_holds_marks_against_findings(line):
    mark_cycle(line, "line", "no-third", "Missing", 4.4)
    mark_cycle(line, "line", "swapped", "exchanged", 7)
    report = cellwarden.evaluate(line, "run")
    assert report.summary == "Caught 2 of 2 faulty cycles; 0 false stops in 1 correct cycle."
    called = {label: found.called for label, found in report.categories.items()}
    assert called == {"ok": {"ok": 1}, "exchanged": {"exchanged": 1}, "missing": {"missing": 1}}
    figures = {figure.title: figure.value for figure in report.headline.figures}
    assert (figures["Accuracy"], figures["Placed within 1 s"]) == (1, 0.5)
    assert read_results(line, report)["fault_s"].to_pylist() == [4.4, None, 7]


def test_what_a_run_learned_from_is_not_tested_and_an_empty_test_says_so(line):
    for name in ("slow", "no-third", "swapped"):
        cellwarden.move_recording(line, "line", name, "val")
    cellwarden.move_recording(line, "line", "cycle-0", "test")
    report = cellwarden.evaluate(line, "run")
    assert report.summary.startswith("The test split has no labelled cycle")
    assert report.leaks == ["Left out: 1 test cycle that this run learned from."]


def test_one_video_on_both_sides_of_the_test_counts_for_neither(line, tmp_path):
    for split in ("train", "test"):
        work_cycles.write(tmp_path / f"twins/{split}/ok/twin.mp4", 70)
    cellwarden.import_files(line, "procedure", tmp_path / "twins", "line")
    report = cellwarden.evaluate(line, "run")
    assert report.categories["ok"].cycles == 1
    assert report.leaks[0].startswith("'twin' was imported both into the test and outside it")


def test_steps_named_on_one_cycle_are_found_in_a_slower_one(line, monitor):
    cellwarden.name_steps(line, "line", "cycle-2", {0: "a", 2: "b", 4: "c", 6: "d"})
    judged = judge_cycle(monitor.model, work_cycles.timed(work_cycles.pictures(41, pace=0.7)))
    bar = step_bar(monitor.model, named_steps(line, get_dataset(line, "line")), judged)
    assert [span.name for span in bar] == ["a", "b", "c", "d"]
    assert [span.start_s for span in bar] == pytest.approx(np.arange(0, 8, 2) / 0.7, abs=0.45)
    with pytest.raises(cellwarden.InputError, match="not labelled Ok"):
        cellwarden.name_steps(line, "line", "swapped", {0: "a"})


def test_the_commands(line, cli, tmp_path):
    assert "take" in cli(line, "procedure", "steps", "line", "cycle-2", "0=take", "3.6=fit").stdout
    video = work_cycles.write(tmp_path / "new.mp4", 42, order=(0, 1, 3))
    said = json.loads(cli(line, "score", "run", video, "--json").stdout)
    assert (said["source"], said["index"], said["unsafe"]) == (str(video), 0, True)
    assert (said["fault"], said["step"]) == ("missing", "fit")
    assert said["at_s"] == pytest.approx(4.5, abs=1)
    cli(line, "procedure", "strip", "run", video, "--out", tmp_path / "strip.png")
    assert (tmp_path / "strip.png").read_bytes().startswith(b"\x89PNG")
    assert (
        "has no 99 s"
        in cli(line, "procedure", "mark", "line", "slow", "x", "--at", 99, code=2).stderr
    )


def test_the_demo_s_faults_are_marked_from_when_they_begin(workspace):
    filmed = takes(train=0, correct=0, each_fault=1)[::3]
    simulate(workspace, "bench", filmed, shift=takes(1, 0, 0, seed=1))
    assert get_dataset(workspace, "bench").synthetic
    *found, shift = cycles(workspace, "bench")
    assert (shift.name, shift.label) == ("new-shift", None)
    assert [cycle.label for cycle in found] == ["missing", "unfinished"]
    assert [c.fault_s for c in found] == pytest.approx([t.work.fault_s for t in filmed], abs=0.3)
