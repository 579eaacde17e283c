"""Times every page, warm, in a workspace of 200,000 frames and 200 runs, and then crowds it.

    python benchmarks/pages.py [FRAMES] [RUNS]

The frames repeat a small scene's pictures, and the runs are copies of one trained run.
"""

import shutil
import sys
import tempfile
import threading
import time
import uuid
from pathlib import Path

import httpx
from playwright.sync_api import Page, sync_playwright

import cellwarden
from cellwarden.items import OK, TRAIN
from cellwarden.jobs.records import Step, get_job, new_job
from cellwarden.jobs.running import start_job
from cellwarden.monitor import guarding, setups
from cellwarden.workspace import datasets, labels, runs
from cellwarden_app.navigation import PAGES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import scenes
from browser.conftest import Server

ANNOTATORS, STROKES = 10, 8
# Until the script has started, and then until it has ended.
_OPEN = """async (path) => {
  const state = () => document.querySelector("[data-test-script-state]").dataset.testScriptState;
  const until = async (done) => { while (!done()) await new Promise((go) => setTimeout(go, 4)); };
  const [started, before] = [performance.now(), document.querySelector("h1")?.textContent];
  history.pushState({}, "", path);
  dispatchEvent(new PopStateEvent("popstate"));
  await until(() => ![before, undefined].includes(document.querySelector("h1")?.textContent));
  await until(() => state() === "notRunning");
  return (performance.now() - started) / 1000;
}"""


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
    report = cellwarden.evaluate(workspace, "run")
    scores = runs.list_scores(workspace, runs.latest_evaluations(workspace)[run.id]).values()
    for number in range(1, copies):
        files = shutil.copytree(runs.run_folder(workspace, run), folder / "copy")
        copy = runs.add_run(workspace, f"run {number}", run.dataset, run.record, files)
        with workspace.write("evaluate") as write:
            text = report.model_copy(update={"run": copy.name}).model_dump_json()
            runs.add_evaluation(write, copy, report.dataset_version, text, scores)
    return workspace


def time_pages(page: Page, workspace: cellwarden.Workspace) -> None:
    """Each page twice, and once more after a write, which empties what is kept from the record."""
    print(f"{'Page':18}{'first':>8}{'warm':>8}{'after a write':>15}")
    rounds = []
    for after_a_write in (False, False, True):
        rounds.append({})
        for name in [*list(PAGES)[1:], ""]:
            if after_a_write:
                with workspace.write("label") as write:
                    dataset = datasets.get_dataset(workspace, "cell")
                    labels.add_labels(write, dataset, [labels.NewLabel(500, OK)], labels.PERSON)
            rounds[-1][name] = page.evaluate(_OPEN, f"/{name}")
            assert not page.get_by_test_id("stException").count(), name
    for name, first in rounds[0].items():
        print(f"{name or 'home':18}{first:8.2f}{rounds[1][name]:8.2f}{rounds[2][name]:15.2f}")


def crowd(url: str, workspace: cellwarden.Workspace, folder: Path) -> None:
    """Ten annotators, a training and a monitor at once."""
    cellwarden.import_files(workspace, "cell", folder / "scene", "second")
    training = Step(kind="train", arguments={"dataset": "second", "name": "crowded"})
    job = start_job(workspace, new_job(workspace, "Train", [training]))
    film = scenes.write_video(folder / "film.mp4", [scenes.frame(n) for n in range(200)])
    monitor = threading.Thread(
        target=guarding.guard, args=[workspace, setups.Setup(runs=("run",), sources=(str(film),))]
    )
    seconds, errors = [], []

    def annotate(who: int) -> None:
        with httpx.Client(base_url=f"{url}/api/studio", timeout=120, trust_env=False) as client:
            asked = {"dataset": "second", "user": f"annotator {who}"}
            born = client.post("/frames", json=asked).json()["born"]
            for item in ids[:STROKES]:
                stroke = {"key": uuid.uuid4().hex, "items": [item], "label": OK}
                answer = client.post("/sync", json=asked | {"born": born, "strokes": [stroke]})
                seconds.append(answer.elapsed.total_seconds())
                errors.extend([answer.text] * (answer.is_error or bool(answer.json()["refused"])))

    ids = [i.id for i in datasets.list_items(workspace, datasets.get_dataset(workspace, "second"))]
    threads = [monitor, *(threading.Thread(target=annotate, args=[n]) for n in range(ANNOTATORS))]
    for start_then_join in (threading.Thread.start, threading.Thread.join):
        list(map(start_then_join, threads))
    while (job := get_job(workspace, job.id)).state == "running":
        time.sleep(0.5)
    with workspace.read() as db:
        [(kept,)] = db.execute("SELECT count(*) FROM labels WHERE key IS NOT NULL").fetchall()
    print(
        f"{kept} of {ANNOTATORS * STROKES} strokes kept, {len(errors)} errors, slowest save "
        f"{max(seconds):.1f} s; the training is {job.state}; faults: {cellwarden.verify(workspace)}"
    )


def main(frames: int = 200_000, copies: int = 200) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        workspace = fill(Path(scratch), frames, copies)
        server = Server(workspace)
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(server.url)
            page.get_by_text("This workspace holds").wait_for(timeout=120_000)
            time_pages(page, workspace)
            crowd(server.url, workspace, Path(scratch))
        finally:
            server.kill()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
