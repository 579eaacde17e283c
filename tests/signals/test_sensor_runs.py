import json
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

import cellwarden
from cellwarden.demo.signals.building import write_session
from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.registry import SIGNALS
from cellwarden.signals.scoring import read_rows
from cellwarden.signals.stretches import list_stretches, signals_dataset
from cellwarden.signals.tallying import headline
from cellwarden.signals.traces import Trace, trace_figure
from cellwarden.workspace.runs import is_out_of_date
from cellwarden_annotations.exporting import export
from sensor_tables import NAMES, session, work, write


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    workspace = cellwarden.Workspace(folder / "workspace")
    cellwarden.import_files(workspace, "signals", session(folder / "in"), "band")
    for model in SIGNALS.models:
        cellwarden.train(workspace, "band", model, model=model)
    return workspace


def stretches(workspace, name="band"):
    return list_stretches(workspace, signals_dataset(workspace, name))


def lines(workspace, path, run="windowed"):
    scored = cellwarden.score(workspace, run, path)
    return [json.loads(line) for rows in scored for line in rows.as_json().splitlines()]


def test_the_last_repetition_and_the_unusual_one_are_tested(trained):
    assert [(s.about.group, s.item.split) for s in stretches(trained)] == [
        (("p01", "lift", "1"), "train"),
        (("p01", "lift", "2"), "train"),
        (("p01", "lift", "3"), "test"),
        (("p01", "slip", "1"), "test"),
    ]
    with pytest.raises(cellwarden.InputError, match="move its recordings one by one"):
        cellwarden.split_again(trained, "band")
    report = cellwarden.evaluate(trained, "windowed")
    tally = report.headline.tally
    assert (tally.events, tally.events_caught, tally.false_stops) == (1, 1, 0)
    assert tally.normal_s == pytest.approx(35)
    assert tally.slowest_alarm_s < 1


@pytest.mark.parametrize("run", SIGNALS.models)
def test_row_by_row_gives_what_the_whole_table_gives(trained, tmp_path, run):
    values = work(2300, 5)
    values[30, 0], values[100:160, 1], values[2040:2060, 2] = np.nan, 3.0, 9.0
    whole = lines(trained, write(tmp_path / "t.csv", values), run)
    judge = cellwarden.Monitor(trained, run).watch()
    live = [
        judge.see(dict(zip(map(str.upper, NAMES), row, strict=True)), at / 20)
        for at, row in enumerate(values)
    ]
    assert [v.score for v in live] == pytest.approx([line["score"] for line in whole], 1e-7, 1e-9)
    said = [(line["unsafe"], line["fault"], line["reason"]) for line in whole]
    assert [(v.unsafe, bool(v.fault), v.reason) for v in live] == said
    assert said[30] == (True, True, "grip has no value")
    assert said[150] == (True, True, "wrist is stuck")


def test_columns_match_by_name_and_labels_reach_no_verdict(trained, tmp_path):
    values = work(100, 5)
    plain = lines(trained, write(tmp_path / "a.csv", values))
    turned = write(tmp_path / "b.csv", values[:, ::-1], NAMES[::-1], label=["ko"] * 100)
    assert [line["score"] for line in lines(trained, turned)] == [line["score"] for line in plain]
    with pytest.raises(cellwarden.InputError, match=r"c\.csv: no column is named 'thumb'"):
        lines(trained, write(tmp_path / "c.csv", values[:, :2], NAMES[:2]))
    with pytest.raises(
        cellwarden.InputError, match="200 rows a second, and the training tables 20"
    ):
        lines(trained, write(tmp_path / "d.csv", values, rate=200))


def test_a_wild_value_scores_finite_and_is_forgotten(trained, tmp_path):
    values = work(200, 5)
    values[50, 0] = 1e308
    found = lines(trained, write(tmp_path / "t.csv", values))
    assert found[50]["unsafe"]
    assert np.isfinite([line["score"] for line in found]).all()
    assert not any(line["unsafe"] for line in found[100:])


