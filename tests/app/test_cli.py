import json
import subprocess
import sys

import pytest

import scenes


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_import_train_evaluate_and_score(workspace, scene, cli, tmp_path):
    [imported] = lines(cli(workspace, "import", "cell", scene, "--name", "cell", "--json"))
    assert imported["added"] == 144
    [run] = lines(cli(workspace, "train", "cell", "--name", "run", "--set", "fps=10", "--json"))
    assert (run["model"], run["rule"]["fps"]) == ("patch-memory", 10)
    [report] = lines(cli(workspace, "evaluate", "run", "--json"))
    assert report["categories"]["box"]["recall"] == 1
    assert report["normal"]["false_stops"] == 0

    labels = ["ok", "ok", "ko", "ok"]
    video = scenes.write_video(
        tmp_path / "new.mp4", [scenes.frame(700 + n, k) for n, k in enumerate(labels)]
    )
    still = scene / "test" / "box" / "friday_0542.jpg"
    scored = lines(cli(workspace, "score", "run", video, still, "--json", apart=True))
    assert [(line["source"], line["index"], line["unsafe"]) for line in scored] == [
        *((str(video), index, label == "ko") for index, label in enumerate(labels)),
        (str(still), 0, True),
    ]
    assert all(line["ms"] > 0 for line in scored)
    assert cli(workspace, "verify").stdout.startswith("The workspace matches its record")


def test_lists_and_reports_read_as_text(trained, cli):
    assert "60 ok" in cli(trained, "datasets").stdout
    assert "patch-memory" in cli(trained, "runs").stdout
    assert "smallest_object" in cli(trained, "models").stdout
    assert "wednesday" in cli(trained, "split", "bench").stdout
    assert "297 more independent intrusions" in cli(trained, "evaluate", "first").stdout
    assert "Evaluate first" in cli(trained, "jobs").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "cell", "nowhere", "--name", "a"], "nowhere: No such file"),
        (["import", "sound", ".", "--name", "a"], "No channel is named 'sound'"),
        (["import", "cell", ".", "--name", "a", "--fps", "nan"], "must be above 0"),
        (["train", "a", "--name", "b", "--set", "seed"], "expected NAME=VALUE"),
        (["hazards", "add", "a", "K\udce4se"], "is not UTF-8 text"),
        (["score", "a", ".", "--json"], "no run is named 'a'"),
    ],
)
def test_bad_input_exits_2_with_one_message(workspace, cli, arguments, cause):
    done = cli(workspace, *arguments, code=2)
    assert done.stdout == ""
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1


def test_a_file_whose_name_is_not_utf_8_imports(workspace, cli, tmp_path):
    picture = scenes.save(tmp_path / "K\udce4se.png", scenes.frame(1))
    assert "Added 1 frame" in cli(workspace, "import", "cell", picture, "--name", "a").stdout


def test_a_damaged_database_fails_verify_and_is_named_by_other_commands(workspace, cli):
    with (workspace.folder / "cellwarden.duckdb").open("r+b") as file:
        file.seek(12_388)  # in its first block
        file.write(b"damage")
    assert "cellwarden.duckdb is damaged" in cli(workspace, "verify", code=1).stdout
    assert "cellwarden.duckdb is damaged" in cli(workspace, "datasets", code=2).stderr


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, cellwarden_app.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "duckdb", "pydantic", "streamlit", "torch"} & set(loaded)
