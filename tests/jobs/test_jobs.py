import os
import signal
import subprocess
import time

import pytest

import scenes
from cellwarden.jobs.records import Step, cancel_job, get_job, new_job
from cellwarden.jobs.running import keep_upload, start_job
from cellwarden.workspace.runs import latest_evaluations, list_runs

TRAIN = Step(kind="train", arguments={"dataset": "bench", "name": "second"})


def wait(workspace, job, until=lambda job: job.state != "running"):
    for _ in range(3000):
        if until(found := get_job(workspace, job.id)):
            return found
        time.sleep(0.05)
    pytest.fail(f"still waiting: {found}")


def start(workspace, *steps):
    return start_job(workspace, new_job(workspace, "a job", list(steps)))


def test_a_job_runs_its_steps_in_its_own_process_under_the_user_s_name(trained):
    job = start(trained, TRAIN, Step(kind="evaluate", arguments={"run": "second"}))
    assert job.state == "running"
    ended = wait(trained, job)
    assert ended.state == "done"
    assert ended.messages[1].startswith("Caught 2 of 2")
    assert ended.curves
    [run] = list_runs(trained, "second")
    assert run.author == "tester"
    assert run.id in latest_evaluations(trained)


def test_a_cancelled_job_keeps_no_run(trained):
    job = start(trained, TRAIN)
    cancel_job(trained, job)
    assert wait(trained, job).state == "cancelled"
    assert not list_runs(trained, "second")


def test_a_killed_job_does_not_stay_running(trained, monkeypatch):
    processes, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: processes.append(popen(*a, **k)) or processes[0]
    )
    job = start(trained, TRAIN)
    os.kill(processes[0].pid, signal.SIGKILL)
    ended = wait(trained, job)
    assert ended.state == "failed"
    assert "killed" in ended.messages[-1]


def test_a_failure_names_the_upload_and_the_upload_goes(workspace):
    job = new_job(workspace, "import", [])
    path = keep_upload(workspace, job, "../../broken.jpg", scenes.frame(0).tobytes())
    job.steps.append(
        Step(kind="import", arguments={"channel": "cell", "paths": [path], "name": "a"})
    )
    ended = wait(workspace, start_job(workspace, job))
    assert ended.state == "failed"
    assert ended.messages[0].startswith("broken.jpg: not a picture")
    assert not list(workspace.folder.parent.rglob("broken.jpg"))