def test_an_alert_names_its_sensor_and_a_spike_survives_thinning(trained, tmp_path):
    values = work(30_000, 5)
    values[20_000:20_040, 2] += 3
    monitor = cellwarden.Monitor(trained, "windowed")
    [recording] = read_rows(monitor, write(tmp_path / "t.csv", values))
    trace = Trace.of(recording, monitor.watch().judge(recording), monitor.rule)
    [alert] = trace.alerts
    assert 20_000 < alert.start < 20_020
    assert trace.why(alert).endswith("thumb")
    [score] = [
        line for line in trace_figure(recording, 0, 30_000, trace).data if line.name == "Score"
    ]
    assert (len(score.y), max(score.y)) == (1400, trace.verdicts.scores.max())


def test_the_commands_train_on_one_table_with_no_header(workspace, tmp_path, cli):
    values = work(600, 1)
    values[500:, 0] += 4
    np.savetxt(tmp_path / "a.csv", values[:400], "%.3f", ";")
    np.savetxt(tmp_path / "b.csv", values[400:], "%.3f", ";")
    cli(workspace, "import", "signals", tmp_path / "a.csv", "--name", "rig")
    cli(workspace, "train", "rig", "--name", "run")
    out = cli(workspace, "score", "run", tmp_path / "b.csv", "--json").stdout
    found = list(map(json.loads, out.splitlines()))
    assert [line["index"] for line in found] == list(range(200))
    assert {line["unsafe"] for line in found[:100]} == {False}
    assert {line["unsafe"] for line in found[104:]} == {True}
    assert found[0].keys() >= {"source", "ms", "score", "fault"}
    alert = json.loads(
        cli(workspace, "signals", "alerts", "run", tmp_path / "b.csv", "--json").stdout
    )
    assert max(alert["causes"], key=alert["causes"].get) == "column 1"


def test_an_import_is_all_or_nothing_and_adds_nothing_twice(workspace, tmp_path):
    folder = session(tmp_path / "in")
    cellwarden.import_files(workspace, "signals", folder, "band")
    other = folder / "p01_lift_rep1.csv"
    other.write_text(other.read_text().replace(",", ";"))
    again = cellwarden.import_files(workspace, "signals", folder, "band")
    assert (again.added, again.already_there) == (0, 4)
    write(folder / "new.csv", work(100, 7))
    (folder / "spoiled.csv").write_text("grip,wrist,thumb\n1,2,3\n1,x,3\n1,2,3\n1,2,3")
    with pytest.raises(cellwarden.InputError, match=r"spoiled\.csv, line 3, wrist"):
        cellwarden.import_files(workspace, "signals", folder, "band")
    assert len(stretches(workspace)) == 4


