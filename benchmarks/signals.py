"""The figures of docs/measurements.md for sensor tables.

python benchmarks/signals.py DATA    DATA holds signals/skab and signals/fmg
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import NearestNeighbors

import cellwarden
from cellwarden.demo.signals import armband, band
from cellwarden.demo.signals.building import write_session
from cellwarden.evaluating import read_results
from cellwarden.evaluation.curves import Curve
from cellwarden.registry import SIGNALS
from cellwarden.signals.recording import Recording
from cellwarden.signals.traces import Trace, trace_figure

TASKS = ("freeform", "handOpen", "powerGrip", "tipPinch", "tripodGrip")


def verdicts(workspace: cellwarden.Workspace, run: str, path: Path) -> np.ndarray:
    """(rows, 2): score and unsafe."""
    found = [rows.verdicts for rows in cellwarden.score(workspace, run, path)]
    return np.concatenate([np.column_stack([rows.scores, rows.unsafe]) for rows in found])


def figures(normal: np.ndarray, unusual: np.ndarray) -> list[float]:
    auc = Curve.of(normal[:, 0], unusual[:, 0]).roc_auc
    return [auc, unusual[:, 1].mean(), normal[:, 1].mean()]


def shown(rows: list[list[float]]) -> str:
    return "ROC-AUC {:.3f}, detected {:.1%}, false alarms {:.1%}".format(*np.mean(rows, axis=0))


def trained(workspace: cellwarden.Workspace, dataset: str) -> Iterator[tuple[str, str]]:
    for model in SIGNALS.models:
        yield model, cellwarden.train(workspace, dataset, f"{dataset} {model}", model=model).name


def skab(data: Path, scratch: Path) -> None:
    """Each file's first 400 rows train a run of its own, and the rest test it."""
    pooled: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {model: [] for model in SIGNALS.models}
    for path in sorted((data / "signals/skab").glob("*.csv")):
        workspace = cellwarden.Workspace(scratch / path.stem)
        cellwarden.import_files(workspace, "signals", path, "rig", options={"train_rows": 400})
        for model, run in trained(workspace, "rig"):
            results = read_results(workspace, cellwarden.evaluate(workspace, run))
            rows = np.column_stack([results["score"], results["unsafe"]])
            normal = results["label"].to_numpy() == "ok"
            pooled[model].append((rows[normal], rows[~normal]))
    for model, files in pooled.items():
        normal, unusual = (np.concatenate(rows)[:, 1] for rows in zip(*files, strict=True))
        f1 = 2 * unusual.sum() / (unusual.sum() + normal.sum() + len(unusual))
        auc = np.mean([figures(*rows)[0] for rows in files])
        print(
            f"SKAB, {model}: F1 {f1:.3f}, false alarms {normal.mean():.1%}, "
            f"missed {1 - unusual.mean():.1%}, mean ROC-AUC {auc:.3f}"
        )


def fmg(data: Path, scratch: Path) -> None:
    """Two repetitions of the other grips train. Their third, and the held-out task, test."""
    files = {task: sorted((data / "signals/fmg").glob(f"{task}_*.csv")) for task in TASKS}
    found: dict[str, list[list[float]]] = {model: [] for model in SIGNALS.models}
    for task in TASKS:
        workspace = cellwarden.Workspace(scratch / task)
        grips = [files[other] for other in TASKS[1:] if other != task]
        cellwarden.import_files(workspace, "signals", [f for g in grips for f in g[:2]], "band")
        # The task itself, without the rest before and after it.
        doing = [pyarrow.csv.read_csv(f)["phase"].to_numpy() == "RECORD" for f in files[task]]
        for model, run in trained(workspace, "band"):
            normal = np.concatenate([verdicts(workspace, run, grip[2]) for grip in grips])
            held = np.concatenate([verdicts(workspace, run, path) for path in files[task]])
            found[model].append(figures(normal, held[np.concatenate(doing)]))
    for model, rows in found.items():
        each = ", ".join(f"{task} {row[0]:.2f}" for task, row in zip(TASKS, rows, strict=True))
        print(f"Real band, held-out task, {model}: {shown(rows)} ({each})")


def envelopes(values: np.ndarray) -> np.ndarray:
    """Log envelopes over 0.4 s, for the nearest-neighbour reference."""
    sums = np.abs(values).cumsum(axis=0)
    sums[80:] -= sums[:-80].copy()
    return np.log(sums / np.minimum(np.arange(1, len(sums) + 1), 80)[:, None] + 0.5)


