import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

import av
import pytest

import scenes
from cellwarden import InputError, Setup, guard, live_record, verify
from cellwarden.monitor import door
from cellwarden.monitor.clips import HEAT, clip_folder, list_clips
from cellwarden.monitor.planning import Plan
from cellwarden.monitor.plc.simulator import SimulatedPlc, free_address
from cellwarden.monitor.reviewing import mark_stop, replay
from cellwarden.monitor.setups import save_setup, take_over
from cellwarden.roles import NotAllowed, Role
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.runs import add_run, get_run, run_folder
from guarded import LOST_S, PATIENT, Running, film, until


def free_port():
    return int(free_address().rpartition(":")[2])


def twin(workspace, name, threshold):
    """The run 'first' with another threshold."""
    first = get_run(workspace, "first")
    files = shutil.copytree(run_folder(workspace, first), workspace.folder / name)
    rule = first.record.rule.model_copy(update={"threshold": threshold})
    return add_run(
        workspace, name, first.dataset, first.record.model_copy(update={"rule": rule}), files
    )


def test_a_file_is_guarded_recorded_reviewed_and_replayed(trained, cli, tmp_path):
    video = film(tmp_path / "shift.mp4", ("ok", 6), ("ko", 6), ("ok", 6), ("covered", 6))
    twin(trained, "blind", 1e9)
    done = cli(
        trained, "monitor", "first", "--source", video, "--shadow", "blind", "--json", *PATIENT
    )
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert all({"time", "index", "state", "stop", "reason", "score", "ms"} <= set(x) for x in lines)
    assert [outcome for outcome, _ in groupby((x["state"], x["stop"]) for x in lines)] == [
        ("fault", True),
        ("safe", False),
        ("unsafe", True),
        ("safe", True),
        ("fault", True),
    ]
    assert (lines[-1]["index"], "covered" in lines[-1]["reason"]) == (23, True)
    scored = cli(trained, "score", "first", video, "--json").stdout.splitlines()
    scores = [json.loads(line)["score"] for line in scored]
    assert all(x["score"] == scores[x["index"]] for x in lines if x["ms"])

    record = until(lambda: (found := live_record(trained)).counts["end"] and found)
    [stop] = [event for event in record.events if event.stopped]
    assert stop.runs == {"first": get_run(trained, "first").sha256}
    assert record.watched_s > 0
    assert record.worst_response_s > 0
    [clip] = list_clips(trained.folder, stop.id)
    assert clip.frames[0].index < clip.frames[clip.stop].index == stop.index < clip.frames[-1].index
    assert (clip_folder(trained.folder, stop.id, 0) / HEAT).exists()

    with pytest.raises(NotAllowed):
        mark_stop(trained.acting_as("Cy", [Role.MANAGER]), stop.id, true=True)
    operator = trained.acting_as("Bo", [Role.OPERATOR])
    mark_stop(operator, stop.id, true=False)
    mark = mark_stop(operator, stop.id[:8], true=True)
    waiting = list_items(trained, get_dataset(trained, "bench"), labels=[None])
    assert [(f.position, f.split) for f in waiting] == [(f.index, "train") for f in clip.frames]
    assert mark.item == waiting[clip.stop].id
    assert (live_record(trained).true_stops, live_record(trained).false_stops) == (1, 0)
    assert replay(trained, "first").summary == "'first' would have stopped for 1 of 1 true stop."
    assert replay(trained, "blind").summary == "'blind' would have stopped for 0 of 1 true stop."
    assert verify(trained) == []


def test_a_shadow_stops_nothing_until_it_takes_over(trained, tmp_path):
    twin(trained, "jumpy", 1e-9)
    sources = [str(film(tmp_path / "calm.mp4", ("ok", 8)))]
    patient = {"late_s": 30, "lost_s": LOST_S}
    save_setup(
        trained, "press", Setup(runs=["first"], sources=sources, shadows=["jumpy"], **patient)
    )
    lines = []
    guard(trained, "press", lines.append)
    assert {line.stop for line in lines[1:]} == {False}
    assert (
        until(lambda: (counts := live_record(trained).counts)["end"] and counts)["shadow stop"] == 1
    )
    assert take_over(trained, "press", "jumpy").runs == ("jumpy",)
    [change] = Plan.of(trained, "press").changes()
    assert change.endswith("to 'jumpy' (threshold 1e-09)")


def test_a_file_that_is_no_video_is_refused(trained, tmp_path):
    (tmp_path / "torn.mp4").write_bytes(b"no video")
    with pytest.raises(InputError, match=r"torn\.mp4: the video cannot be read"):
        guard(trained, Setup(runs=["first"], sources=[str(tmp_path / "torn.mp4")]))


def worker_of(process):
    children = [
        pid
        for task in Path(f"/proc/{process.pid}/task").iterdir()
        for pid in (task / "children").read_text().split()
    ]
    return next(int(p) for p in children if b"worker" in Path(f"/proc/{p}/cmdline").read_bytes())