def test_one_table_is_cut_by_its_repetitions_or_in_time(workspace, tmp_path):
    rows = np.arange(600)
    table = write(tmp_path / "a.csv", work(600, 1), Subject=["ann"] * 600, Trial=rows // 200)
    cellwarden.import_files(workspace, "signals", table, "grouped")
    found = [(s.about.group, s.rows) for s in stretches(workspace, "grouped")]
    assert found == [(("ann", "a", str(trial)), 200) for trial in range(3)]
    table = write(tmp_path / "b.csv", work(600, 1), label=np.where(rows < 400, "", "Slip"))
    cellwarden.import_files(workspace, "signals", table, "cut")
    assert [(s.item.split, s.rows, s.intervals) for s in stretches(workspace, "cut")] == [
        ("train", 292, ()),
        ("gap", 8, ()),
        ("test", 300, ((100, 300, "slip"),)),
    ]


def test_labels_and_sensors_change_what_is_learned_and_survive_an_export(workspace, tmp_path):
    cellwarden.import_files(workspace, "signals", session(tmp_path / "in"), "band")
    run = cellwarden.train(workspace, "band", "first")
    cellwarden.label_interval(workspace, "band", "p01_lift_rep3.csv", 0, 50, "=Hit")
    assert not is_out_of_date(workspace, run)
    cellwarden.label_interval(workspace, "band", "p01_lift_rep1.csv", 100, 200, "slip")
    assert is_out_of_date(workspace, run)
    cellwarden.choose_sensors(workspace, "band", ["Thumb", "grip"])
    facts = cellwarden.train(workspace, "band", "second").record.facts
    assert (facts["Normal rows"], facts["Sensors"]) == (700, 2)

    export(workspace, "band", "csv", tmp_path / "out")
    cellwarden.import_files(workspace, "signals", tmp_path / "out", "copy")
    before, after = (
        {(s.about.group, s.item.split, s.intervals, s.rows) for s in stretches(workspace, name)}
        for name in ("band", "copy")
    )
    assert before == after


def test_in_tables_given_as_ok_a_label_column_of_gestures_marks_nothing(workspace, tmp_path):
    late = np.arange(200) >= 100
    for gesture in (1, 2):
        write(tmp_path / f"in/ok/{gesture}.csv", work(200, gesture), label=late * gesture)
    cellwarden.import_files(workspace, "signals", tmp_path / "in", "band")
    assert [(s.intervals, s.item.split) for s in stretches(workspace)] == [((), "train")] * 2
    cellwarden.import_files(workspace, "signals", tmp_path / "in/ok/1.csv", "marked")
    assert stretches(workspace, "marked")[0].intervals == ((100, 200, "anomaly"),)


def test_a_chosen_label_column_may_be_absent_from_some_tables_only(workspace, tmp_path):
    write(tmp_path / "in/a.csv", work(200, 1))
    write(tmp_path / "in/b.csv", work(200, 2), state=[0] * 150 + [1] * 50)
    with pytest.raises(cellwarden.InputError, match="No table has a column named 'stat'"):
        cellwarden.import_files(
            workspace, "signals", tmp_path / "in", "a", options={"labels": "stat"}
        )
    cellwarden.import_files(
        workspace, "signals", tmp_path / "in", "band", options={"labels": "state"}
    )
    assert [s.unusual_rows for s in stretches(workspace)] == [0, 50]
    cellwarden.choose_sensors(workspace, "band", ["grip"])
    assert cellwarden.import_files(workspace, "signals", tmp_path / "in", "band").added == 0


def test_events_false_alerts_and_delays_by_hand():
    unsafe = np.zeros(100, bool)
    unsafe[[10, 20, 21, 43, 44, 45, 46]] = True
    labels = ["ok"] * 40 + ["slip"] * 10 + ["ok"] * 40 + ["slip"] * 10
    results = pa.table(
        {
            "item": [1] * 100,
            "time_s": np.arange(100) / 10,
            "label": labels,
            "score": unsafe * 1.0,
            "unsafe": unsafe,
            "fault": [False] * 100,
            "ms": [0.0] * 100,
        }
    )
    found = headline(results, AlarmRule(threshold=0.5, k=2, n=3, fps=10))
    assert found.tally.model_dump() == pytest.approx(
        {"events": 2, "events_caught": 1, "false_stops": 1, "normal_s": 8, "slowest_alarm_s": 0.5}
    )
    figures = {figure.title: figure.value for figure in found.figures}
    assert figures["F1"] == pytest.approx(2 * 4 / (2 * 4 + 3 + 16))
    assert figures["False stops per hour"] == pytest.approx(450)


def test_the_study_of_the_demo_s_band_flags_the_share_asked_for(workspace, tmp_path):
    write_session(tmp_path / "band", seconds=8)
    cellwarden.import_files(workspace, "signals", tmp_path / "band", "band")
    assert signals_dataset(workspace, "band").synthetic
    study = cellwarden.study_sensors(workspace, "band", recording="test/2D-XZ_rep3.csv")
    found = study.contamination
    assert (len(study.ranking), found.normal_rows, found.hidden_rows) == (16, 18 * 96, 72)
    assert [finding.flagged for finding in found.findings] == pytest.approx([0.05] * 3, abs=0.002)
    assert found.flagged_by_all == np.mean(np.array(found.votes) == 3)
    assert study.recordings[-72:] == ["test/2D-XZ_rep3.csv"] * 72
    assert Counter(Counter(study.recordings).values()) == {96: 18, 72: 1}


def test_a_real_pump_s_closed_valve_is_found_with_no_false_fault(workspace, real_data):
    table = real_data / "signals/skab/valve1-12.csv"
    cellwarden.import_files(workspace, "signals", table, "rig", options={"train_rows": 400})
    cellwarden.train(workspace, "rig", "run")
    report = cellwarden.evaluate(workspace, "run")
    assert report.headline.figures[0].value > 0.95
    assert report.repetitions[0].faults == 0
