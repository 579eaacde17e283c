import shutil

import pytest

from cellwarden.media.drafts import new_file, new_folder


def test_a_killed_writer_s_draft_goes_and_a_living_one_s_stays(tmp_path):
    (out := tmp_path / "out").mkdir()
    with new_file(tmp_path / "living.zip") as living:
        living.write_text("whole")
        for folder in (tmp_path, out):
            shutil.copytree(living.parents[1], folder / f"{living.parents[1].name}-killed")
        with new_file(tmp_path / "other.zip") as other, new_folder(out) as draft:
            other.touch()
            (draft / "a.txt").touch()
    found = sorted(path.name for path in tmp_path.rglob("*"))
    assert found == ["a.txt", "living.zip", "other.zip", "out"]


def test_a_failure_names_the_user_s_file_and_leaves_the_old_one(tmp_path):
    (out := tmp_path / "a.csv").write_text("old")
    with pytest.raises(FileNotFoundError) as raised, new_file(out, replace=True) as draft:
        draft.read_text()
    assert (raised.value.filename, out.read_text()) == (str(out), "old")
