"""The footage that the cell benchmark derives from the public data and the simulator."""

import shutil
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from cellwarden.demo.cell import recordings
from cellwarden.items import KO, OK, TEST
from cellwarden.media.images import Picture, read_picture
from cellwarden.media.video import read_video

# The frames of room.mp4 that show a person, from the data's README.
ROOM_VISITS = ((60, 200), (227, 449), (502, 700), (745, 870), (921, 1201), (1235, 1361))
ROOM_TEST_FROM, ROOM_FPS = 745, 10
# Those spans are model-labelled: half a second either side counts as neither empty nor occupied.
ROOM_DOUBT = 5


def stills(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jpg"))


def read(path: Path) -> Picture:
    return read_picture(path, path.name)


def write(path: Path, picture: Picture) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 95])


def disturbed(picture: Picture, rng: Generator) -> Picture:
    """0.7 to 1.2 times as bright, lit unevenly, shifted 1% each way, with noise.

    It shares no code with the training's own disturbances, so as not to test a model on them.
    """
    height, width = picture.shape[:2]
    across, down = rng.choice([-0.01, 0.01], 2) * (width, height)
    move = np.array([[1, 0, across], [0, 1, down]])
    moved = cv2.warpAffine(picture, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    angle = rng.uniform(0, 2 * np.pi)
    light = rng.uniform(0.7, 1.2) * (1 + 0.2 * (x * np.cos(angle) + y * np.sin(angle)))
    return (moved * light[..., None] + rng.normal(0, 5, moved.shape)).clip(0, 255).astype(np.uint8)


def contaminate(scene: Path, out: Path, contiguous: bool) -> set[str]:
    """`train/ok` with 2% of it replaced by frames of a person, under the names returned."""
    shutil.copytree(scene / "train/ok", out / "train/ok", copy_function=shutil.copyfile)
    normal, people = stills(out / "train/ok"), stills(scene / "train/ko")
    count = round(0.02 * len(normal))

    def pick(paths: list[Path]) -> list[Path]:
        step = 1 if contiguous else len(paths) // count
        return paths[len(paths) // 5 :: step][:count]

    for place, person in zip(pick(normal), pick(people), strict=True):
        shutil.copyfile(person, place)
    return {path.name for path in pick(normal)}


def watch(video: Path) -> list[Picture]:
    return [frame.picture() for frame in read_video(video, video.name, 5)]


def with_scrap(picture: Picture, photographs: list[Picture], rng: Generator) -> Picture:
    """With an oval from one of `photographs`, a tenth of the frame's height long, anywhere.

    It shares no code with the generated things that the training learns from.
    """
    side = round(0.1 * len(picture))
    source = photographs[rng.integers(len(photographs))]
    y, x = rng.integers(0, np.array(source.shape[:2]) - 2 * side)
    scrap = cv2.resize(source[y : y + 2 * side, x : x + 2 * side], (side, side))
    oval = ((side / 2, side / 2), (side, side * rng.uniform(0.6, 1)), rng.uniform(0, 180))
    shown = cv2.ellipse(np.zeros((side, side), np.uint8), oval, 1, -1) > 0
    y, x = rng.integers(0, np.array(picture.shape[:2]) - side)
    littered = picture.copy()
    littered[y : y + side, x : x + side][shown] = scrap[shown]
    return littered


def room_is_empty(index: int) -> bool:
    return not any(a - ROOM_DOUBT <= index <= b + ROOM_DOUBT for a, b in ROOM_VISITS)


def write_empty_room(video: Path, out: Path) -> None:
    for frame in islice(read_video(video, video.name, None), ROOM_TEST_FROM):
        if room_is_empty(frame.index):
            write(out / f"train/ok/room_{frame.index:05}.jpg", frame.picture())


def write_demo(out: Path, seed: int) -> Iterator[tuple[str, Picture]]:
    """Writes the simulator's Ok frames to learn from; yields its test frames with their labels.

    Objects are labelled by their longer side, as a share of the height of the frame.
    """
    for recording in recordings(seed):
        for shot in recording.shots():
            if recording.split == TEST:
                label = shot.label
                if label not in (OK, KO):
                    size = max(
                        max(b.x1 - b.x0, b.y1 - b.y0) for b in shot.boxes if b.label == label
                    )
                    share = size / len(shot.picture)
                    label = "objects up to 0.125" if share <= 0.125 else "larger objects"
                yield label, shot.picture
            elif shot.label == OK:
                write(out / f"train/ok/{recording.name}_{shot.position:05}.jpg", shot.picture)


def write_many(scene: Path, out: Path, count: int) -> None:
    """`count` distinct frames in recordings of 2,000: `train/ok` over and over, under noise."""
    rng = np.random.default_rng(0)
    pictures = [read(path) for path in stills(scene / "train/ok")]
    noises = rng.integers(0, 4, (count // len(pictures) + 1, *pictures[0].shape), np.uint8)
    for number, picture in enumerate(islice(cycle(pictures), count)):
        noisy = np.asarray(cv2.add(picture, noises[number // len(pictures)]))
        write(out / f"train/ok/day{number // 2000}x_{number:05}.jpg", noisy)
