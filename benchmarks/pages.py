"""Times every page in a workspace of 200,000 frames and 200 runs, and then crowds it.

    python benchmarks/pages.py [FRAMES] [RUNS]

The frames repeat a small scene's pictures, and the runs are copies of one trained run.
"""

import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
from page_timing import dashboard, time_pages

import cellwarden
from cellwarden.analysis.surveying import survey
from cellwarden.items import OK, TRAIN
from cellwarden.jobs.records import Step, get_job, new_job
from cellwarden.jobs.running import start_job
from cellwarden.workspace import datasets, labels, runs
from cellwarden_app.navigation import PAGES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import scenes

ANNOTATORS, STROKES, STROKES_A_SECOND = 10, 150, 3
# The studio gathers strokes for this long before it saves them.
GATHER_S = 0.4


def fill(folder: Path, frames: int, copies: int) -> cellwarden.Workspace:
    workspace = cellwarden.Workspace(folder / "workspace")
    cellwarden.import_files(workspace, "cell", scenes.write_scene(folder / "scene"), "cell")
    run = cellwarden.train(workspace, "cell", "run")
    shown = datasets.list_items(workspace, run.dataset, splits=[TRAIN], labels=[OK])
    with workspace.write("import") as write:
        new = (
            datasets.NewItem(f"{n}.jpg", f"shift {n // 1000}", n, n / 5, *item[5:8], None)
            for n in range(frames)
            for item in [shown[n % len(shown)]]
        )
        ids = datasets.add_items(write, run.dataset, new)
        datasets.add_splits(write, run.dataset, dict.fromkeys(ids, TRAIN), brought=True)
        done = (labels.NewLabel(item, OK) for item in ids[frames // 10 :])
        labels.add_labels(write, run.dataset, done, labels.IMPORT)
    survey(workspace, "cell")  # or the studio starts that job beside the timing
    report = cellwarden.evaluate(workspace, "run")
    scores = runs.list_scores(workspace, runs.latest_evaluations(workspace)[run.id]).values()
    for number in range(1, copies):
        files = shutil.copytree(runs.run_folder(workspace, run), folder / "copy")
        copy = runs.add_run(workspace, f"run {number}", run.dataset, run.record, files)
        with workspace.write("evaluate") as write:
            text = report.model_copy(update={"run": copy.name}).model_dump_json()
            runs.add_evaluation(write, copy, report.dataset_version, text, scores)
    return workspace


def relabel(workspace: cellwarden.Workspace) -> None:
    with workspace.write("label") as write:
        dataset = datasets.get_dataset(workspace, "cell")
        labels.add_labels(write, dataset, [labels.NewLabel(500, OK)], labels.PERSON)


def annotate(url: str, user: str, version: int) -> tuple[list[float], list[str]]:
    """As the studio does. Returns the seconds that each save took, and the errors."""
    seconds, errors = [], []
    with httpx.Client(base_url=f"{url}/api/studio", timeout=120, trust_env=False) as client:
        asked = {"dataset": "cell", "user": user}
        asked |= {"born": client.post("/frames", json=asked).json()["born"], "since": version}
        mine = client.post("/sync", json=asked | {"hand_out": True}).json()["handout"]["items"]
        started, saved = time.monotonic(), 0
        while saved < STROKES:
            time.sleep(GATHER_S)
            made = min(STROKES, int((time.monotonic() - started) * STROKES_A_SECOND))
            strokes = [
                {"key": uuid.uuid4().hex, "items": [i], "label": OK} for i in mine[saved:made]
            ]
            answer = client.post("/sync", json=asked | {"strokes": strokes})
            seconds.append(answer.elapsed.total_seconds())
            if answer.is_error or answer.json()["refused"]:
                errors.append(answer.text)
            else:
                asked["since"] = answer.json()["version"]
            saved = made
    return seconds, errors


def crowd(url: str, workspace: cellwarden.Workspace, folder: Path) -> None:
    """Ten annotators, a training and a monitor at once."""
    version = datasets.get_dataset(workspace, "cell").version
    film = scenes.write_video(folder / "film.mp4", [scenes.frame(n) for n in range(600)])
    training = Step(kind="train", arguments={"dataset": "cell", "name": "crowded"})
    job = start_job(workspace, new_job(workspace, "Train", [training]))
    command = [sys.executable, "-m", "cellwarden_app", "-w", workspace.folder, "monitor", "run"]
    with ThreadPoolExecutor(ANNOTATORS + 1) as pool:
        watching = [*command, "--source", film, "--json"]
        monitor = pool.submit(subprocess.run, watching, capture_output=True, text=True, check=True)
        done = list(pool.map(lambda n: annotate(url, f"annotator {n}", version), range(ANNOTATORS)))
    while (job := get_job(workspace, job.id)).state == "running":
        time.sleep(0.5)
    with workspace.read() as db:
        [(kept,)] = db.execute(
            "SELECT count(DISTINCT item) FROM labels WHERE key NOTNULL"
        ).fetchall()
    seconds, errors = ([each for own in part for each in own] for part in zip(*done, strict=True))
    lines = monitor.result().stdout.splitlines()[1:]
    faults = sum('"fault"' in line for line in lines)
    print(
        f"{kept} of {ANNOTATORS * STROKES} strokes kept, {len(errors)} errors. A save took "
        f"{np.median(seconds):.1f} s, at most {max(seconds):.1f}. The training is {job.state}. "
        f"The monitor: {len(lines)} lines for 600 frames, {faults} of them faults. "
        f"verify: {cellwarden.verify(workspace) or 'sound'}"
    )


def main(frames: int = 200_000, copies: int = 200) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = fill(Path(scratch), frames, copies)
        with dashboard(workspace) as shown:
            time_pages(shown, ["", *list(PAGES)[1:]], lambda: relabel(workspace))
            crowd(shown.url, workspace, Path(scratch))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
