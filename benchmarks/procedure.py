"""The procedure channel's target figures, through the command line.

    python benchmarks/procedure.py [--scoop FOLDER] [--only PART]... [--model NAME]...

`bench` is the demo's simulated bench with cycles that no default was chosen on. `far` is the same
from further away, with 9-pixel parts, on request. `scoop` is real video, as it is and edited.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cellwarden.demo.procedure.cycles import takes
from cellwarden.items import OK, TEST
from cellwarden.media.video import read_video, write_video
from cellwarden.parallel import in_threads
from cellwarden.procedure.edits import EDITS, edited, paced

SCOOP = Path(__file__).parents[2] / "shared/data/procedure/scoop"
ZOOMS = {"bench": 1.0, "far": 0.6}
SEED = 2027
PACES = (0.7, 0.85, 1.2, 1.4)
PAUSE_S, EDITS_OF_EACH = 3, 4


@dataclass(frozen=True)
class Trial:
    path: Path
    label: str
    fault_s: float | None = None


def cellwarden(workspace: Path, *arguments: object) -> tuple[str, str, float]:
    """What a command prints, how long it took in words, and its wall time."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command = [sys.executable, "-m", "cellwarden_app", "-w", workspace, *arguments]
    started, spent = time.monotonic(), cpu()
    out = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True)
    wall_s = time.monotonic() - started
    return out.stdout.strip(), f"{wall_s:.1f} s, {cpu() - spent:.1f} s of CPU", wall_s


def measure(workspace: Path, run: str, title: str, trials: Sequence[Trial]) -> None:
    out, took, wall_s = cellwarden(workspace, "score", run, *(t.path for t in trials), "--json")
    lines: dict[Path, Any] = {Path(x["source"]): x for x in map(json.loads, out.splitlines())}
    right = sum(lines[trial.path]["unsafe"] == (trial.label != OK) for trial in trials)
    played_s = sum(next(read_video(trial.path, "")).length_s for trial in trials)
    print(f"  {title}: {right} of {len(trials)} right ({right / len(trials):.1%})")
    for label in dict.fromkeys(trial.label for trial in trials):
        own = [(trial, lines[trial.path]) for trial in trials if trial.label == label]
        alarms = [(trial, line) for trial, line in own if line["unsafe"]]
        off = [line["at_s"] - t.fault_s for t, line in alarms if t.fault_s is not None]
        scores = [line["score"] for _, line in own]
        said = f"{len(alarms)} of {len(own)} alarm, scores {min(scores):.2f} to {max(scores):.2f}"
        if label != OK:
            said += f", {sum(line['fault'] == label for _, line in alarms)} named"
        if off:
            said += f", {sum(abs(s) <= 1 for s in off)} within 1 s"
            said += f" ({min(off):+.1f} to {max(off):+.1f})"
        print(f"    {label:11}{said}")
    print(f"    scoring {played_s:.0f} s of video: {took}; {played_s / wall_s:.1f} times as fast")


def run_all(
    folder: Path, train: Path, trials: dict[str, list[Trial]], models: Sequence[str]
) -> None:
    workspace = folder / "workspace"
    print(f"  import: {cellwarden(workspace, 'import', 'procedure', train, '--name', 'line')[1]}")
    for model in models:
        said, took, _ = cellwarden(workspace, "train", "line", "--name", model, "--model", model)
        print(f"  {said} ({took})")
        for title, own in trials.items():
            measure(workspace, model, title, own)


def simulated(folder: Path, zoom: float) -> list[Trial]:
    filmed = takes(train=30, correct=20, each_fault=5, seed=SEED)
    paths = zip(filmed, in_threads(lambda take: take.write(folder, zoom), filmed), strict=True)
    return [Trial(path, t.label, t.work.fault_s) for t, path in paths if t.split == TEST]


def edits_of(source: Path, folder: Path) -> list[Trial]:
    """A real correct cycle at other paces, with a pause, and with faults cut into it."""
    frames = list(read_video(source, source.name))
    pictures, fps = [frame.picture() for frame in frames], round(1 / frames[1].time_s)
    count, rng = len(frames), np.random.default_rng(SEED)
    plays: list[tuple[str, Any, float | None]] = [(OK, paced(count, p), None) for p in PACES]
    for at in (count // 3, 2 * count // 3):
        plays.append((OK, np.insert(np.arange(count), at, [at] * PAUSE_S * fps), None))
    for fault in sorted(EDITS * EDITS_OF_EACH):
        order, at = edited(count, fault, rng)
        plays.append((fault, order, at / fps))
    trials = [Trial(folder / f"{n}.mp4", label, at_s) for n, (label, _, at_s) in enumerate(plays)]
    for trial, (_, order, _) in zip(trials, plays, strict=True):
        write_video(trial.path, (pictures[at] for at in order), fps)
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scoop", type=Path, default=SCOOP)
    parser.add_argument("--only", action="append", choices=["scoop", *ZOOMS])
    parser.add_argument("--model", action="append", help="Without it, cycle-alignment.")
    parser.add_argument("--keep", type=Path, help="Leave the videos and workspaces here.")
    asked = parser.parse_args()
    models = asked.model or ["cycle-alignment"]
    for part in asked.only or ["scoop", "bench"]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (asked.keep or Path(scratch)) / part
            print(part)
            if part in ZOOMS:
                trials = {"test": simulated(folder, ZOOMS[part])}
                run_all(folder, folder / "train", trials, models)
            elif asked.scoop.is_dir():
                real = [Trial(p, p.parent.name) for p in sorted(asked.scoop.glob("test/*/*.mp4"))]
                correct = next(trial.path for trial in real if trial.label == OK)
                trials = {"test": real, "edited copies": edits_of(correct, folder / "edited")}
                run_all(folder, asked.scoop / "train", trials, models)
            else:
                print(f"  skipped: {asked.scoop} is not there")


if __name__ == "__main__":
    main()
