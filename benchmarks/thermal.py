"""Trains detectors for the same minutes through the command line, then evaluates and times them.

    python benchmarks/thermal.py DATA [MODEL ...] [--minutes 10] [--keep WORKSPACE]

DATA holds thermal/harbour. `demo` stands for the demo's own scenes and budget. Runs in a kept
workspace are not trained again, and all of them are timed. Times need a machine at rest.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import cellwarden
from cellwarden.demo.thermal import building
from cellwarden.evaluating import latest_report
from cellwarden.inference.networks import CpuNetwork
from cellwarden.progress import SILENT
from cellwarden.thermal.grey import to_grey
from cellwarden.thermal.yolo.order import NETWORK
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.runs import Run, get_run, list_runs

# The peers train as their libraries ship them, with no further augmentation.
_PLAIN = "--set", "paper_augmentation=false"
MODELS = {
    "medium": (),
    "small": ("--set", "size=small"),
    "large": ("--set", "size=large"),
    "yolov8n": ("--model", "yolo", *_PLAIN),
    "faster-rcnn": ("--model", "faster-rcnn", *_PLAIN),
}
# The runs take turns, so that a change in the machine's load falls on all.
ROUNDS, FRAMES = 3, 30


def train(workspace: cellwarden.Workspace, model: str, minutes: float) -> Run:
    name = f"{model}-{minutes:g}"
    if not list_runs(workspace, name):
        command = [sys.executable, "-m", "cellwarden_app", "-w", str(workspace.folder), "train"]
        command += ["harbour", "--name", name, "--minutes", str(minutes), *MODELS[model]]
        started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(f"{name}: the command took {time.monotonic() - started:.0f} s, {cpu:.0f} s of CPU")
    return get_run(workspace, name)


def show_accuracy(workspace: cellwarden.Workspace, run: Run) -> None:
    report = latest_report(workspace, run) or cellwarden.evaluate(workspace, run.name)
    print(f"{run.name}: {'; '.join(f'{f.title} {f}' for f in report.headline.figures[:3])}")
    print(f"  {'; '.join(f'{name}: {value}' for name, value in run.record.facts.items())}")


def show_times(workspace: cellwarden.Workspace) -> None:
    items = list_items(workspace, get_dataset(workspace, "harbour"), splits=["test"])
    pictures = [workspace.media.picture(i.sha256) for i in items[:: len(items) // FRAMES]]
    runs = [run for run in list_runs(workspace) if run.dataset.name == "harbour"]
    monitors = [cellwarden.Monitor(workspace, run.name) for run in runs]
    # The fastest that a user could make YOLO: rounded to 8 bits, whatever that does to its boxes.
    rounded = {}
    for monitor in (m for m in monitors if m.run.record.model == "yolo"):
        inputs = [monitor.model.prepare(to_grey(picture)) for picture in pictures]
        graph = CpuNetwork.load(monitor.folder / "model" / NETWORK, "f32").graph
        rounded[monitor.run.name] = CpuNetwork.lowered(graph, "int8", inputs[:4]), inputs
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for monitor in monitors:
            few = pictures[:5] if monitor.run.record.model == "faster-rcnn" else pictures
            for seen in map(monitor.judge, few):
                times[monitor.run.name].append((*seen.found.timing, seen.ms))
        for name, (network, inputs) in rounded.items():
            for frame in inputs:
                started = time.perf_counter()
                network(frame)
                times[f"{name}, int8"].append((np.nan, 1000 * (time.perf_counter() - started)))
    print(f"{'Median ms':24}{'pre':>8}{'network':>8}{'post':>8}{'verdict':>8}")
    for name, own in times.items():
        print(
            f"{name:24}" + "".join(f"{ms:8.1f}" for ms in np.median(own, 0)).replace("nan", "   ")
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", help=f"Of {', '.join(MODELS)} and demo.")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--keep", type=Path, help="A workspace to use, and to leave in place.")
    asked = parser.parse_args()
    models = asked.models or ["medium", "small", "yolov8n", "faster-rcnn", "demo"]
    if unknown := set(models) - {*MODELS, "demo"}:
        parser.error(f"no model is named {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        workspace = cellwarden.Workspace(asked.keep or scratch)
        cellwarden.import_files(workspace, "thermal", asked.data / "thermal/harbour", "harbour")
        for model in models:
            if model == "demo":
                started = time.monotonic()
                building.build(workspace, SILENT)
                print(f"demo: built in {time.monotonic() - started:.0f} s")
                show_accuracy(workspace, get_run(workspace, building.RUN))
            else:
                show_accuracy(workspace, train(workspace, model, asked.minutes))
        show_times(workspace)


if __name__ == "__main__":
    main()