def test_the_plc_stops_the_line_whatever_befalls_the_monitor(trained, tmp_path):
    video, address, port = film(tmp_path / "calm.mp4", ("ok", 20)), free_address(), free_port()
    options = "--source", video, "--loop", "--plc", address, "--metrics", port, *PATIENT

    def simulated():
        return SimulatedPlc(address, watchdog_s=LOST_S + 0.5, scan_s=0.02)

    def recovers():
        until(lambda: door.get_status(trained, session).state == "safe")
        assert (door.get_status(trained, session).stop, plc.line.running) == (True, False)
        assert door.command(trained, session, "reset") == ""
        until(lambda: plc.line.running)

    with Running(trained, "first", *options) as monitor:
        monitor.shows("fault", True, "The PLC link is lost")
        with simulated() as plc:
            until(lambda: plc.line.running)
            session = door.find_running(trained)

            with trained.read():  # the database is busy, and the monitor does not care
                plc.set(trigger=True)
                until(lambda: plc.outputs.answered and plc.outputs.cycle_ok)
                plc.set(trigger=False)
                until(lambda: not plc.outputs.answered)

                door.command(trained.acting_as("Ada"), session, "maintenance on", "new gripper")
                until(lambda: not plc.line.running)
                assert door.command(trained, session, "reset") == "Maintenance is on"
                door.command(trained, session, "maintenance off")
                plc.set(reset=True)
                until(lambda: plc.line.running)

            os.kill(worker_of(monitor.process), signal.SIGKILL)
            monitor.shows("fault", True, "The worker process died")
            until(lambda: plc.line.reason == "The monitor has a fault")
            recovers()  # the PLC's reset is still pressed, and did nothing

            monitor.process.send_signal(signal.SIGSTOP)
            until(lambda: plc.line.reason == "The heartbeat has stopped")
            monitor.process.send_signal(signal.SIGCONT)
            until(lambda: not plc.outputs.permit)
            until(lambda: door.command(trained, session, "reset") == "" and plc.line.running)
        until(lambda: door.get_status(trained, session).reason.startswith("The PLC link is lost"))
        with simulated() as plc:
            recovers()
            with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as response:
                assert b'cellwarden_state{monitor="calm.mp4",state="safe"} 1.0' in response.read()
            with pytest.raises(NotAllowed):
                door.command(trained.acting_as("Cy", [Role.AUDITOR]), session, "maintenance on")
            monitor.process.kill()
            until(lambda: plc.line.reason == "The heartbeat has stopped")
    until(lambda: live_record(trained).events[-1].reason == "The monitor's process died")
    by_people = [(e.kind, e.by) for e in live_record(trained).events if e.by]
    assert by_people[1:5] == [
        ("maintenance", "Ada"),
        ("reset refused", "tester"),
        ("maintenance", "tester"),
        ("reset", "PLC"),
    ]
    assert door.running(trained) == {}


@pytest.fixture
def rtsp_port(tmp_path):
    beside = Path(__file__).parents[2] / ".mediamtx" / "bin" / "mediamtx"
    if not (program := shutil.which("mediamtx") or shutil.which(beside)):
        pytest.skip("mediamtx is not installed")
    port = free_port()
    users = [
        {
            "user": "admin",
            "pass": "hunter2",
            "permissions": [{"action": "publish"}, {"action": "read"}],
        }
    ]
    settings = {"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"], "logLevel": "error"}
    settings |= dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)
    settings |= {"authInternalUsers": users, "paths": {"cell": {}}}
    (tmp_path / "mediamtx.yml").write_text(json.dumps(settings))
    server = subprocess.Popen([program, tmp_path / "mediamtx.yml"], cwd=tmp_path)

    def listens():
        assert server.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        until(listens)
        yield port
    finally:
        server.kill()
        server.wait()


@contextmanager
def camera(url, label="ok"):
    done = threading.Event()

    def send():
        with av.open(url, "w", "rtsp", {"rtsp_transport": "tcp"}) as container:
            options = {"tune": "zerolatency", "crf": "14", "g": "5", "threads": "1"}
            stream = container.add_stream("libx264", rate=5, options=options)
            stream.cctx.width, stream.cctx.height = scenes.WIDTH, scenes.HEIGHT
            start, number = time.monotonic(), 0
            while not done.wait(start + number / 5 - time.monotonic()):
                frame = av.VideoFrame.from_ndarray(scenes.frame(600 + number % 20, label))
                frame.pts, number = number, number + 1
                container.mux(stream.encode(frame))

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()


def test_an_rtsp_camera_is_lost_and_found_and_its_password_appears_nowhere(trained, rtsp_port):
    url = f"rtsp://admin:hunter2@127.0.0.1:{rtsp_port}/cell"
    with Running(trained, "first", "--source", url, *PATIENT) as monitor:
        monitor.shows("fault", True, "The camera is lost")
        with camera(url):
            monitor.shows("safe", False)
            session = door.find_running(trained)
            until(lambda: door.get_picture(trained, session, 0, heat=True).startswith(b"\xff\xd8"))
        monitor.shows("fault", True, "The camera is lost")
        with camera(url, "ko"):
            monitor.shows("unsafe", True)
            said = door.get_status(trained, session).model_dump_json()
            for pid in (monitor.process.pid, worker_of(monitor.process)):
                said += Path(f"/proc/{pid}/cmdline").read_text()
            monitor.process.terminate()
            assert monitor.process.wait() == 0
    until(lambda: live_record(trained).counts["end"])
    assert "hunter2" not in said + "".join(monitor.printed) + repr(live_record(trained))
    files = (file for file in trained.folder.rglob("*") if file.is_file())
    assert not [file for file in files if b"hunter2" in file.read_bytes()]
    assert Plan.of(trained, Setup(runs=["first"], sources=[url])).held
