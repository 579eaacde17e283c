"""Measures the annotation studio in Chromium, through a real server.

    python benchmarks/studio.py DATA [keys] [loss] [room]

DATA holds cell/station and video/room.mp4. Times need a machine at rest. The annotator is a
script, so its labels are model-labelled.
"""

import argparse
import json
import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from cell_footage import ROOM_VISITS
from playwright.sync_api import Browser, Page
from serving import Server, served

import cellwarden
from cellwarden.items import KO, OK
from cellwarden.jobs.records import Step, cancel_job, get_job, list_jobs, new_job
from cellwarden.jobs.running import start_job
from cellwarden.media.images import to_jpeg
from cellwarden.media.video import read_video
from cellwarden.workspace import datasets, labels
from cellwarden.workspace.store import Intake

PARTS = ("keys", "loss", "room")
FRAMES, LABELLED, PRESSES, RATE = 100_000, 50_000, 500, 20
DOWN_S = 3
# The frames repeat their pictures after this many: more than a browser is handed in one part.
PICTURES, BITS = 2048, 11

# Reads the number that is painted across the middle of the picture on screen.
READ_NUMBER = f"""canvas => {{
  if (!canvas.dataset.frame || canvas.parentNode.querySelector(".curtain").textContent) return null;
  const wide = Math.min(canvas.width, (canvas.height * 4) / 3);
  const left = (canvas.width - wide) / 2;
  const row = canvas.getContext("2d").getImageData(left, canvas.height / 2, wide, 1);
  let number = 0;
  for (let bit = 0; bit < {BITS}; bit++)
    number += (row.data[4 * Math.floor(((bit + 0.5) * wide) / {BITS})] > 128) << bit;
  return number;
}}"""
# From the key's own time stamp to just after the first paint that shows another frame.
TIME_KEYS = """canvas => {
  window.times = [];
  window.onStudioKey = ({ timeStamp }) => {
    const before = canvas.dataset.frame;
    const look = () => requestAnimationFrame(() => {
      if (!canvas.dataset.frame || canvas.dataset.frame === before) return look();
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => times.push(performance.now() - timeStamp);
      port2.postMessage(0);
    });
    look();
  };
}"""


