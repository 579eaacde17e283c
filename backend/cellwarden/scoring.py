"""From input to verdict: the one path of evaluation, `score`, the pages and the monitor."""

from collections.abc import Iterator, Mapping
from typing import Any

from cellwarden.errors import InputError
from cellwarden.media.video import check_rate
from cellwarden.parts import Asked, Paths
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import get_channel, get_model, require
from cellwarden.verdicts import Judge, Verdict
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import get_run, require_intact, run_folder


class Monitor:
    """A trained run, loaded and ready to judge."""

    def __init__(self, workspace: Workspace, run: str) -> None:
        self.workspace = workspace
        self.run = get_run(workspace, run)
        require_intact(workspace, self.run)
        self.channel = get_channel(self.run.dataset.channel)
        self.rule = self.run.record.rule
        self.folder = run_folder(workspace, self.run)
        model = get_model(self.channel.name, self.run.record.model)
        self.model: Any = model.load(self.folder / "model")

    def watch(self) -> Judge:
        """A judge for one recording or live source."""
        return self.channel.scoring.watch(self)

    def judge(self, sample: Any) -> Verdict:
        """One sample by itself, such as a (height, width, 3) 8-bit RGB picture."""
        return self.watch().see(sample, 0.0)


def score(
    workspace: Workspace,
    run: str | Monitor,
    paths: Paths,
    *,
    fps: float | None = None,
    min_confidence: float | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = SILENT,
) -> Iterator[Any]:
    """Judge files, folders and zips without importing them. What it yields is the channel's own.

    Videos are judged frame by frame, or at `fps`. `min_confidence` replaces a detector's own cut.
    `columns` names the headers in a sheet of hazards, such as {"description": "What happens"}.
    """
    check_rate(fps)
    monitor = run if isinstance(run, Monitor) else Monitor(workspace, run)
    if min_confidence is not None and not monitor.channel.labelled_by_boxes:
        raise InputError(f"'{monitor.run.name}' finds no boxes, so it has no confidence cut.")
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise InputError(f"A confidence is 0 to 1, not {min_confidence:g}.")
    if columns:
        require(("hazards",), monitor.channel.name, monitor.run.name, "Naming columns")
    asked = Asked(fps, min_confidence, columns=columns or {})
    return monitor.channel.scoring.score_files(monitor, paths, asked, progress)
