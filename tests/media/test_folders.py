import os
import zipfile

import pytest

from cellwarden.errors import InputError
from cellwarden.media import zips
from cellwarden.media.folders import place
from cellwarden.media.sources import find_sources


def placed(tmp_path, files, given, label=None):
    root = tmp_path / "data"
    for name in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    found = find_sources([root / given], tmp_path).sources
    return [(p.split, p.label, p.recording, p.number) for p in place(found, label)]


@pytest.mark.parametrize(
    ("file", "given", "label", "expected"),
    [
        ("train/ok/day_007.jpg", "", None, ("train", "ok", "day", 7)),
        ("Validation/Good/day-7.PNG", "", None, ("val", "ok", "day", 7)),
        ("test/Drill/day (12).jpg", "", None, ("test", "drill", "day", 12)),
        ("normal/cam 1/3.jpg", "", None, (None, "ok", "cam 1", 3)),
        ("ok/train/0001.jpg", "", None, ("train", "ok", "frames", 1)),
        ("box/a1.jpg", "", None, (None, "box", "a", 1)),
        ("cell/test/box/a1.jpg", "", None, ("test", "box", "a", 1)),
        ("train/ok/a1.jpg", "train", None, ("train", "ok", "a", 1)),
        ("train/ok/a1.jpg", "train/ok", None, ("train", "ok", "a", 1)),
        ("test/box/a1.jpg", "test/box", None, ("test", "box", "a", 1)),
        ("test/ko/a1.jpg", "test/ko/a1.jpg", None, ("test", "ko", "a", 1)),
        ("ok/monday/a1.jpg", "ok", None, (None, "ok", "monday", 1)),
        ("ok/shift_2.mp4", "", None, (None, "ok", "shift_2", 0)),
        ("a1.jpg", "", None, (None, None, "a", 1)),
        ("test/a1.jpg", "", None, ("test", None, "a", 1)),
        ("train/unlabelled/a1.jpg", "", None, ("train", None, "a", 1)),
        ("monday/a1.jpg", "", "ok", (None, "ok", "monday", 1)),
        ("test/footage/a1.jpg", "test/footage", "ok", (None, "ok", "a", 1)),
    ],
)
def test_folders_as_people_keep_them(tmp_path, file, given, label, expected):
    assert placed(tmp_path, [file], given, label) == [expected]


def test_a_folder_beside_ok_is_an_object_type(tmp_path):
    found = placed(tmp_path, ["cell/box/a1.jpg", "cell/ok/a2.jpg"], "")
    assert found == [(None, "box", "a", 1), (None, "ok", "a", 2)]


@pytest.mark.parametrize("files", [["ko/a.jpg"], ["ok/a.jpg", "box/b.jpg"], ["test/box/b.jpg"]])
def test_a_given_label_never_turns_an_unsafe_folder_into_ok(tmp_path, files):
    with pytest.raises(InputError, match="its folder says"):
        placed(tmp_path, files, "", "ok")


def test_stray_files_are_ignored_and_odd_names_are_kept(tmp_path):
    stray = [".DS_Store", "._a1.jpg", "Thumbs.db", "__MACOSX/ok/a1.jpg", "@eaDir/a.jpg"]
    latin = os.fsdecode(b"caf\xe9_1.jpg")
    found = placed(tmp_path, [*stray, "notes.txt", "Zelle ü #2_10.JPG", latin], "", "ok")
    assert [recording for _, _, recording, _ in found] == ["caf\\xe9", "Zelle ü #2"]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("name", ["cell/ko/a1.jpg", "cell\\ko\\a1.jpg", "ko/a1.jpg", "x/ko/a1.jpg"])
def test_a_zip_reads_like_its_folder(tmp_path, name):
    found = find_sources([zipped(tmp_path / "cell.zip", {name: b"bytes"})], tmp_path).sources
    assert [(p.label, p.recording) for p in place(found)] == [("ko", "a")]
    assert found[0].path.read_bytes() == b"bytes"


def test_a_zip_writes_nothing_outside_its_folder(tmp_path):
    scratch = tmp_path / "deep" / "scratch"
    scratch.mkdir(parents=True)
    archive = zipped(tmp_path / "a.zip", {"../../up.jpg": b"1", f"{tmp_path}/absolute.jpg": b"2"})
    assert len(find_sources([archive], scratch).sources) == 2
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path != archive]
    assert all(path.is_relative_to(scratch) for path in files)


def test_a_zip_that_swells_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(zips, "_SMALL_BYTES", 1000)
    archive = zipped(tmp_path / "a.zip", {"a.bmp": bytes(5_000_000)})
    with pytest.raises(InputError, match=r"a\.zip: unpacks to"):
        find_sources([archive], tmp_path)
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.parametrize(
    ("name", "method", "cause"),
    [("a.jpg", zipfile.ZIP_BZIP2, "other than Deflate"), ("1" * 5000, 0, "1,024 characters")],
    ids=["bzip2", "long name"],
)
def test_a_zip_with_no_bound_on_its_cost_is_refused(tmp_path, name, method, cause):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
        archive.writestr(name, "x")
    with pytest.raises(InputError, match=cause):
        find_sources(tmp_path / "a.zip", tmp_path)


@pytest.mark.parametrize(
    ("system", "stored"),
    [(3, "beha\u0308lter".encode()), (3, "behälter".encode()), (0, "behälter".encode("cp850"))],
    ids=["macOS", "Linux", "Windows"],
)
def test_a_name_that_a_zip_does_not_mark_as_utf_8_keeps_its_letters(tmp_path, system, stored):
    stand_in, path = "x" * len(stored), tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        member = zipfile.ZipInfo(f"{stand_in}/1.jpg")
        member.create_system = system
        archive.writestr(member, "")
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), stored))
    assert [str(s.inner) for s in find_sources(path, tmp_path).sources] == ["behälter/1.jpg"]


def test_the_lock_file_of_an_open_workbook_is_no_table(tmp_path):
    for name in ("plant.xlsx", "~$plant.xlsx"):
        (tmp_path / name).touch()
    assert [s.inner.name for s in find_sources(tmp_path, tmp_path, {".xlsx"}).sources] == [
        "plant.xlsx"
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing", "No such file"), ("empty", "nothing to read"), ("bad.zip", "zip cannot be read")],
)
def test_a_path_with_nothing_to_read_is_named(tmp_path, name, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "bad.zip").write_text("no zip")
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        find_sources([tmp_path / name], tmp_path)


def test_a_link_that_loops_ends(tmp_path):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(find_sources([tmp_path, tmp_path / "a.jpg"], tmp_path).sources) == 1