@contextmanager
def studio(browser: Browser, server: Server, dataset: str) -> Iterator[tuple[Page, float]]:
    """The page, and the seconds that it took to show a frame."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(300_000)
    page.add_init_script("addEventListener('keydown', (e) => window.onStudioKey?.(e), true)")
    started = time.monotonic()
    page.goto(f"{server.url}/label?dataset={dataset}")
    page.locator("canvas.picture:not([data-frame=''])").wait_for()
    try:
        yield page, time.monotonic() - started
    finally:
        page.close()
        for job in list_jobs(server.workspace):
            cancel_job(server.workspace, job)


def add_large(workspace: cellwarden.Workspace, data: Path, name: str) -> None:
    """100,000 frames of 640×480, the second half labelled. Each picture bears its number."""
    shot = next(read_video(data / "video/room.mp4", "room", None)).picture()
    picture = cv2.resize(shot, (640, 480))
    with workspace.scratch() as scratch, workspace.write("import") as write:
        intake, files = Intake(workspace.media, scratch), []
        for number in range(PICTURES):
            bits = (number >> np.arange(640) * BITS // 640) & 1
            picture[220:260] = 255 * bits[:, None]
            files.append(intake.add_bytes(to_jpeg(picture)))
        dataset = datasets.create_dataset(write, name, "cell", synthetic=True)
        new = (
            datasets.NewItem(f"{n}.jpg", "day", n, n / 5, files[n % PICTURES], 640, 480, None)
            for n in range(FRAMES)
        )
        ids = datasets.add_items(write, dataset, new)
        datasets.add_splits(write, dataset, dict.fromkeys(ids, "train"), brought=True)
        done = (labels.NewLabel(item, OK) for item in ids[-LABELLED:])
        labels.add_labels(write, dataset, done, labels.SIMULATOR)
        intake.commit()


def stored(workspace: cellwarden.Workspace, name: str) -> dict[int, str | None]:
    frames = datasets.list_items(workspace, datasets.get_dataset(workspace, name))
    return {frame.position: frame.label for frame in frames}


def keys(browser: Browser, server: Server, data: Path) -> dict[str, object]:
    """The search for stretches runs meanwhile, as it does when a new dataset is first opened."""
    add_large(server.workspace, data, "keys")
    with studio(browser, server, "keys") as (page, opening):
        page.locator("canvas.picture").evaluate(TIME_KEYS)
        time.sleep(2)
        for press in range(PRESSES):
            due = time.monotonic() + 1 / RATE
            page.keyboard.press("12"[press % 2])
            time.sleep(max(0, due - time.monotonic()))
        page.get_by_text("All saved").wait_for()
        times = page.evaluate("times")
    median, p95 = np.percentile(times, [50, 95])
    saved = sum(map(bool, stored(server.workspace, "keys").values())) - LABELLED
    return {"median_ms": median, "p95_ms": p95, "labels": saved, "opens_in_s": opening}


def loss(browser: Browser, server: Server, data: Path) -> dict[str, object]:
    """Each key follows from the pixels on screen, so a label on another frame shows as wrong."""
    workspace = server.workspace
    add_large(workspace, data, "loss")
    cellwarden.import_files(workspace, "cell", data / "cell/station", "station")
    steps = [
        Step(kind="train", arguments={"dataset": "station", "name": f"{n}"}) for n in range(30)
    ]
    meant: dict[int, str] = {}
    with studio(browser, server, "loss") as (page, _):
        training = start_job(workspace, new_job(workspace, "Train", steps))
        time.sleep(2)
        canvas, started, warning = page.locator("canvas.picture"), time.monotonic(), ""
        back_at = math.inf
        while len(meant) < PRESSES:
            due = time.monotonic() + 1 / RATE
            if (number := canvas.evaluate(READ_NUMBER)) is not None:
                meant[number] = KO if number.bit_count() % 2 else OK
                page.keyboard.press("2" if meant[number] == KO else "1")
                if len(meant) == 150:
                    page.reload()
                elif len(meant) == 300:
                    server.kill()
                    back_at = time.monotonic() + DOWN_S
            if time.monotonic() > back_at:
                warning, back_at = page.locator(".saving").inner_text(), math.inf
                server.start()
            time.sleep(max(0, due - time.monotonic()))
        seconds = time.monotonic() - started
        page.get_by_text("✓ All saved").wait_for()
        job = get_job(workspace, training.id)
    found = {n: label for n, label in stored(workspace, "loss").items() if n < FRAMES - LABELLED}
    return {
        "lost": sum(found[number] is None for number in meant),
        "wrong": sum(label not in (None, meant.get(n)) for n, label in found.items()),
        "seconds_with_the_reload": seconds,
        "shown_while_down": warning,
        "training": job and job.state,
    }


def room(browser: Browser, server: Server, data: Path, fps: int) -> dict[str, object]:
    """The annotator knows the truth only of the pictures that the studio shows."""

    def truth(number: int) -> str:
        return KO if any(first <= number <= last for first, last in ROOM_VISITS) else OK

    name = f"room{fps}"
    cellwarden.import_files(server.workspace, "cell", data / "video/room.mp4", name, fps=fps)
    with studio(browser, server, name) as (page, _):
        page.get_by_label("Queue").select_option("stretches")
        actions = 1
        page.get_by_text("All alike?").wait_for()
        while not page.get_by_text("Every frame is labelled").count():
            time.sleep(0.6)
            loaded = "all => all.every((image) => image.complete)"
            if page.locator(".curtain").is_visible() or not page.locator("figure img").evaluate_all(
                loaded
            ):
                continue
            shown = [truth(int(n)) for n in page.locator("figcaption span").all_inner_texts()]
            if len(set(shown)) == 1:
                page.keyboard.press("2" if shown[0] == KO else "1")
            else:
                page.locator("figure").nth([s == shown[0] for s in shown].index(False)).click()
            actions += 1
        page.get_by_text("All saved").wait_for()
    found = stored(server.workspace, name)
    right = sum(label == truth(number) for number, label in found.items())
    return {"frames": len(found), "actions": actions, "right": right / len(found)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        served(cellwarden.Workspace(scratch, "script")) as (server, browser),
    ):
        parts = {
            "keys": lambda: keys(browser, server, given.data),
            "loss": lambda: loss(browser, server, given.data),
            "room": lambda: {f"{n} fps": room(browser, server, given.data, n) for n in (5, 10)},
        }
        try:
            for part in given.parts or PARTS:
                print(part, json.dumps(parts[part](), ensure_ascii=False), flush=True)
        finally:
            while any(job.state == "running" for job in list_jobs(server.workspace)):
                time.sleep(0.5)


if __name__ == "__main__":
    main()
