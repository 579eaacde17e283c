"""The paper's protocol: frames dealt at random, 70% to learn from and 30% to measure on.

Near copies then land on both sides, so the figure flatters. The model that is trained for it has
seen test frames, and is thrown away.
"""

import time

import numpy as np
from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import get_model, require
from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.detector import DetectorSettings
from cellwarden.thermal.precision import rank
from cellwarden.thermal.report import Precision
from cellwarden.thermal.training import fit
from cellwarden.workspace.datasets import list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import list_boxes
from cellwarden.workspace.records import Ledger
from cellwarden.workspace.runs import Run, get_run

LEARNED_SHARE = 0.7


class PaperSplit(BaseModel, frozen=True):
    run: str
    random: Precision

    @property
    def summary(self) -> str:
        return (
            f"Split at random, as in the paper, the settings of '{self.run}' give AP50 "
            f"{self.random.ap50:.3f} and AP50-95 {self.random.ap50_95:.3f}."
        )


_TRIALS = Ledger("thermal-paper-split", PaperSplit)


def try_paper_split(workspace: Workspace, run: str, *, progress: Progress = SILENT) -> PaperSplit:
    """Train once more with the run's settings, which takes as long as the run did."""
    started, found = time.monotonic(), get_run(workspace, run)
    require(("thermal",), found.dataset.channel, found.name, "The paper's random split")
    model = get_model("thermal", found.record.model)
    settings = model.Settings.model_validate(found.record.settings)
    assert isinstance(settings, DetectorSettings)
    with workspace.read():
        boxes = list_boxes(workspace, found.dataset)
        frames = [item for item in list_items(workspace, found.dataset) if item.id in boxes]
    frames = [frames[at] for at in np.random.default_rng(settings.seed).permutation(len(frames))]
    border = round(LEARNED_SHARE * len(frames))
    learned, held = frames[:border], frames[border:]
    if not any(boxes[frame.id] for frame in held):
        raise InputError(
            f"'{found.dataset.name}' has too few frames with boxes to split at random."
        )
    detector, _ = fit(workspace, model, settings, learned, held, boxes, started, progress)
    seen = [
        detector.detect(workspace.media.picture(frame.sha256)).boxes
        for frame in progress.track("Judging the other 30%", held)
    ]
    rankings = rank([Boxes.drawn(boxes[frame.id]) for frame in held], seen)
    trial = PaperSplit(run=found.name, random=Precision.of(rankings))
    with workspace.write("evaluate") as write:
        _TRIALS.put(write, {str(found.id): trial})
        write.detail = {"run": found.name, "check": "the paper's random split"}
    return trial


def latest_paper_split(workspace: Workspace, run: Run) -> PaperSplit | None:
    return _TRIALS.values(workspace).get(str(run.id))
