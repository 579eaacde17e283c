import csv
import hashlib
import io
import json
import re
import shutil
import subprocess
import zipfile

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import cellwarden
import registers
import sensor_tables
import warm_scenes
import work_cycles
from cellwarden.evidence import findings
from cellwarden.evidence.signing import sign

HOSTILE = '=1+1 <script>alert(1)</script> #panic("run") $x$ *b* @ref'


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def faults(files, path, key=None):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return cellwarden.verify_pack(path, key).faults


def signed_again(files, workspace):
    manifest = json.loads(files["manifest.json"])
    for name in manifest["files"]:
        manifest["files"][name]["sha256"] = hashlib.sha256(files[name]).hexdigest()
    manifest["audit_head"] = json.loads(files["audit.jsonl"].splitlines()[-1])["hash"]
    data = json.dumps(manifest).encode()
    return files | {"manifest.json": data, "manifest.sig": sign(workspace, data).model_dump_json()}


@pytest.fixture(scope="module")
def packed(_evaluated_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    workspace = cellwarden.Workspace(shutil.copytree(_evaluated_once, folder / "w"), "auditor")
    findings.close_finding(workspace, findings.raise_finding(workspace, "first", HOSTILE))
    cellwarden.sign_off(workspace, "first", HOSTILE)
    done = cellwarden.write_pack(workspace, "first", folder / "pack.zip")
    return workspace, done, unpacked(done.path)


def test_a_pack_verifies_by_itself_and_holds_no_secret(packed, cli, workspace, tmp_path):
    source, done, files = packed
    shutil.rmtree(workspace.folder)
    said = cli(workspace, "verify", done.path, "--key", done.fingerprint).stdout
    assert "first (signed off): Caught 2 of 2 intrusions" in said
    assert done.fingerprint in said
    assert not workspace.folder.exists()
    assert "not by" in cli(workspace, "verify", done.path, "--key", "0" * 64, code=1).stdout

    secret = (source.folder / "secrets/signing-key").read_bytes()
    assert not any(secret in data or secret.hex().encode() in data for data in files.values())
    assert files["summary.pdf"].startswith(b"%PDF")
    html = files["report.html"].decode()
    assert "&lt;script&gt;" in html
    assert not re.search(r"<script|(src|href)=\"(?!data:)", html)
    rows = list(csv.DictReader(io.StringIO(files["runs/1/scores.csv"].decode())))
    assert (len(rows), {row["labelled_by"] for row in rows}) == (54, {"import"})


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler's pdftotext")
def test_markup_is_printed_in_the_pdf_as_it_was_typed(packed):
    text = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=packed[2]["summary.pdf"])
    assert HOSTILE.replace(" ", "") in re.sub(r"[\s\u200b]", "", text.decode())


def test_every_changed_added_or_dropped_file_is_named(packed, tmp_path):
    files, path = packed[2], tmp_path / "changed.zip"
    assert faults(files, path) == []
    for name, data in files.items():
        flipped = data[:-1] + bytes([data[-1] ^ 1])
        dropped = {other: kept for other, kept in files.items() if other != name}
        for changed in (files | {name: flipped}, files | {name: data + b" "}, dropped):
            assert name in faults(changed, path)[0]
    assert faults(files | {"runs/1/note.txt": b""}, path) == ["runs/1/note.txt was added."]
    path.write_bytes(b"no zip")
    assert "cannot be read as a pack" in cellwarden.verify_pack(path).faults[0]


def test_a_forger_with_another_key_still_has_to_fit_the_chain_and_the_scores(
    packed, workspace, tmp_path
):
    _, done, files = packed
    path = tmp_path / "forged.zip"
    assert "not by" in faults(signed_again(files, workspace), path, done.fingerprint)[-1]

    table = pq.read_table(io.BytesIO(files["runs/1/results.parquet"]))
    table = table.set_column(table.column_names.index("score"), "score", pa.array(np.zeros(54)))
    pq.write_table(table, parquet := io.BytesIO())
    forged = files | {"runs/1/results.parquet": parquet.getvalue()}
    found = " ".join(faults(signed_again(forged, workspace), path))
    assert "results.parquet is not what the evaluation recorded" in found
    assert "events_caught is given as 2, but the scores give 0" in found

    entries = [json.loads(line) for line in files["audit.jsonl"].splitlines()]
    entries[1]["author"] = "someone else"
    log = "\n".join(map(json.dumps, entries)).encode()
    [fault] = faults(signed_again(files | {"audit.jsonl": log}, workspace), path)
    assert "Audit entry 2 is changed" in fault


def test_pictures_can_be_blurred_or_left_out_and_an_unsigned_run_is_marked(
    packed, evaluated, tmp_path
):
    def pack(pictures):
        done = cellwarden.write_pack(evaluated, ["first"], tmp_path / pictures, pictures=pictures)
        return unpacked(done.path)

    def grain(files):
        """Of the calmest picture, which has no heatmap's outline on it."""
        pictures = [Image.open(io.BytesIO(files[name])) for name in files if name.endswith(".jpg")]
        assert not any(picture.getexif() for picture in pictures)
        return min(np.abs(np.diff(np.asarray(p, float), 2, axis=1)).mean() for p in pictures)

    assert grain(pack("blurred")) < grain(packed[2]) / 2
    bare = pack("none")
    assert not [name for name in bare if name.endswith(".jpg")]
    assert b"image/jpeg" not in bare["report.html"]
    assert b"NOT SIGNED OFF" in bare["report.html"]
    with pytest.raises(cellwarden.InputError, match="there already"):
        pack("none")


@pytest.mark.parametrize("channel", ["thermal", "procedure", "signals", "hazards"])
def test_every_channel_s_run_packs_and_verifies(channel, workspace, tmp_path):
    data, settings = tmp_path / "data", {}
    if channel == "thermal":
        warm_scenes.write(data, (("train", 12), ("val", 3), ("test", 6)))
        settings = {"steps": 1, "size": "small", "paper_augmentation": False}
    elif channel == "procedure":
        work_cycles.write_line(data, 3)
        settings = work_cycles.QUICK
    elif channel == "signals":
        sensor_tables.session(data)
    else:
        registers.write_register(data / "register.csv", registers.demo_hazards()[:40])
    cellwarden.import_files(workspace, channel, data, HOSTILE)
    cellwarden.train(workspace, HOSTILE, HOSTILE, settings=settings)
    checked = cellwarden.verify_pack(cellwarden.write_pack(workspace, HOSTILE, tmp_path / "p").path)
    assert checked.faults == []
    assert checked.reports[HOSTILE].headline.figures[0].value is not None


def test_a_changed_record_is_not_signed(evaluated, tmp_path):
    with duckdb.connect(evaluated.folder / "cellwarden.duckdb") as db:
        db.execute("UPDATE evaluations SET report = replace(report, '2 of 2', '9 of 9')")
    with pytest.raises(cellwarden.InputError, match="does not match its record"):
        cellwarden.write_pack(evaluated, "first", tmp_path / "out" / "pack.zip")
    assert list((tmp_path / "out").iterdir()) == []
