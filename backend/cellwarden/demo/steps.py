"""What every channel's part of the demo does."""

from typing import Any

from cellwarden.evaluating import evaluate
from cellwarden.progress import Progress
from cellwarden.training import train
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import latest_evaluations, list_runs


class Part(Progress):
    """Says which part of the demo a stage belongs to."""

    def __init__(self, outer: Progress, name: str) -> None:
        self._outer = outer
        self._name = name

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._outer.step(f"{self._name}. {stage}", done, total)

    def curve(self, name: str, x: float, y: float) -> None:
        self._outer.curve(f"{self._name}. {name}", x, y)


def ensure_run(
    workspace: Workspace, dataset: str, name: str, progress: Progress, **how: Any
) -> None:
    """Train and evaluate, unless that is done already. `how` goes to `train`."""
    part = Part(progress, name)
    [run] = list_runs(workspace, name) or [train(workspace, dataset, name, **how, progress=part)]
    if run.id not in latest_evaluations(workspace):
        evaluate(workspace, name, progress=part)
