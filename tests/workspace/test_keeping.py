import threading
import zipfile

import duckdb
import pytest

import cellwarden
import scenes
from cellwarden.evidence.criteria import Criteria, set_criteria
from cellwarden.evidence.signing import fingerprint
from cellwarden.monitor.clips import clip_folder
from cellwarden.viewing import Viewer
from cellwarden.workspace.audit import Search, count_entries, latest_entries, sealed_row
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.runs import get_run, is_out_of_date


def test_a_backup_made_among_writes_restores_whole(evaluated, tmp_path):
    key, stop = fingerprint(evaluated), threading.Event()

    def write():
        while not stop.wait(0.02):
            set_criteria(evaluated, "bench", Criteria())

    (writer := threading.Thread(target=write)).start()
    try:
        made = cellwarden.backup(evaluated, tmp_path / "backup.zip")
    finally:
        stop.set()
        writer.join()
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0
    assert cellwarden.restore(made.path, tmp_path / "again").entry == made.entry
    again = cellwarden.Workspace(tmp_path / "again")
    assert (fingerprint(again), get_run(again, "first")) == (key, get_run(evaluated, "first"))
    assert (again.folder / "secrets/signing-key").stat().st_mode & 0o077 == 0
    with pytest.raises(cellwarden.InputError, match="there already"):
        cellwarden.restore(made.path, again.folder)


def test_a_damaged_backup_leaves_nothing_and_writes_nowhere_else(trained, tmp_path):
    made = cellwarden.backup(trained, tmp_path / "backup.zip")
    with zipfile.ZipFile(made.path) as whole, zipfile.ZipFile(tmp_path / "cut.zip", "w") as cut:
        for name in whole.namelist()[:-1]:
            cut.writestr(name, whole.read(name))
        cut.writestr("../../outside", "")
    with pytest.raises(cellwarden.InputError, match="does not match its record"):
        cellwarden.restore(tmp_path / "cut.zip", tmp_path / "into" / "again")
    assert list((tmp_path / "into").iterdir()) == []


def test_an_erased_recording_is_gone_from_every_dataset_and_the_chain_holds(trained, scene):
    cellwarden.import_files(trained, "cell", scene / "train", "copy")
    before = get_dataset(trained, "bench")
    monday = list_items(trained, before, recording="monday")
    picture = trained.media.picture(monday[0].sha256)
    erased = cellwarden.erase_recording(trained, "bench", "monday", "Asked for")

    assert (erased.files, erased.datasets, erased.runs) == (30, ["bench", "copy"], ["first"])
    assert not any(trained.media.path(item.sha256).exists() for item in monday)
    for dataset in (before, get_dataset(trained, "copy")):
        assert "monday" not in {item.recording for item in list_items(trained, dataset)}
    assert cellwarden.verify(trained) == []
    assert is_out_of_date(trained, get_run(trained, "first"))
    assert Viewer(trained, "first").nearest_ok(picture).recording != "monday"


def test_erasing_a_stop_s_frames_takes_the_monitor_s_own_copy_too(workspace, tmp_path):
    name = "stop-2027-01-02-aaaaaaaa"
    cellwarden.import_files(workspace, "cell", scenes.write_stills(tmp_path / "in", name, [1]), "c")
    clips = [clip_folder(workspace.folder, letter * 32, 0) for letter in "ab"]
    for clip in clips:
        scenes.write_stills(clip, "", [1])
    cellwarden.erase_recording(workspace, "c", name, "Asked for")
    assert [clip.exists() for clip in clips] == [False, True]


def test_a_column_that_a_later_format_adds_changes_no_earlier_row(workspace):
    before = sealed_row(workspace, "sites", 1)
    with duckdb.connect(workspace.folder / "cellwarden.duckdb") as db:
        db.execute("ALTER TABLE sites ADD COLUMN town VARCHAR")
    assert (cellwarden.verify(workspace), sealed_row(workspace, "sites", 1)) == ([], before)


def test_a_library_s_own_error_for_a_full_disk_is_told_as_one(workspace):
    with pytest.raises(OSError, match="No space left"), workspace.scratch():
        raise RuntimeError("Error while serializing: No space left on device (os error 28)")


def test_the_log_is_searched_newest_first(evaluated):
    assert [e.action for e in latest_entries(evaluated, 2, offset=1)] == ["train", "import"]
    search = Search(("tester",), ("train", "import"), "first")
    assert [entry.action for entry in latest_entries(evaluated, 9, search)] == ["train"]
    assert count_entries(evaluated, Search(text="'%")) == 0
