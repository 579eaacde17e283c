"""Putting a run through validation trials: the same intrusions for all, and none from the test."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from cellwarden.cell.training import HELD_OUT_FILE
from cellwarden.cell.trials import Trial, plan_trials
from cellwarden.evaluation.recommendation import FALSE_ALARM_RATE, Candidate
from cellwarden.evaluation.thresholds import Tail
from cellwarden.items import Item
from cellwarden.masking import get_mask
from cellwarden.media.images import Mask, Picture
from cellwarden.progress import Progress
from cellwarden.scoring import Monitor
from cellwarden.workspace.datasets import Dataset, mask_sha256
from cellwarden.workspace.derived import fingerprint, load_derived, save_derived
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, run_folder


@dataclass(frozen=True)
class Validation:
    """A dataset's trials as it stands."""

    trials: list[Trial]
    mask: Mask | None
    basis: str

    @classmethod
    def of(cls, workspace: Workspace, dataset: Dataset, frames: Sequence[Item]) -> "Validation":
        trials = plan_trials(frames)
        made_from = [(t.kind, t.frame.sha256, t.size, t.seed) for t in trials]
        basis = fingerprint([mask_sha256(workspace, dataset), *made_from])
        return cls(trials, get_mask(workspace, dataset), basis)

    def picture(self, workspace: Workspace, trial: Trial, *, outlined: bool = False) -> Picture:
        plain = workspace.media.picture(trial.frame.sha256)
        return trial.picture(plain, self.mask, outlined=outlined)

    def stored(self, workspace: Workspace, run: Run) -> Candidate | None:
        """None if the run has not met these very trials."""
        found = load_derived(workspace, f"validation-{run.id}")
        if found is None or found["basis"] != self.basis:
            return None
        return Candidate(run.name, found["scores"] > found["threshold"], float(found["ms"]))

    def put_through(self, workspace: Workspace, run: Run, progress: Progress) -> None:
        monitor = Monitor(workspace, run.name)
        scores, ms = [], []
        for trial in progress.track(f"Validating {run.name}", self.trials):
            verdict = monitor.judge(self.picture(workspace, trial))
            scores.append(verdict.score)
            ms.append(verdict.ms)
        # Runs may have been asked for different rates, so each gets the threshold of one rate.
        # It comes from the scores that the run gave to Ok frames it had not learned.
        with np.load(run_folder(workspace, run) / HELD_OUT_FILE) as held_out:
            groups = held_out["scores"], held_out["disturbed"]
        threshold = max(Tail.fit(g).threshold(FALSE_ALARM_RATE) for g in groups if len(g))
        found = {"basis": self.basis, "scores": scores, "threshold": threshold, "ms": median(ms)}
        save_derived(workspace, f"validation-{run.id}", found)
