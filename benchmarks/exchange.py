"""Times the export of 100,000 labels in each format, and the import of each export.

    python benchmarks/exchange.py [--frames N] [--boxes N] [--import-again]

Each export is the whole command, from the start of its process. Beside it stands the time that
`cp -r` takes for the same files, since most of an export is the disk's work.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cellwarden.importing.files import add_frames
from cellwarden.importing.frames import Incoming
from cellwarden.items import Box
from cellwarden.media.images import to_jpeg
from cellwarden.workspace.datasets import NewItem
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.store import Intake
from cellwarden_annotations.exporting import FORMATS

WIDTH, HEIGHT = 384, 288


def fill(workspace: Workspace, frames: int, boxes: int) -> int:
    """Frames of the size of a thermal camera's, each a file of its own. Returns one's bytes."""
    rng = np.random.default_rng(0)
    grey = np.linspace(40, 200, WIDTH) + rng.normal(0, 3, (HEIGHT, WIDTH))
    jpeg = to_jpeg(np.dstack([grey.astype(np.uint8)] * 3), 75)
    corners = rng.uniform(0, (WIDTH - 20, HEIGHT - 40), (frames, boxes, 2)).round(2).tolist()
    with workspace.scratch() as scratch:
        intake, incoming = Intake(workspace.media, scratch), []
        for number, own in enumerate(corners):
            recording, position = f"shift-{number // 1000}", number % 1000
            sha256 = intake.add_bytes(jpeg + str(number).encode())  # decoders stop at the end mark
            name = f"{recording}_{position:04d}.jpg"
            item = NewItem(name, recording, position, position / 5, sha256, WIDTH, HEIGHT, None)
            drawn = tuple(Box("person", x, y, x + 20, y + 40) for x, y in own)
            incoming.append(Incoming(item, None, None, drawn))
        add_frames(workspace, "thermal", "large", incoming, intake)
    return len(jpeg)


def timed(*command: object) -> str:
    os.sync()  # or the step before is still being written
    started, cpu = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return f"{time.perf_counter() - started:5.1f} s ({sum(os.times()[2:4]) - cpu:4.1f} s of CPU)"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the export of a large dataset.")
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--boxes", type=int, default=1, help="on each frame")
    parser.add_argument("--formats", nargs="+", default=list(FORMATS))
    parser.add_argument("--import-again", action="store_true")
    asked = parser.parse_args()
    cellwarden = [sys.executable, "-m", "cellwarden_app", "-w"]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        size = fill(Workspace(root / "workspace"), asked.frames, asked.boxes)
        print(f"{asked.frames:,} frames of {size / 1000:.0f} kB, {asked.boxes} boxes on each")
        for name in asked.formats:
            out = root / name
            export = ["export", "large", "--format", name, "--out", out]
            said = f"{name:8} export {timed(*cellwarden, root / 'workspace', *export)}"
            said += f"   cp -r {timed('cp', '-r', out, root / f'{name}-copy')}"
            if asked.import_again:
                again = [root / f"{name}-workspace", "import", "thermal", out, "--name", "large"]
                said += f"   import {timed(*cellwarden, *again)}"
            print(said, flush=True)


if __name__ == "__main__":
    main()
