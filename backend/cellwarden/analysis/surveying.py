"""Looking through a dataset ahead of its annotators: what is novel, and what a run makes of it.

The results are files beside the record, since they can be computed again and are no labels.
"""

import json
import os
import time
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from cellwarden.analysis.novelty import novelty, stretch_starts
from cellwarden.cell.nearest import sketch
from cellwarden.errors import InputError
from cellwarden.items import Box, Item
from cellwarden.masking import get_mask
from cellwarden.parallel import in_threads
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.registry import WITH_FRAMES, require
from cellwarden.scoring import Monitor
from cellwarden.workspace.datasets import Dataset, count_items, get_dataset, list_items, mask_sha256
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, get_run

LIKENESS = np.dtype([("item", "i8"), ("novelty", "f4"), ("starts", "?")])
VERDICTS = np.dtype([("item", "i8"), ("score", "f4"), ("x", "f4"), ("y", "f4")])
"""`x` and `y` are the heatmap's peak in pixels, or NaN."""

# A run takes half an hour over 100,000 frames, and its first suggestions are of use at once.
_SAVE_EVERY_S = 5.0
# Four times a sketch's width: a JPEG decodes quickly at that size.
_DECODED_WIDTH = 192
_NICENESS = 10
_MASK = "likeness-mask.txt"


@dataclass(frozen=True)
class Survey:
    summary: str


def survey(
    workspace: Workspace,
    dataset: str,
    run: str | None = None,
    *,
    yielding: bool = False,
    progress: Progress = SILENT,
) -> Survey:
    """Find the stretches of like frames and, with `run`, judge every frame. Nothing twice.

    `yielding` lowers this process's priority for good: for a job beside a person who is labelling.
    """
    if yielding and hasattr(os, "nice"):
        os.nice(_NICENESS)
    found = get_dataset(workspace, dataset)
    require(WITH_FRAMES, found.channel, found.name, "Looking through footage")
    judge = suggesting_run(workspace, found, run) if run else None
    frames = list_items(workspace, found)
    folder = survey_file(workspace, found).parent
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "likeness.lock"):
        if not is_surveyed(workspace, found):
            _save(survey_file(workspace, found), _compare(workspace, found, frames, progress))
            (folder / _MASK).write_text(mask_sha256(workspace, found) or "")
    stretches = int(read_survey(workspace, found)["starts"].sum())
    said = f"{counted(len(frames), 'frame')} of '{found.name}' form {stretches:,} like stretches."
    if judge:
        with FileLock(folder / f"run-{judge.id}.lock"):
            _judge(workspace, found, judge, frames, progress)
        said += f" '{judge.name}' has judged them."
    return Survey(said)


def is_surveyed(workspace: Workspace, dataset: Dataset, run: Run | None = None) -> bool:
    """Whether all frames are compared under the present mask and, with `run`, judged."""
    with workspace.read():
        frames = sum(count.frames for count in count_items(workspace, dataset))
        mask = mask_sha256(workspace, dataset) or ""
    under = survey_file(workspace, dataset).with_name(_MASK)
    complete = all(len(read_survey(workspace, dataset, of)) == frames for of in (None, run))
    return complete and under.exists() and under.read_text() == mask


def suggesting_run(workspace: Workspace, dataset: Dataset, name: str) -> Run:
    run = get_run(workspace, name)
    if run.dataset.channel != dataset.channel:
        raise InputError(
            f"'{run.name}' is a {run.dataset.channel} run: it cannot suggest labels for "
            f"the {dataset.channel} dataset '{dataset.name}'."
        )
    return run


def survey_file(workspace: Workspace, dataset: Dataset, run: Run | None = None) -> Path:
    name = f"run-{run.id}" if run else "likeness"
    return workspace.folder / "surveys" / str(dataset.id) / f"{name}.npy"


def read_survey(workspace: Workspace, dataset: Dataset, run: Run | None = None) -> NDArray[Any]:
    """Rows of `LIKENESS` or, with `run`, of `VERDICTS`, for the frames surveyed so far."""
    try:
        return np.load(survey_file(workspace, dataset, run))
    except (FileNotFoundError, ValueError, EOFError):  # a damaged one is computed again
        return np.empty(0, VERDICTS if run else LIKENESS)


def read_suggested_boxes(
    workspace: Workspace, dataset: Dataset, run: Run
) -> dict[int, tuple[Box, ...]]:
    """What a detector found, by item. A frame in which it found nothing is left out."""
    try:
        found = json.loads(survey_file(workspace, dataset, run).with_suffix(".json").read_bytes())
    except FileNotFoundError:
        return {}
    return {int(item): tuple(Box(*box) for box in boxes) for item, boxes in found.items()}


def _compare(
    workspace: Workspace, dataset: Dataset, frames: list[Item], progress: Progress
) -> NDArray[Any]:
    mask = get_mask(workspace, dataset)

    def outline(frame: Item) -> NDArray[np.float16]:
        picture = workspace.media.picture(frame.sha256, at_least=_DECODED_WIDTH)
        return sketch(picture, mask).astype(np.float16)

    sketches = np.array(list(in_threads(outline, progress.track("Comparing frames", frames))))
    progress.step("Finding stretches")
    recordings = np.unique([frame.recording for frame in frames], return_inverse=True)[1]
    rows = np.empty(len(frames), LIKENESS)
    rows["item"] = [frame.id for frame in frames]
    rows["novelty"] = novelty(sketches, recordings)
    rows["starts"] = stretch_starts(rows["novelty"], recordings)
    return rows


def _judge(
    workspace: Workspace, dataset: Dataset, run: Run, frames: list[Item], progress: Progress
) -> None:
    rows = read_survey(workspace, dataset, run).tolist()
    known = {row[0] for row in rows}
    waiting = sorted((f for f in frames if f.id not in known), key=lambda f: f.label is not None)
    if not waiting:
        return
    progress.step("Loading the model")
    monitor, saved = Monitor(workspace, run.name), time.monotonic()
    boxes = read_suggested_boxes(workspace, dataset, run)
    for frame in progress.track("Suggesting labels", waiting):
        verdict = monitor.judge(workspace.media.picture(frame.sha256))
        x, y = verdict.peak or (np.nan, np.nan)
        rows.append((frame.id, verdict.score, x * frame.width, y * frame.height))
        if verdict.boxes:
            boxes[frame.id] = verdict.boxes
        if frame is waiting[-1] or time.monotonic() - saved > _SAVE_EVERY_S:
            if boxes:  # first, or a frame would seem judged and empty
                _save_boxes(survey_file(workspace, dataset, run).with_suffix(".json"), boxes)
            _save(survey_file(workspace, dataset, run), np.array(rows, VERDICTS))
            saved = time.monotonic()


def _save_boxes(file: Path, boxes: dict[int, tuple[Box, ...]]) -> None:
    draft = file.with_suffix(".draft.json")
    draft.write_text(json.dumps({item: list(map(astuple, own)) for item, own in boxes.items()}))
    draft.replace(file)


def _save(file: Path, rows: NDArray[Any]) -> None:
    draft = file.with_suffix(".draft.npy")
    np.save(draft, rows)
    draft.replace(file)
