"""Times an evidence pack of 10,000 test frames, and the audit page at a million entries.

python benchmarks/evidence.py [FRAMES] [ENTRIES]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
from page_timing import dashboard

import cellwarden
from cellwarden.workspace.audit import latest_entries
from cellwarden.workspace.chain import digest

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import scenes


def timed(title: str, workspace: cellwarden.Workspace, *arguments: object) -> None:
    command = [sys.executable, "-m", "cellwarden_app", "-w", workspace.folder, *arguments]
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    print(f"{title}: {time.perf_counter() - started:.1f} s", flush=True)


def pack(folder: Path, frames: int) -> None:
    workspace, scene = cellwarden.Workspace(folder / "packed"), scenes.write_scene(folder / "scene")
    scenes.write_stills(scene / "test/ok", "saturday", range(1000, 1000 + frames))
    cellwarden.import_files(workspace, "cell", scene, "cell", stills_fps=10)
    cellwarden.train(workspace, "cell", "run")
    timed(f"Evaluate {frames:,} frames", workspace, "evaluate", "run")
    timed("Pack", workspace, "evidence", "run", "--out", folder / "pack.zip")
    timed("Verify the pack", workspace, "verify", folder / "pack.zip")
    timed("Verify the workspace", workspace, "verify")
    timed("Back up", workspace, "backup", folder / "backup.zip")


def audit(folder: Path, entries: int) -> None:
    workspace = cellwarden.Workspace(folder / "logged")
    [last], rows = latest_entries(workspace, 1), []
    previous = last.hash
    for seq in range(last.seq + 1, entries + 1):
        detail = json.dumps({"dataset": f"cell-{seq % 97}", "frames": seq % 13})
        fields = [seq, last.time, f"annotator {seq % 10}", "label", detail, "{}"]
        rows.append([*fields, previous := digest([previous, *fields])])
    with workspace.write("fill") as write:
        batch = pa.table(list(zip(*rows, strict=True)), names=write.db.table("audit").columns)
        write.db.from_arrow(batch).insert_into("audit")
    with dashboard(workspace) as shown:
        page = shown.page
        page.get_by_text("Page 1 of").wait_for(timeout=60_000)
        for label, value, then in (
            ("Page", "2", "Page 2 of"),
            ("Page", str(entries // 200), f"Page {entries // 200:,} of"),
            ("With", "cell-96", f"Page 1 of {-(-(entries // 97) // 100):,} "),
        ):
            page.get_by_label(label, exact=True).fill(value)
            started = time.perf_counter()
            page.keyboard.press("Enter")
            page.wait_for_function("text => document.body.innerText.includes(text)", arg=then)
            print(f"Audit page, {label} = {value}: {time.perf_counter() - started:.2f} s")
    timed(f"Verify {entries:,} entries", workspace, "verify")


if __name__ == "__main__":
    frames, entries = [*map(int, sys.argv[1:]), *(10_000, 1_000_000)[len(sys.argv) - 1 :]]
    with tempfile.TemporaryDirectory() as scratch:
        pack(Path(scratch), frames)
        audit(Path(scratch), entries)
