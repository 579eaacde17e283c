"""The data check: how fast its page is on many frames, and which planted faults it finds.

python benchmarks/data_check.py speed [--frames 50000] [--workspace KEPT]
python benchmarks/data_check.py planted FOLDER...
"""

import argparse
import io
import tempfile
import time
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import Page
from serving import served

from cellwarden.analysis.checking import check_data
from cellwarden.cell.likeness import Sketches
from cellwarden.evaluation import findings
from cellwarden.importing.files import add_frames, import_files
from cellwarden.importing.frames import Incoming
from cellwarden.items import KO, OK, TEST, TRAIN, Item
from cellwarden.media.images import Picture, to_jpeg
from cellwarden.progress import SILENT
from cellwarden.workspace.datasets import NewItem, find_dataset, get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.store import Intake

NAME, WIDTH, HEIGHT, PER_RECORDING = "many", 160, 90, 1000
PLANTED = 8
# The median time of one redraw, and of one search for the point under the pointer.
TIME_IN_BROWSER = """top => {
    const map = top.getRootNode().frameMap;
    const time = (work) => Array.from({ length: 21 }, () => {
        const start = performance.now();
        work();
        return performance.now() - start;
    }).sort((a, b) => a - b)[10];
    return [time(() => map.draw()), time(() => map.nearest(300, 200))];
}"""


def generate(workspace: Workspace, count: int) -> None:
    """An arm that swings over a floor, and a person in a fifth of the frames."""
    rng = np.random.default_rng(0)
    floor = cv2.GaussianBlur(rng.uniform(0, 255, (HEIGHT, WIDTH, 3)), (0, 0), 2).astype(np.uint8)
    with workspace.scratch() as scratch:
        intake, frames = Intake(workspace.media, scratch), []
        for number in range(count):
            day, at = divmod(number, PER_RECORDING)
            picture, label = floor.copy(), KO if at % 100 >= 80 else OK
            hand = 80 + int(60 * np.sin(number / 17)), 45 + int(35 * np.cos(number / 29))
            cv2.line(picture, (80, 45), hand, (230, 140, 30), 7)
            if label == KO:
                cv2.circle(picture, rng.integers(10, (150, 80)).tolist(), 9, (20, 20, 60), -1)
            noisy = cv2.add(picture, rng.integers(0, 6, picture.shape, np.uint8))
            sha256 = intake.add_bytes(to_jpeg(np.asarray(noisy)))
            item = NewItem(f"{number}.jpg", f"day{day}", at, at / 10, sha256, WIDTH, HEIGHT, None)
            frames.append(Incoming(item, label, TEST if day % 5 == 4 else TRAIN))
        add_frames(workspace, "cell", NAME, frames, intake, synthetic=True)


def speed(workspace: Workspace, count: int) -> None:
    if not find_dataset(workspace, NAME):
        generate(workspace, count)
    started = time.perf_counter()
    print(check_data(workspace, NAME).summary)
    print(f"check_data: {time.perf_counter() - started:.0f} s")
    with served(workspace) as (server, browser):
        use(browser.new_page(viewport={"width": 1400, "height": 1200}), server.url)


def use(page: Page, url: str) -> None:
    page.set_default_timeout(120_000)
    area, opened = page.get_by_role("img", name="Map of the frames"), []
    for _ in range(4):
        page.goto(f"{url}/datasets?view=Import")
        page.get_by_text("Train on it").wait_for()
        page.wait_for_selector('[data-test-script-state="notRunning"]')
        started = time.perf_counter()
        page.get_by_role("link", name="Data check").click()
        area.wait_for()
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        opened.append(time.perf_counter() - started)
    print(f"Opens in {opened[0]:.2f} s on a new server, then {median(opened[1:]):.2f} s (target 2)")
    print("Redraw {:.1f} ms, hover {:.1f} ms".format(*area.evaluate(TIME_IN_BROWSER)))

    started = time.perf_counter()
    page.get_by_text("Split", exact=True).click()
    page.get_by_role("button", name="train (").wait_for()
    print(f"Another colouring: {time.perf_counter() - started:.2f} s")
    box = area.bounding_box()
    assert box
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    for across in (0, 1):
        page.mouse.move(box["x"] + 5 + across * (box["width"] - 10), box["y"] + box["height"] - 5)
    started = time.perf_counter()
    page.mouse.up()
    chosen = page.get_by_text("frames chosen").inner_text()
    print(f"Lasso, {chosen}: {time.perf_counter() - started:.2f} s")


def planted(workspace: Workspace, folder: Path) -> None:
    import_files(workspace, "cell", folder, folder.name)
    frames = list_items(workspace, get_dataset(workspace, folder.name))
    pictures = {frame.id: workspace.media.picture(frame.sha256, at_least=192) for frame in frames}
    rng = np.random.default_rng(0)

    def found(frames: list[Item], changed: dict[int, Picture]) -> list[set[int]]:
        """Frames unlike train, near copies, and wrong labels."""
        read = (pictures | changed).__getitem__
        like = Sketches(frames, lambda frame: read(frame.id), None, SILENT).likeness()
        calm = findings.LEAST_STRANGENESS
        labels = findings.wrong_labels(frames, like.strangeness, like.nearest, calm)
        every = findings.resemblance(frames, like), findings.near_copies(frames, like), labels
        return [{frame.id for frame in finding.frames} for finding in every]

    def drawn(label: str, split: str | None = None) -> list[Item]:
        own = [f for f in frames if f.label == label and split in (None, f.split)]
        return [own[at] for at in rng.choice(len(own), PLANTED, replace=False)]

    print(f"{folder.name}: {sum(map(len, found(frames, {})))} of {len(frames)} flagged as it is")
    test = {frame.id for frame in frames if frame.split == TEST and frame.label == OK}
    for way, change in (
        ("moved by a tenth", lambda picture: np.roll(picture, picture.shape[1] // 10, axis=1)),
        ("30% darker", lambda picture: (picture * 0.7).astype(np.uint8)),
    ):
        unlike = found(frames, {item: change(pictures[item]) for item in test})[0]
        print(f"  test {way}: {len(unlike)} of {len(test)} Ok frames")
    for label in (OK, KO):
        copies, saved = [], {}
        for at, frame in enumerate(drawn(label, TRAIN)):
            copies.append(frame._replace(id=-1 - at, recording=f"~{at}", split=TEST))
            again = Image.open(io.BytesIO(to_jpeg(workspace.media.picture(frame.sha256), 80)))
            again.draft("RGB", pictures[frame.id].shape[1::-1])
            saved[-1 - at] = np.asarray(again)
        print(f"  {label} saved again: {len(found(frames + copies, saved)[1] & set(saved))} of 8")
    flips = {f.id: OK for f in drawn(KO)} | {f.id: KO for f in drawn(OK)}
    wrong = found([f._replace(label=flips.get(f.id, f.label)) for f in frames], {})[2]
    print(f"  wrong labels: {len(wrong & set(flips))} of 16, and {len(wrong - set(flips))} others")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "planted"])
    parser.add_argument("folders", nargs="*", type=Path, help="As [SPLIT/]LABEL/FRAME.")
    parser.add_argument("--frames", type=int, default=50_000)
    parser.add_argument("--workspace", help="Kept, so that the frames are made and checked once.")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(asked.workspace or scratch)
        if asked.what == "speed":
            speed(workspace, asked.frames)
        for folder in asked.folders:
            planted(workspace, folder)


if __name__ == "__main__":
    main()
