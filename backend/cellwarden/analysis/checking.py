"""Checking a dataset: a map of its frames, what is wrong with them, and what the test covers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.likeness import READ_WIDTH, Sketches
from cellwarden.errors import InputError
from cellwarden.evaluation.embedding import embed, principal
from cellwarden.evaluation.findings import (
    FEWEST_OK,
    LEAST_STRANGENESS,
    Finding,
    Likeness,
    near_copies,
    resemblance,
    wrong_labels,
)
from cellwarden.items import OK, Item
from cellwarden.masking import get_mask
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.registry import get_channel, require
from cellwarden.scoring import Monitor
from cellwarden.verdicts import Verdict
from cellwarden.workspace import runs
from cellwarden.workspace.datasets import Dataset, get_dataset, list_items, mask_sha256
from cellwarden.workspace.derived import fingerprint, load_derived, save_derived
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run

# A heatmap stands in for a latent at this size: where the heat is, and how much.
_POOLED = (8, 6)
_MOST_DIMENSIONS = 48

_Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class DataCheck:
    """A stored check, read with today's labels."""

    dataset: Dataset
    run: Run | None
    frames: list[Item]
    """Those that were there when it was computed, in recording order."""
    places: NDArray[np.float32]
    """(frames, 2) Their PaCMAP coordinates."""
    resemblance: Finding
    copies: Finding
    labels: Finding
    out_of_date: str
    """Why it is to be computed again; empty if it need not be."""

    @property
    def findings(self) -> dict[str, Finding]:
        return {"resemblance": self.resemblance, "copies": self.copies, "labels": self.labels}

    @property
    def summary(self) -> str:
        pairs = counted(len(self.copies.frames) // 2, "pair")
        said = (
            {True: "the test resembles train", False: "the test differs from train"},
            {
                True: "no near copies cross the splits",
                False: f"{pairs} of near copies across splits",
            },
            {
                True: "no label looks wrong",
                False: f"{counted(len(self.labels.frames), 'label')} may be wrong",
            },
        )
        told = zip(said, self.findings.values(), strict=True)
        parts = "; ".join(words[found.sound] for words, found in told if found.sound is not None)
        return f"Checked {counted(len(self.frames), 'frame')}: {parts or 'too few to judge'}."


def check_data(
    workspace: Workspace,
    dataset: str,
    run: str | None = None,
    *,
    again: bool = False,
    progress: Progress = SILENT,
) -> DataCheck:
    """Map and check every frame from its pixels and, with `run`, from that run's latents too.

    What is stored and up to date is kept, unless `again`.
    """
    with workspace.read():
        found = get_dataset(workspace, dataset)
        require(("cell", "thermal"), found.channel, found.name, "The data check")
        seen_by = runs.get_run(workspace, run) if run else None
        frames, mask = list_items(workspace, found), get_mask(workspace, found)
    if seen_by and seen_by.dataset.id != found.id:
        raise InputError(f"'{run}' was trained on '{seen_by.dataset.name}', not on '{found.name}'.")
    basis, ids = _basis(workspace, found, frames), np.array([frame.id for frame in frames])
    stored = load_derived(workspace, check_name(found))
    if again or stored is None or stored["basis"] != basis or _newly_labelled(stored, frames):
        sketches = Sketches(
            frames, lambda f: workspace.media.picture(f.sha256, at_least=READ_WIDTH), mask, progress
        )
        measured = vars(sketches.likeness())
        progress.step("Laying out the map")
        measured |= {"ids": ids, "basis": basis, "places": embed(sketches.features)}
        save_derived(workspace, check_name(found), measured)
    if seen_by:
        stored = load_derived(workspace, check_name(found, seen_by))
        if again or stored is None or not np.array_equal(stored["ids"], ids):
            judged = _judge(workspace, seen_by, frames, progress)
            save_derived(workspace, check_name(found, seen_by), judged | {"ids": ids})
    checked = stored_check(workspace, found, seen_by, frames)
    assert checked is not None
    return checked


def stored_check(
    workspace: Workspace, dataset: Dataset, run: Run | None, frames: Sequence[Item]
) -> DataCheck | None:
    """`frames` are all of `dataset`. Computes nothing slow, so a server can call it."""
    pixels = load_derived(workspace, check_name(dataset))
    shown = load_derived(workspace, check_name(dataset, run)) if run else pixels
    if pixels is None or shown is None:
        return None
    by_id = {frame.id: frame for frame in frames}
    if not by_id.keys() >= {*pixels["ids"].tolist(), *shown["ids"].tolist()}:
        return None  # of a later version than the caller holds
    measured, mapped = ([by_id[i] for i in own["ids"].tolist()] for own in (pixels, shown))
    likeness = Likeness(**{field.name: pixels[field.name] for field in fields(Likeness)})
    if get_channel(dataset.channel).labelled_by_boxes:
        labels = Finding("Labels are not checked here: these frames have boxes, and no label.")
    elif run:
        labels = wrong_labels(mapped, shown["scores"], None, run.record.rule.threshold)
    else:
        labels = wrong_labels(measured, likeness.strangeness, likeness.nearest, LEAST_STRANGENESS)
    out_of_date = ""
    if new := len(frames) - min(len(mapped), len(measured)):
        out_of_date = f"This check lacks {counted(new, 'frame')} imported since."
    elif pixels["basis"] != _basis(workspace, dataset, frames):
        out_of_date = "The splits or the mask have changed since this check."
    elif _newly_labelled(pixels, frames):
        out_of_date = "This check is from before the frames were labelled."
    found = resemblance(measured, likeness), near_copies(measured, likeness), labels
    return DataCheck(dataset, run, mapped, shown["places"], *found, out_of_date)


def check_name(dataset: Dataset, run: Run | None = None) -> str:
    """Of its derived file."""
    return f"check-{dataset.id}" + (f"-run-{run.id}" if run else "")


def _basis(workspace: Workspace, dataset: Dataset, frames: Sequence[Item]) -> str:
    """All that the measures depend on, but for the labels."""
    placed = (f"{frame.id} {frame.split}" for frame in frames)
    return fingerprint([mask_sha256(workspace, dataset), *placed])


def _newly_labelled(pixels: _Arrays, frames: Sequence[Item]) -> bool:
    """Whether there are now the Ok frames that strangeness could not be measured without."""
    enough = sum(frame.label == OK for frame in frames) >= FEWEST_OK
    return enough and bool(np.isnan(pixels["strangeness"]).any())


def _judge(workspace: Workspace, run: Run, frames: Sequence[Item], progress: Progress) -> _Arrays:
    progress.step("Loading the model")
    monitor = Monitor(workspace, run.name)
    latents, scores, peaks = [], [], []
    for frame in progress.track(f"Reading frames with {run.name}", frames):
        verdict = monitor.judge(workspace.media.picture(frame.sha256))
        latents.append(_latent(verdict))
        scores.append(verdict.score)
        peaks.append(verdict.peak or (np.nan, np.nan))
    progress.step("Laying out the map")
    features = np.nan_to_num(np.array(latents, np.float32), posinf=0, neginf=0)
    places = embed(principal(features, _MOST_DIMENSIONS))
    return {"places": places, "scores": np.array(scores), "peaks": np.array(peaks)}


def _latent(verdict: Verdict) -> NDArray[Any]:
    if verdict.latent is not None:
        return verdict.latent
    if verdict.heatmap is None:
        raise InputError("This run has neither a latent space nor a heatmap to map frames by.")
    return cv2.resize(verdict.heatmap, _POOLED, interpolation=cv2.INTER_AREA).ravel()