def emg(scratch: Path, people: int = 6) -> None:
    """Simulated: rest and four gestures on one day train; all eight on another day test."""
    found: dict[str, list[list[float]]] = {model: [] for model in SIGNALS.models}
    reference = []
    for person in range(100, 100 + people):
        arm, folder = armband.Arm(person), scratch / f"arm {person}"
        days = {}
        for day, gestures in (("train", range(5)), ("known", range(5)), ("new", range(5, 8))):
            if day == "known":
                arm.put_on()
            (folder / day).mkdir(parents=True)
            days[day] = {f"g{g}_rep{n}": arm.hold(g) for g in gestures for n in range(4)}
            for name, values in days[day].items():
                np.savetxt(folder / day / f"{name}.csv", values, "%d", ",")
        workspace = cellwarden.Workspace(folder / "workspace")
        cellwarden.import_files(workspace, "signals", folder / "train", "arm")
        for model, run in trained(workspace, "arm"):
            tests = (verdicts(workspace, run, folder / day) for day in ("known", "new"))
            found[model].append(figures(*tests))
        train, *tests = (np.vstack([envelopes(v)[::10] for v in d.values()]) for d in days.values())
        near = NearestNeighbors().fit(train)
        reference.append(Curve.of(*(near.kneighbors(t)[0].mean(axis=1) for t in tests)).roc_auc)
    for model, rows in found.items():
        print(f"Simulated armband, another day, {model}: {shown(rows)}")
    print(f"Simulated armband, neighbours of log envelopes: ROC-AUC {np.mean(reference):.3f}")


def speed(scratch: Path) -> None:
    workspace = cellwarden.Workspace(scratch / "speed")
    write_session(scratch / "session")
    cellwarden.import_files(workspace, "signals", scratch / "session", "band")
    cellwarden.train(workspace, "band", "run")
    work = band.Wearer(0).record([(name, 600) for name in band.NORMAL], 1)
    values = np.resize(work, (10**6, len(band.SENSORS)))
    columns = dict(zip(band.SENSORS, values.T, strict=True))
    table = pa.table({"time_s": (np.arange(10**6) / band.RATE).round(3)} | columns)
    pyarrow.csv.write_csv(table, scratch / "million.csv")

    judge, ms = cellwarden.Monitor(workspace, "run").watch(), []
    for row in range(3000):
        sample, started = dict(zip(band.SENSORS, values[row], strict=True)), time.thread_time()
        judge.see(sample, row / band.RATE)
        ms.append((time.thread_time() - started) * 1000)
    print(
        "One row of 16 sensors: {:.2f} ms of CPU, 99%: {:.2f}".format(*np.quantile(ms, [0.5, 0.99]))
    )
    started = time.process_time()
    monitor = cellwarden.Monitor(workspace, "run")
    recording = Recording("million", band.SENSORS, values, np.arange(10**6) / band.RATE)
    trace = Trace.of(recording, monitor.watch().judge(recording), monitor.rule)
    print(f"A million rows in memory: {time.process_time() - started:.1f} s of CPU")
    trace_figure(recording, 0, 100, trace)
    started = time.process_time()
    trace_figure(recording, 0, 10**6, trace).to_json()
    print(f"Their traces as a figure: {time.process_time() - started:.2f} s of CPU")

    command = [sys.executable, "-m", "cellwarden_app", "-w", workspace.folder, "score", "run"]
    started = time.monotonic()
    with Path(os.devnull).open("wb") as out:
        subprocess.run([*command, scratch / "million.csv", "--json"], stdout=out, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"A million rows through score --json: {time.monotonic() - started:.1f} s of wall time, "
        f"{used.ru_utime + used.ru_stime:.1f} s of CPU"
    )
    forest, started = IsolationForest(random_state=0).fit(work), time.process_time()
    for row in range(100):
        forest.score_samples(values[row : row + 1])
    one, started = (time.process_time() - started) * 10, time.process_time()
    forest.score_samples(values)
    print(
        f"scikit-learn's isolation forest: one row {one:.2f} ms, a million in memory "
        f"{time.process_time() - started:.1f} s of CPU"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("skab", "fmg", "emg", "speed"))
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in (speed, skab, fmg, emg):
            if asked.only in (None, part.__name__):
                part(*[asked.data] * (part in (skab, fmg)), Path(folder))
