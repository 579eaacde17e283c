"""The other live channels, each through the whole monitor."""

from itertools import groupby

import cellwarden
import sensor_tables
import work_cycles
from cellwarden import Setup, guard, live_record
from cellwarden.monitor.reviewing import mark_stop, replay
from cellwarden.workspace.datasets import get_dataset, list_items
from guarded import LOST_S, until


def guarded(workspace, runs, sources):
    lines = []
    setup = Setup(runs=runs, sources=list(map(str, sources)), late_s=30, lost_s=LOST_S)
    guard(workspace, setup, lines.append)
    until(lambda: live_record(workspace).counts["end"])
    return lines


def test_every_row_is_judged_as_score_judges_it_and_a_stop_teaches_nothing_unlabelled(
    workspace, tmp_path
):
    cellwarden.import_files(workspace, "signals", sensor_tables.session(tmp_path / "in"), "band")
    cellwarden.train(workspace, "band", "arm")
    values = sensor_tables.work(80, 7)
    values[50:, 1] += 3
    table = sensor_tables.write(tmp_path / "shift.csv", values)

    lines = guarded(workspace, ["arm"], [table])[1:]
    [scored] = cellwarden.score(workspace, "arm", table)
    assert [line.index for line in lines] == list(range(80))
    assert [line.unsafe for line in lines] == scored.verdicts.unsafe.tolist()
    assert (lines[49].stop, lines[-1].stop, "wrist" in lines[-1].reason) == (False, True, True)

    [stop] = [event for event in live_record(workspace).events if event.stopped]
    assert mark_stop(workspace, stop.id, true=True).dataset == "band"
    handed = [
        item
        for item in list_items(workspace, get_dataset(workspace, "band"))
        if "stop-" in item.name
    ]
    assert [item.split for item in handed] == ["gap"]
    assert "1 of 1 true stop" in replay(workspace, "arm").summary


def test_an_unfinished_cycle_stops_the_line_when_its_file_ends(workspace, tmp_path):
    for seed in range(5):
        work_cycles.write(tmp_path / f"in/train/ok/cycle-{seed}.mp4", seed, pace=0.9 + 0.05 * seed)
    cellwarden.import_files(workspace, "procedure", tmp_path / "in", "line")
    cellwarden.train(workspace, "line", "steps", settings=work_cycles.QUICK)
    cut_short = work_cycles.write(tmp_path / "short.mp4", 30, order=(0, 1))
    lines = guarded(workspace, ["steps"], [cut_short])
    assert [state for state, _ in groupby(line.state for line in lines)] == [
        "fault",
        "safe",
        "unsafe",
    ]
    assert lines[-1].stop
