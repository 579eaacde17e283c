"""Measures patch-memory, with its defaults, through the product's own API and command line.

    python benchmarks/cell.py DATA [PART ...]

DATA holds cell/{station,walkway,robot}, video/room.mp4 and procedure/scoop.
Times need a machine at rest.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import cell_footage as footage
import numpy as np
from commands import cost_of
from peers.environment import peer_python

import cellwarden
from cellwarden.demo.cell import region_mask
from cellwarden.media.images import Mask, Picture
from cellwarden.workspace.datasets import get_dataset, list_items

SCENES = ("station", "walkway", "robot")
PARTS = ("accuracy", "contamination", "room", "demo", "clutter", "latency", "training", "large")
HERE = Path(__file__).parent
# The two sides take turns, so that a change in the machine's load falls on both.
ROUNDS = 5


class Bench:
    def __init__(self, data: Path, scratch: Path, peer: Path, seed: int) -> None:
        self.data, self.scratch, self.peer, self.seed = data, scratch, peer, seed
        self.workspace = cellwarden.Workspace(scratch / "workspace")
        self._trained: dict[str, cellwarden.Monitor] = {}

    def accuracy(self) -> None:
        rng = np.random.default_rng(self.seed)
        for scene in SCENES:
            monitor, frames = self._scene(scene), self._test_frames(scene)
            report(scene, monitor, frames)
            changed = ((label, footage.disturbed(picture, rng)) for label, picture in frames)
            report(f"{scene}, disturbed", monitor, changed)

    def contamination(self) -> None:
        for scene in SCENES:
            for kind in ("scattered", "contiguous"):
                name = f"{scene}-{kind}"
                folder = self.scratch / name
                planted = footage.contaminate(
                    self.data / "cell" / scene, folder, kind != "scattered"
                )
                monitor = self._train(name, folder)
                items = list_items(self.workspace, get_dataset(self.workspace, name))
                named = {Path(i.name).name for i in items if i.id in monitor.run.record.suspects}
                found = f"{len(named & planted)}/{len(planted)} found, {len(named - planted)} more"
                report(f"{name} ({found})", monitor, self._test_frames(scene))

    def room(self) -> None:
        video, start = self.data / "video/room.mp4", footage.ROOM_TEST_FROM
        footage.write_empty_room(video, self.scratch / "room")
        monitor = self._train("room", self.scratch / "room", stills_fps=footage.ROOM_FPS)
        frames = np.array(
            [f.verdict.unsafe for f in cellwarden.score(self.workspace, monitor, video)]
        )
        stops = monitor.rule.stops(frames, np.arange(len(frames)) / footage.ROOM_FPS)
        empty = [index for index in range(start, len(frames)) if footage.room_is_empty(index)]
        visits = [stops[a : b + 1] for a, b in footage.ROOM_VISITS if a >= start]
        delays = [int(visit.argmax()) / footage.ROOM_FPS for visit in visits if visit.any()]
        print(
            f"room: {len(delays)}/{len(visits)} intrusions stopped, after {delays} s; "
            f"of {len(empty)} empty frames, {frames[empty].sum()} unsafe, "
            f"{stops[empty].sum()} stopped"
        )

    def demo(self) -> None:
        folder = self.scratch / "demo"
        frames = list(footage.write_demo(folder, self.seed))
        report("demo, with its mask", self._train("demo", folder, region_mask()), frames)
        report("demo, with no mask", self._train("demo-whole", folder), frames)

    def clutter(self) -> None:
        """A real moving robot, with pieces of another scene's photographs dropped in."""
        cycles, rng = self.data / "procedure/scoop", np.random.default_rng(self.seed)
        monitor = self._train("scoop", cycles / "train/ok")
        normal = footage.watch(cycles / "test/ok/cycle-4.mp4")
        photographs = [footage.read(p) for p in footage.stills(self.data / "cell/robot/test/toys")]
        littered = [("object", footage.with_scrap(frame, photographs, rng)) for frame in normal]
        report("scoop", monitor, [*(("ok", frame) for frame in normal), *littered])

    def latency(self) -> None:
        python = peer_python(self.peer)
        for scene in SCENES:
            monitor, root = self._scene(scene), self.data / "cell" / scene
            pictures = [footage.read(path) for path in footage.stills(root / "test/ok")]
            command = [
                python,
                "-Wignore",
                HERE / "peers/padim.py",
                root / "train/ok",
                root / "test/ok",
            ]
            ours, theirs = [], []
            with subprocess.Popen(
                list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            ) as peer:
                assert peer.stdin is not None
                assert peer.stdout is not None
                if not peer.stdout.readline():
                    sys.exit("The peer did not start.")
                for _ in range(ROUNDS):
                    print(file=peer.stdin, flush=True)
                    theirs += json.loads(peer.stdout.readline())
                    ours += [monitor.judge(picture).ms for picture in pictures]
            mine, padim = np.median(ours), np.median(theirs)
            print(f"{scene}: {mine:.1f} ms a frame, PaDiM {padim:.1f} ms: {mine / padim:.2f} times")

    def training(self) -> None:
        for scene in SCENES:
            self._time_training(f"{scene}-cold", self.data / "cell" / scene / "train/ok")

    def large(self) -> None:
        footage.write_many(self.data / "cell/station", self.scratch / "large", 20_000)
        self._time_training("large", self.scratch / "large")

    def _time_training(self, name: str, folder: Path) -> None:
        """A cold `cellwarden train`, in wall time."""
        frames = self._import(name, folder)
        cost = cost_of(self.workspace.folder, "train", name, "--name", name)
        print(f"{name}, {frames:,} frames: {cost}")

    def _import(self, name: str, folder: Path, stills_fps: float | None = None) -> int:
        return cellwarden.import_files(
            self.workspace, "cell", folder, name, label="ok", split="train", stills_fps=stills_fps
        ).added

    def _train(
        self, name: str, folder: Path, mask: Mask | None = None, stills_fps: float | None = None
    ) -> cellwarden.Monitor:
        if name not in self._trained:
            self._import(name, folder, stills_fps)
            if mask is not None:
                cellwarden.set_mask(self.workspace, name, mask)
            cellwarden.train(self.workspace, name, name, settings={"seed": self.seed})
            self._trained[name] = cellwarden.Monitor(self.workspace, name)
        return self._trained[name]

    def _scene(self, scene: str) -> cellwarden.Monitor:
        return self._train(scene, self.data / "cell" / scene / "train/ok")

    def _test_frames(self, scene: str) -> list[tuple[str, Picture]]:
        paths = sorted((self.data / "cell" / scene / "test").glob("*/*.jpg"))
        return [(path.parent.name, footage.read(path)) for path in paths]


def report(title: str, monitor: cellwarden.Monitor, frames: Iterable[tuple[str, Picture]]) -> None:
    """For each label, the frames called unsafe, and its worst score over the threshold."""
    shares = defaultdict(list)
    for label, picture in frames:
        shares[label].append(monitor.judge(picture).score / monitor.rule.threshold)
    counts = []
    for label, found in sorted(shares.items()):
        worst = max(found) if label == "ok" else min(found)
        counts.append(f"{label} {sum(share > 1 for share in found)}/{len(found)} ({worst:.2f})")
    print(f"{title} [{monitor.run.record.facts['Precision']}]: {', '.join(counts)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; or all")
    parser.add_argument("--peer", type=Path, default=HERE.parent / ".venv-peer")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part is named {unknown.pop()}")
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.data, Path(scratch), given.peer.absolute(), given.seed)
        for part in given.parts or PARTS:
            print(f"\n## {part}", flush=True)
            getattr(bench, part)()


if __name__ == "__main__":
    main()
