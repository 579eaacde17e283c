"""Measures the paper's models and explanations, through the product's own API.

    python benchmarks/contrastive.py DATA [PART ...] [--scene S]... [--minutes N] [--workspace W]

DATA holds cell/{station,walkway,robot} and cell-masks/walkway. With --workspace, runs are kept, and
a later call goes on from them. Times, and anything trained to a budget, need a machine at rest.
"""

import argparse
import os
import platform
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import cellwarden
from cellwarden.analysis.explainer import ABLATION, SALIENCY, Explainer
from cellwarden.analysis.explaining import check_explanations
from cellwarden.analysis.latents import unseen_test_frames
from cellwarden.analysis.pairs import pair_matrix
from cellwarden.cell.contrastive.ablation import GRID
from cellwarden.evaluating import latest_reports
from cellwarden.items import OK
from cellwarden.viewing import Viewer
from cellwarden.workspace.datasets import find_dataset
from cellwarden.workspace.runs import Run, list_runs

SCENES = ("station", "walkway", "robot")
PARTS = ("contrastive", "hybrid", "pasted", "maps", "pointing", "matrix")
# The paper's six cannot all be downloaded everywhere, and the matrix's time does not depend on
# which encoders made the latents.
SIX = [(encoder, seed) for encoder in ("resnet18", "efficientnet_b0") for seed in (1, 2, 3)]


class Bench:
    def __init__(self, options: argparse.Namespace, workspace: Path) -> None:
        self.options, self.workspace = options, cellwarden.Workspace(workspace)

    def contrastive(self, scene: str) -> None:
        self._report(self._single(scene))

    def hybrid(self, scene: str) -> None:
        """The first encoder is the contrastive run's, so the budget goes to the second."""
        self._single(scene)
        both = [self.options.encoder, self.options.second]
        self._report(self._run(scene, "hybrid", "+".join(both), encoders=both))

    def pasted(self, scene: str) -> None:
        """What it costs to have no Ko frames, and what pasted people add to real ones."""
        for people in ("pasted", "real"):
            self._report(self._single(scene, people=people))

    def maps(self, scene: str) -> None:
        run = self._single(scene)
        viewer = Viewer(self.workspace, run.name)
        unsafe = [f for f in unseen_test_frames(self.workspace, run) if f.label != OK]
        count = self.options.frames
        for frame in (unsafe[int((at + 0.5) * len(unsafe) / count)] for at in range(count)):
            picture = self.workspace.media.picture(frame.sha256)
            explainer = Explainer(self.workspace, viewer, picture, frame.id)
            fast, exact = (explainer.map(ABLATION, exact=exact) for exact in (False, True))
            saliency_ms = median(explainer.map(SALIENCY).ms for _ in range(3))
            print(
                f"{run.name}, {frame.name}: ablation {fast.ms:.0f} ms, {exact.ms / fast.ms:.1f} "
                f"times faster than the exact map of {GRID[0] * GRID[1]:,} patches, correlation "
                f"{np.corrcoef(fast.values.ravel(), exact.values.ravel())[0, 1]:.3f}; "
                f"saliency {saliency_ms:.0f} ms"
            )

    def pointing(self, scene: str) -> None:
        if (masks := self.options.data / "cell-masks" / scene).is_dir():
            for run in (self._single(scene), self._run(scene, "patch-memory", "default")):
                check = check_explanations(self.workspace, run.name, masks=masks, frames=60)
                print(f"{run.name}: {check.pointing_sentence}")

    def matrix(self, scene: str) -> None:
        runs = [
            self._run(scene, "contrastive", f"{name}-short", encoders=[name], epochs=4, seed=seed)
            for name, seed in SIX
        ]
        pair_matrix(self.workspace, runs)  # stores the test frames' latents
        started = time.perf_counter()
        matrix = pair_matrix(self.workspace, runs)
        print(f"{scene}: {matrix.summary} In {time.perf_counter() - started:.1f} s.")

    def _single(self, scene: str, **settings: Any) -> Run:
        encoder = self.options.encoder
        return self._run(scene, "contrastive", encoder, encoders=[encoder], **settings)

    def _run(self, scene: str, model: str, about: str, encoders: Any = (), **settings: Any) -> Run:
        if not find_dataset(self.workspace, scene):
            cellwarden.import_files(
                self.workspace, "cell", self.options.data / "cell" / scene, scene
            )
        settings = {"minutes": self.options.minutes, "seed": self.options.seed} | settings
        name = " ".join([scene, model, about, *(f"{k}={v}" for k, v in settings.items())])
        if kept := list_runs(self.workspace, name):
            return kept[0]
        return cellwarden.train(
            self.workspace, scene, name, model=model, encoders=encoders, settings=settings
        )

    def _report(self, run: Run) -> None:
        report = latest_reports(self.workspace).get(run.id)
        report = report or cellwarden.evaluate(self.workspace, run.name)
        areas = ", ".join(f"{k} {found.pr_auc:.4f}" for k, found in report.categories.items())
        print(
            f"{run.name}: PR-AUC {report.overall.pr_auc:.4f} ({areas}); caught "
            f"{report.overall.frames_caught} of {report.overall.frames} frames, with "
            f"{report.normal.false_alarms} of {report.normal.frames} false alarms; trained in "
            f"{run.record.seconds:.0f} s; {report.ms:.0f} ms a frame",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; without any, all")
    parser.add_argument("--scene", action="append", help="a folder in DATA/cell; without any, all")
    parser.add_argument("--minutes", type=float, default=3.0, help="for each encoder")
    parser.add_argument("--encoder", default="resnet18")
    parser.add_argument("--second", default="densenet201", help="the hybrid's other encoder")
    parser.add_argument("--frames", type=int, default=2, help="of each scene, for the exact map")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workspace", type=Path)
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, options.workspace or Path(scratch))
        for part in options.parts or PARTS:
            for scene in options.scene or SCENES:
                getattr(bench, part)(scene)


if __name__ == "__main__":
    main()
