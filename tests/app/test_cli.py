import json
import subprocess
import sys

import pytest

import scenes
from cellwarden_app.cli import main


@pytest.fixture
def here(monkeypatch, capsys):
    """As `cli`, without a new process."""

    def run(workspace, *arguments, code=0):
        words = ["cellwarden", "-w", workspace.folder, *arguments]
        monkeypatch.setattr(sys, "argv", list(map(str, words)))
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert ended.value.code == code, printed.err
        return subprocess.CompletedProcess(words, code, *printed)

    return run


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_import_train_evaluate_and_score(workspace, scene, cli, here, tmp_path):
    [imported] = lines(here(workspace, "import", "cell", scene, "--name", "cell", "--json"))
    assert imported["added"] == 144
    [run] = lines(here(workspace, "train", "cell", "--name", "run", "--set", "fps=10", "--json"))
    assert (run["model"], run["rule"]["fps"]) == ("patch-memory", 10)
    [report] = lines(here(workspace, "evaluate", "run", "--json"))
    assert report["categories"]["box"]["recall"] == 1
    assert report["normal"]["false_stops"] == 0

    labels = ["ok", "ok", "ko", "ok"]
    video = scenes.write_video(
        tmp_path / "new.mp4", [scenes.frame(700 + n, k) for n, k in enumerate(labels)]
    )
    still = scene / "test" / "box" / "friday_0542.jpg"
    scored = lines(cli(workspace, "score", "run", video, still, "--json"))
    assert [(line["source"], line["index"], line["unsafe"]) for line in scored] == [
        *((str(video), index, label == "ko") for index, label in enumerate(labels)),
        (str(still), 0, True),
    ]
    assert all(line["ms"] > 0 for line in scored)
    assert here(workspace, "verify").stdout.startswith("The workspace matches its record")


def test_lists_and_reports_read_as_text(trained, here):
    assert "60 ok" in here(trained, "datasets").stdout
    assert "patch-memory" in here(trained, "runs").stdout
    assert "smallest_object" in here(trained, "models").stdout
    assert "wednesday" in here(trained, "split", "bench").stdout
    assert "297 more independent intrusions" in here(trained, "evaluate", "first").stdout
    assert "Evaluate first" in here(trained, "jobs").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "cell", "nowhere", "--name", "a"], "nowhere: No such file"),
        (["import", "sound", ".", "--name", "a"], "No channel is named 'sound'"),
        (["import", "cell", ".", "--name", "a", "--fps", "nan"], "must be above 0"),
        (["train", "a", "--name", "b", "--set", "seed"], "expected NAME=VALUE"),
        (["score", "a", ".", "--json"], "no run is named 'a'"),
    ],
)
def test_bad_input_exits_2_with_one_message(workspace, here, arguments, cause):
    done = here(workspace, *arguments, code=2)
    assert done.stdout == ""
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, cellwarden_app.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "duckdb", "pydantic", "streamlit", "torch"} & set(loaded)
