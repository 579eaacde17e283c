import os
import shutil
from datetime import date, timedelta
from types import SimpleNamespace

import duckdb
import pytest

from cellwarden import live_record, verify
from cellwarden.monitor import clips
from cellwarden.monitor.journal import Entry, Journal, previous_session, store
from cellwarden.monitor.messages import Finding
from cellwarden.monitor.record import Event, RunInUse, Session, events_of, now, runs_in_use
from cellwarden.monitor.trends import RunTrend
from cellwarden.workspace.audit import latest_entries


def keep(folder, number, days=1.0):
    clip = clips.Clip(
        source=0,
        run="run",
        run_sha256="0" * 64,
        threshold=1,
        rows=False,
        frames=[],
        stop=0,
        expires=now() + timedelta(days),
    )
    event = f"{number:032x}"
    clips.save_clip(folder, event, clip, iter([("0.jpg", bytes(10_000))]))
    os.utime(clips.clip_folder(folder, event, 0), (now().timestamp() + number,) * 2)


def test_pictures_go_when_they_expire_and_the_oldest_go_over_the_cap(tmp_path):
    for number, days in enumerate((1, 1, 1, -1)):
        keep(tmp_path, number, days)
    assert clips.list_clips(tmp_path, f"{3:032x}") == []
    clips.prune(tmp_path, cap_bytes=25_000)
    assert sorted(int(f.name[:32], 16) for f in clips.stops_folder(tmp_path).iterdir()) == [1, 2]


def test_pictures_leave_the_last_of_the_disk_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    with pytest.raises(OSError, match="nearly full"):
        keep(tmp_path, 0)
    assert not clips.stops_folder(tmp_path).exists()


def entry(session, kind, run="one", site="main", by="", **fields):
    used = RunInUse(name=run, site=site, sha256="0" * 64, threshold=1, signed_off=False)
    usual = {"monitor": site, "sources": [], "plc": None, "on_a_line": True}
    return Entry(
        session=Session(id=session, runs=[used], started=now(), seen=now(), **usual | fields),
        event=Event(kind=kind, by=by, runs={run: used.sha256}, session=session),
    )


def test_events_wait_for_a_busy_database_and_outlast_their_writer(workspace):
    first = Journal(workspace.folder, "tester", "a")
    with duckdb.connect(workspace.folder / "cellwarden.duckdb", config={"threads": 1}):
        first.add(entry("a", "stop"))
        first.add(entry("a", "reset", by="Ada", maintenance=True))
        assert "waiting to be recorded" in first.flush()
    first.close()
    assert previous_session(workspace, "main").maintenance
    assert Journal(workspace.folder, "tester", "b").flush() == ""
    assert [event.kind for event in events_of(workspace, date.today())] == ["stop", "reset"]
    assert latest_entries(workspace)[0][2:4] == ("Ada", "reset")
    assert verify(workspace) == []


def test_the_record_is_read_by_run_and_by_site(workspace):
    store(
        workspace,
        [
            entry("a", "stop", watched_s=10, worst_response_s=0.4),
            entry("a", "fault", watched_s=30, worst_response_s=0.5),
            entry("b", "stop", run="two", watched_s=5, worst_response_s=0.2),
            entry("c", "stop", run="three", monitor="film", on_a_line=False),
            entry("d", "reset", run="four", site="dock", watched_s=7),
        ],
    )
    one = live_record(workspace, run="one")
    assert (one.counts, one.watched_s, one.worst_response_s) == ({"stop": 1, "fault": 1}, 30, 0.5)
    assert live_record(workspace, site="main").counts["stop"] == 3
    assert live_record(workspace, site="main", rehearsals=False).counts["stop"] == 2
    assert live_record(workspace, site="dock").worst_response_s is None
    in_use = {site: [run.name for run in runs] for site, runs in runs_in_use(workspace).items()}
    assert in_use == {"main": ["two"], "dock": ["four"]}


def test_ok_scores_that_creep_up_are_warned_of_once_and_intrusions_are_not():
    record = SimpleNamespace(typical_score=1.0, rule=SimpleNamespace(threshold=2.0))
    trend = RunTrend(SimpleNamespace(record=record), 0)
    calm = [Finding("run", 1.1), Finding("run", 9.0, unsafe=True), Finding("run", 8.0, unsafe=True)]
    findings = calm * 100 + [Finding("run", 1.7)] * 300
    warned = [at for at, found in enumerate(findings) if trend.add(found, at, sound=True)]
    assert warned == [400]
    assert trend.drift == pytest.approx(0.7)
