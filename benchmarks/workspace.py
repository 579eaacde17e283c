"""Times the command's start, and imports of 1080p footage beside their bare cost.

python benchmarks/workspace.py
"""

import hashlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

import cellwarden
from cellwarden.demo.cell import recordings
from cellwarden.media.images import read_picture, to_jpeg

STILLS, VIDEO_FRAMES, FULL_HD = 600, 900, (1920, 1080)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def cost(work: Callable[[], object]) -> str:
    started = time.process_time()
    return f"{seconds(work):.1f} s ({time.process_time() - started:.1f} s of CPU)"


def write_footage(folder: Path) -> None:
    shots = [cv2.resize(shot.picture, FULL_HD) for shot in recordings()[0].shots()]
    (folder / "stills").mkdir()
    for number in range(STILLS):
        picture = np.roll(shots[number % len(shots)], number // len(shots), axis=1)
        (folder / "stills" / f"a_{number}.jpg").write_bytes(to_jpeg(picture))
    with av.open(str(folder / "shift.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=30, options={"preset": "superfast"})
        stream.cctx.width, stream.cctx.height = FULL_HD
        for number in range(VIDEO_FRAMES):
            picture = shots[number // 3 % len(shots)]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())


def bare_stills(folder: Path) -> None:
    for path in folder.iterdir():
        hashlib.sha256(path.read_bytes())
        read_picture(path)


def bare_video(path: Path) -> None:
    hashlib.sha256(path.read_bytes())
    with av.open(str(path)) as container:
        container.streams.video[0].cctx.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def main() -> None:
    command = [str(Path(sys.executable).with_name("cellwarden")), "--help"]
    starts = [seconds(lambda: subprocess.check_output(command)) for _ in range(9)]
    print(f"cellwarden --help: {statistics.median(starts):.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_footage(folder)
        workspace, import_files = cellwarden.Workspace(folder / "work"), cellwarden.import_files
        for name, bare in (("stills", bare_stills), ("shift.mp4", bare_video)):
            floor = cost(partial(bare, folder / name))
            ours = cost(partial(import_files, workspace, "cell", folder / name, name, label="ok"))
            print(f"{name}: imported in {ours}; read, hashed and decoded in {floor}")


if __name__ == "__main__":
    main()
