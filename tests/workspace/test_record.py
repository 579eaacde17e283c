import shutil
import subprocess
import sys
import time

import duckdb
import pytest

import cellwarden
import scenes
from cellwarden.workspace import datasets, labels
from cellwarden.workspace.audit import latest_entries


@pytest.fixture
def filled(workspace, tmp_path):
    footage = scenes.write_stills(tmp_path / "footage", "a", range(4))
    cellwarden.import_files(workspace, "cell", footage, "cell", label="ok")
    relabel(workspace, 2, "ko")
    return workspace


def relabel(workspace, item, label):
    with workspace.write("label") as write:
        dataset = datasets.get_dataset(workspace, "cell")
        labels.add_labels(write, dataset, [labels.NewLabel(item, label)], labels.PERSON)


def tamper(workspace, sql):
    with duckdb.connect(workspace.folder / "cellwarden.duckdb") as db:
        db.execute(sql)


def test_each_write_has_a_named_entry(filled):
    entries = [(entry.author, entry.action) for entry in latest_entries(filled)]
    assert entries == [("tester", "label"), ("tester", "import"), ("tester", "create workspace")]
    assert cellwarden.verify(filled) == []


def test_an_earlier_version_reads_as_it_was(filled):
    before = datasets.get_dataset(filled, "cell")
    relabel(filled, 2, "box")
    now = datasets.get_dataset(filled, "cell")
    assert [item.label for item in datasets.list_items(filled, before)] == ["ok", "ko", "ok", "ok"]
    assert [item.label for item in datasets.list_items(filled, now)] == ["ok", "box", "ok", "ok"]


def test_a_write_that_fails_leaves_no_row_and_no_entry(filled):
    def fail():
        with filled.write("label") as write:
            datasets.create_dataset(write, "half", "cell")
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail()
    assert [dataset.name for dataset in datasets.list_datasets(filled)] == ["cell"]
    assert len(latest_entries(filled)) == 3


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("UPDATE labels SET label = 'ok'", "entry 3 wrote to 'labels' are changed"),
        ("DELETE FROM items WHERE id = 1", "entry 2 wrote to 'items' are changed"),
        ("INSERT INTO masks VALUES (1, 1, NULL, 2)", "'masks' has rows that no audit entry wrote"),
        ("UPDATE audit SET author = 'other' WHERE seq = 2", "Audit entry 2 is changed"),
        ("DELETE FROM audit WHERE seq = 2", "the one before it is missing"),
        ("DELETE FROM audit WHERE seq = 3", "'labels' has rows that no audit entry wrote"),
    ],
)
def test_verify_names_a_changed_record(filled, sql, said):
    tamper(filled, sql)
    assert said in " ".join(cellwarden.verify(filled))


def test_verify_names_a_changed_picture_and_exits_1(filled, cli):
    [item] = datasets.list_items(filled, datasets.get_dataset(filled, "cell"), limit=1)
    filled.media.path(item.sha256).write_bytes(b"other")
    assert "a_0000.jpg" in cli(filled, "verify", code=1).stdout


def test_a_copied_folder_is_the_whole_workspace(filled, tmp_path):
    moved = shutil.move(filled.folder, tmp_path / "elsewhere")
    shutil.rmtree(tmp_path / "footage")
    assert cellwarden.verify(cellwarden.Workspace(moved)) == []


def test_a_newer_format_is_refused_untouched(filled):
    tamper(filled, "UPDATE format SET version = 99")
    before = (filled.folder / "cellwarden.duckdb").read_bytes()
    with pytest.raises(cellwarden.InputError, match="format 99, from a newer Cellwarden"):
        cellwarden.Workspace(filled.folder)
    assert (filled.folder / "cellwarden.duckdb").read_bytes() == before


WRITER = """
import sys, cellwarden
from cellwarden.workspace.datasets import create_dataset
workspace = cellwarden.Workspace(sys.argv[1])
for number in range(int(sys.argv[3])):
    with workspace.write("test") as write:
        create_dataset(write, f"{sys.argv[2]} {number}", "cell")
    print(f"{sys.argv[2]} {number}", flush=True)
"""


def writer(folder, name, writes):
    command = [sys.executable, "-c", WRITER, str(folder), name, str(writes)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_processes_that_make_and_write_one_workspace_together_lose_nothing(tmp_path):
    writers = [writer(tmp_path, name, 8) for name in "abc"]
    written = [line for process in writers for line in process.communicate()[0].splitlines()]
    workspace = cellwarden.Workspace(tmp_path)
    assert len(written) == 24
    assert sorted(d.name for d in datasets.list_datasets(workspace)) == sorted(written)
    assert cellwarden.verify(workspace) == []


def test_a_killed_writer_loses_nothing_that_it_had_finished(workspace):
    finished = set()
    for attempt in range(4):
        process = writer(workspace.folder, str(attempt), 1000)
        finished.add(process.stdout.readline().strip())
        time.sleep(0.023 * attempt)
        process.kill()
        finished.update(process.communicate()[0].splitlines())
    assert finished <= {dataset.name for dataset in datasets.list_datasets(workspace)}
    assert cellwarden.verify(workspace) == []


def test_a_lost_database_is_not_replaced_by_an_empty_one(filled, cli):
    (filled.folder / "cellwarden.duckdb").unlink()
    assert "is missing, though its media" in cli(filled, "verify", code=1).stdout
    assert not (filled.folder / "cellwarden.duckdb").exists()
