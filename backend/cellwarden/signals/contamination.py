"""The paper's experiment: hide one unusual repetition in normal work, and see who finds it."""

from itertools import combinations
from typing import Any

import numpy as np
from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import percent
from cellwarden.registry import get_model
from cellwarden.signals.detector import Floats, Lessons, Work
from cellwarden.signals.laplacian import laplacian_scores
from cellwarden.signals.stretches import find_stretch, list_stretches, signals_dataset
from cellwarden.signals.training import gather
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

DETECTORS = ("isolation-forest", "one-class-svm", "mahalanobis")
_MOST_ROWS = 100_000
_RANKED_ROWS = 3000


class Finding(BaseModel, frozen=True):
    """Shares of rows."""

    detector: str
    flagged: float
    hidden_found: float
    flagged_were_hidden: float

    def row(self) -> dict[str, str]:
        return {
            "Detector": self.detector,
            "Flagged": percent(self.flagged),
            "Hidden found": percent(self.hidden_found),
            "Precision": percent(self.flagged_were_hidden),
        }


class Contamination(BaseModel, frozen=True):
    recording: str
    normal_rows: int
    hidden_rows: int
    findings: list[Finding]
    flagged_by_all: float
    overlaps: list[tuple[str, str, float]]
    """For two detectors: the rows that both flag, over those that either does."""
    hidden: list[bool]
    votes: list[int]
    """For each of the study's points: how many detectors flagged it."""


class Study(BaseModel, frozen=True):
    dataset_version: int
    ranking: list[tuple[str, float]]
    """Sensors with their Laplacian scores on normal work, best first."""
    points: list[tuple[float, float]]
    """A sample of rows, on the two best sensors."""
    recordings: list[str] = []
    """Where each point is from. Studies of workspace format 2 do not say."""
    contamination: Contamination | None
    """None where nothing is labelled as unusual."""

    @property
    def summary(self) -> str:
        best = " and ".join(name for name, _ in self.ranking[:2])
        said = f"By Laplacian score, normal work shows best on {best}."
        if found := self.contamination:
            shares = [finding.hidden_found for finding in found.findings]
            said += (
                f" With {found.recording} hidden in it, the paper's detectors find "
                f"{percent(min(shares))} to {percent(max(shares))} of the hidden rows, and all "
                f"three flag the same {percent(found.flagged_by_all)} of all rows."
            )
        return said


_STUDIES = Ledger("signals study", Study)


def latest_study(workspace: Workspace, dataset: Dataset) -> Study | None:
    return _STUDIES.values(workspace).get(str(dataset.id))


def study_sensors(
    workspace: Workspace,
    dataset: str,
    *,
    recording: str | None = None,
    share: float = 0.05,
    progress: Progress = SILENT,
) -> Study:
    """Rank the sensors, and hide the unusual rows of `recording` among the training rows.

    Each of the paper's detectors learns the mixture, and flags the `share` that scores highest.
    """
    if not 0 < share < 1:
        raise InputError(f"The share to flag is between 0 and 1, not {share:g}.")
    found = signals_dataset(workspace, dataset)
    material = gather(workspace, found)
    sensors, random = material.setup.sensors, np.random.default_rng(0)
    normal = Lessons(material.work, None).rows()
    thinned = 1 + len(normal) // _MOST_ROWS
    normal = normal[::thinned]
    progress.step("Ranking the sensors")
    scores = laplacian_scores(random.permutation(normal)[:_RANKED_ROWS])
    order = np.argsort(scores, kind="stable")

    unusual = (stretch for stretch in list_stretches(workspace, found) if stretch.intervals)
    chosen = find_stretch(workspace, found, recording) if recording else next(unusual, None)
    rows, contamination = normal, None
    if chosen:
        loaded = chosen.load(workspace, sensors)
        hidden = loaded.values[~loaded.normal() & np.isfinite(loaded.values).all(axis=1)]
        if not len(hidden):
            raise InputError(f"{chosen.name}: it has no complete rows labelled as unusual.")
        rows = np.concatenate([normal, hidden[::thinned][:_MOST_ROWS]])
    shown = np.sort(random.permutation(len(rows))[:_RANKED_ROWS])
    if chosen:
        contamination = _contaminate(
            chosen.name, rows, len(normal), share, shown.tolist(), progress
        )
    names = [*(work.recording for work in material.work), chosen.name if chosen else ""]
    ends = np.cumsum([len(work.values) for work in material.work])
    best = order[[0, min(1, len(order) - 1)]]
    study = Study(
        dataset_version=found.version,
        ranking=[(sensors[at], scores[at]) for at in order],
        points=rows[shown][:, best].tolist(),
        recordings=[names[at] for at in np.searchsorted(ends, shown * thinned, "right")],
        contamination=contamination,
    )
    with workspace.write("study sensors") as write:
        _STUDIES.put(write, {str(found.id): study})
        write.detail = {"dataset": found.name}
    return study


def _contaminate(
    name: str, rows: Floats, normal: int, share: float, shown: list[int], progress: Progress
) -> Contamination:
    hidden, flags = np.arange(len(rows)) >= normal, {}
    for detector in progress.track("Fitting the paper's detectors", DETECTORS):
        model: Any = get_model("signals", detector)
        scores = model.fit(Lessons([Work(rows)], None), model.Settings(), SILENT).scores
        flags[detector] = scores >= np.quantile(scores, 1 - share)
    votes = np.sum(list(flags.values()), axis=0)
    return Contamination(
        recording=name,
        normal_rows=normal,
        hidden_rows=len(rows) - normal,
        findings=[
            Finding(
                detector=detector,
                flagged=flagged.mean(),
                hidden_found=flagged[hidden].mean(),
                flagged_were_hidden=hidden[flagged].mean(),
            )
            for detector, flagged in flags.items()
        ],
        flagged_by_all=(votes == len(flags)).mean(),
        overlaps=[
            (one, other, (flags[one] & flags[other]).sum() / (flags[one] | flags[other]).sum())
            for one, other in combinations(flags, 2)
        ],
        hidden=hidden[shown].tolist(),
        votes=votes[shown].tolist(),
    )
