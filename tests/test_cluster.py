import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import pytest

import cellwarden
import scenes
from cellwarden.cluster.spreading import spread
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import CHANNELS, get_model

ray = pytest.importorskip("ray")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # Without this file a head node asks cloud providers where it runs, usage statistics or not.
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 0")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # loopback alone
        patch.setattr(ray._private.ray_constants, "ENABLE_RAY_CLUSTER", False)
        weights = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        with subprocess.Popen(
            [sys.executable, Path(__file__).with_name("ray_cluster.py")],
            env=os.environ | {"HOME": str(home), "HF_HOME": weights},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as nodes:
            yield nodes.stdout.readline().strip()
            ray.shutdown()


class Stages(Progress):
    def __init__(self):
        self.seen = []

    def step(self, stage, done=0, total=0):
        self.seen.append(stage)


def test_a_training_gives_the_same_run_and_the_same_progress(address, trained):
    stages = Stages()
    with cellwarden.on_cluster(address):
        cellwarden.train(trained, "bench", "there", progress=stages)
    here, there = (cellwarden.Monitor(trained, name) for name in ("first", "there"))
    assert {"Waiting for a worker", "Choosing the memory"} <= set(stages.seen)
    assert there.rule.threshold == pytest.approx(here.rule.threshold, 1e-4)
    assert there.run.record.curves.keys() == here.run.record.curves.keys()
    person = scenes.frame(901, "ko")
    assert there.judge(person).score == pytest.approx(here.judge(person).score, 1e-4)


def test_every_default_model_survives_the_journey(tmp_path):
    from cellwarden.cluster.parcels import pack, unpack

    for name, channel in CHANNELS.items():
        if name != "cell":
            case, model = (
                import_module(f"contract_cases.{name}"),
                get_model(name, channel.default_model),
            )
            (folder := tmp_path / name).mkdir()
            lessons = case.lessons(folder)
            media = cellwarden.Workspace(folder / "workspace").media
            quick = {
                key: value
                for key, value in case.QUICK.items()
                if key in model.Settings.model_fields
            }
            fitted = model.fit(
                unpack(pack(lessons, media), media, folder), model.Settings(**quick), SILENT
            )
            arrived = case.model_of(unpack(pack(fitted, media), media, folder))
            (folder / "saved").mkdir()
            arrived.save(folder / "saved")
            expected = pytest.approx(case.outputs(case.model_of(fitted)), 1e-5, 1e-6)
            assert case.outputs(model.load(folder / "saved")) == expected, name


def test_work_spreads_over_both_nodes_and_outlives_a_killed_worker(address, workspace, tmp_path):
    meeting = str(tmp_path)

    def work(unit, progress):
        if unit == 0 and not Path(meeting, "killed").exists():
            Path(meeting, "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        # Each waits for the other, so they must run side by side.
        Path(meeting, f"unit {unit}").touch()
        while len(list(Path(meeting).glob("unit *"))) < 2:
            time.sleep(0.05)
        return unit, ray.get_runtime_context().get_node_id()

    with cellwarden.on_cluster(address):
        units, nodes = zip(*spread(work, [0, 1], "", SILENT, workspace.media), strict=True)
    assert (units, len(set(nodes))) == ((0, 1), 2)
    assert (tmp_path / "killed").exists()


def test_cancelling_ends_the_worker_and_bad_input_stays_bad_input(address, workspace):
    def forever(unit, progress):
        progress.step(str(os.getpid()))
        time.sleep(600)

    def refuse(unit, progress):
        raise cellwarden.InputError("Too few.")

    class Cancel(Stages):
        def step(self, stage, done=0, total=0):
            super().step(stage)
            if stage.isdecimal():
                raise KeyboardInterrupt

    with cellwarden.on_cluster(address):
        with pytest.raises(KeyboardInterrupt):
            spread(forever, [0], "", cancel := Cancel(), workspace.media)
        with pytest.raises(cellwarden.InputError, match=r"^Too few\.$"):
            spread(refuse, [0], "", SILENT, workspace.media)
        with pytest.raises(TypeError, match="must not be given the workspace"):
            spread(refuse, [workspace], "", SILENT, workspace.media)
    for _ in range(300):
        if not Path("/proc", cancel.seen[-1], "exe").exists():
            return
        time.sleep(0.1)
    pytest.fail("the worker still runs")


def test_a_cluster_that_does_not_answer_is_named(trained, cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        where = f"127.0.0.1:{closed.getsockname()[1]}"
        said = cli(trained, "--cluster", where, "train", "bench", "--name", "there", code=2).stderr
    assert f"{where}: no Ray cluster answers" in said
