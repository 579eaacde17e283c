"""A run's verdict on a frame, as a person looks at it."""

from functools import cached_property

from cellwarden.cell.nearest import OkFrames
from cellwarden.items import Item
from cellwarden.masking import get_mask
from cellwarden.media.images import Picture, shrink
from cellwarden.media.overlays import with_boxes, with_heatmap, with_mask
from cellwarden.scoring import Monitor
from cellwarden.verdicts import Verdict
from cellwarden.workspace.datasets import list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import run_folder


class Viewer:
    def __init__(self, workspace: Workspace, run: str) -> None:
        self._workspace = workspace
        self.monitor = Monitor(workspace, run)
        self.mask = get_mask(workspace, self.monitor.run.dataset)

    def draw(
        self, picture: Picture, verdict: Verdict, width: int = 1280, opacity: float = 0.45
    ) -> Picture:
        """The picture with its heatmap or boxes, darkened outside the run's mask."""
        drawn = with_mask(shrink(picture, width), self.mask)
        if verdict.boxes:
            drawn = with_boxes(picture, verdict.boxes, width)
        if verdict.heatmap is None or not opacity:
            return drawn
        typical = self.monitor.run.record.typical_score
        return with_heatmap(drawn, verdict.heatmap, typical, self.monitor.rule.threshold, opacity)

    def nearest_ok(self, picture: Picture, other_than: int | None = None) -> Item | None:
        """Among the Ok frames that the run was given, unless they have all been erased."""
        order = self._ok_frames.by_likeness(picture, self.mask)
        there = {i.id: i for i in list_items(self._workspace, self.monitor.run.dataset, ids=order)}
        return next((there[i] for i in order if i in there and i != other_than), None)

    @cached_property
    def _ok_frames(self) -> OkFrames:
        return OkFrames.load(run_folder(self._workspace, self.monitor.run))
