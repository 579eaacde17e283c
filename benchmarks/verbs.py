"""Times each channel on the command line, in Python and on its pages, at one size and ten times it.

    python benchmarks/verbs.py [CHANNEL ...]

The inputs are the tests' small generated scenes, which no default was chosen on.
"""

import sys
import tempfile
import time
from pathlib import Path

from commands import cost_of
from page_timing import dashboard, time_pages

import cellwarden
from cellwarden_annotations.exporting import export

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import registers
import scenes
import sensor_tables
import warm_scenes
import work_cycles

PAGES = ["", "datasets", "label", "train", "evaluate", "compare", "inspect", "case"]


def cell(folder: Path, times: int) -> str:
    scenes.write_scene(folder)
    scenes.write_stills(folder / "train/ok", "more", range(1000, 1000 + 90 * (times - 1)))
    scenes.write_stills(folder / "test/ok", "later", range(5000, 5000 + 54 * (times - 1)))
    return f"{144 * times:,} frames"


def thermal(folder: Path, times: int) -> str:
    warm_scenes.write(folder, [("train", 48 * times), ("val", 12 * times), ("test", 24 * times)])
    return f"{84 * times:,} frames"


def procedure(folder: Path, times: int) -> str:
    work_cycles.write_line(folder)
    for seed in range(100, 100 + 8 * (times - 1)):
        work_cycles.write(folder / f"{'train' if seed % 8 < 5 else 'test'}/ok/{seed}.mp4", seed)
    return f"{8 * times} cycles"


def signals(folder: Path, times: int) -> str:
    for seed, split in enumerate(["train"] * 3 + ["test"]):
        rows = sensor_tables.work(10_000 * times, seed)
        sensor_tables.write(folder / split / f"lift_rep{seed}.csv", rows)
    return f"{40_000 * times:,} rows"


def hazards(folder: Path, times: int) -> str:
    known = registers.demo_hazards()
    rows = [
        [f"{hazard.description} At station {turn}.", hazard.risk_index]
        for turn in range(times)
        for hazard in known
    ]
    registers.write_sheet(folder / "register.csv", [["description", "risk_index"], *rows])
    return f"{len(rows):,} hazards"


def measure(channel: str, times: int, folder: Path) -> None:
    data, typed, called = folder / "data", folder / "typed", cellwarden.Workspace(folder / "called")
    size = INPUTS[channel](data, times)
    steps = {"steps": 30} if channel == "thermal" else {}
    verbs = {
        ("import", channel, data, "--name", "data"): lambda: cellwarden.import_files(
            called, channel, data, "data"
        ),
        ("train", "data", "--name", "run", *["--set=steps=30"] * len(steps)): lambda: (
            cellwarden.train(called, "data", "run", settings=steps)
        ),
        ("evaluate", "run"): lambda: cellwarden.evaluate(called, "run"),
        ("score", "run", data, "--json"): lambda: all(cellwarden.score(called, "run", data)),
        ("export", "data", "--format", "csv", "--out", folder / "a"): lambda: export(
            called, "data", "csv", folder / "b"
        ),
        ("evidence", "run", "--out", folder / "a.zip"): lambda: cellwarden.write_pack(
            called, "run", folder / "b.zip"
        ),
    }
    for arguments, call in verbs.items():
        on_the_line, started = cost_of(typed, *arguments), time.perf_counter()
        call()
        in_python = time.perf_counter() - started
        print(
            f"{channel:10}{size:>15}  {arguments[0]:9}{on_the_line}{in_python:9.1f} s", flush=True
        )
    with dashboard(called) as shown:
        time_pages(shown, PAGES)


INPUTS = {write.__name__: write for write in (cell, thermal, procedure, signals, hazards)}

if __name__ == "__main__":
    print(f"{'':36}{'command line':>18}{'Python':>11}")
    for name in sys.argv[1:] or INPUTS:
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                measure(name, scale, Path(scratch))
