"""Where a dataset's intruders are, and how much of the floor its test covers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellwarden.analysis.checking import check_name
from cellwarden.cell.positions import locate
from cellwarden.evaluation.coverage import Position, grid_for, untested
from cellwarden.items import OK, TEST, Item
from cellwarden.masking import get_mask
from cellwarden.media.images import Mask
from cellwarden.prose import counted, percent
from cellwarden.workspace import runs
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.derived import load_derived
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import list_boxes, list_points
from cellwarden.workspace.runs import Run

_Peaks = dict[int, tuple[float, float]]


@dataclass(frozen=True)
class Locations:
    positions: list[Position]
    unplaced: list[Item]
    """Unsafe frames in which nothing says where the intruder is."""
    estimated_by: str | None
    """The run whose heatmaps gave the estimates."""
    grid: tuple[int, int]
    mask: Mask | None

    def untested(self, label: str | None = None) -> tuple[Mask, float]:
        """By intruders of one label, or of any."""
        own = [position for position in self.positions if label in (None, position.frame.label)]
        return untested(own, self.grid, self.mask)

    def coverage(self, label: str | None = None) -> str:
        """`untested`, in a sentence."""
        tested = {p.frame.label for p in self.positions if p.frame.split == TEST}
        if not tested or (label and label not in tested):
            return "The floor that the test covers is unknown: no test frame has a position."
        share = percent(round(self.untested(label)[1], 2))
        return f"{share} of the watched area is untested{' with this type' * bool(label)}."

    @property
    def sources(self) -> str:
        """Where the positions come from, in words."""
        counts = Counter(position.source for position in self.positions)
        said = {
            "point": "marked as points",
            "box": "from boxes",
            "estimate": f"estimated from the heatmaps of '{self.estimated_by}'",
        }
        known = ", ".join(f"{count:,} {said[source]}" for source, count in counts.items())
        lacking = f" No position for {counted(len(self.unplaced), 'unsafe frame')}."
        return f"Positions: {known or 'none'}." + lacking * bool(self.unplaced)


def locate_intruders(
    workspace: Workspace, dataset: Dataset, frames: Sequence[Item], run: Run | None = None
) -> Locations:
    """`frames` are all of `dataset`. Estimates are `run`'s, else the newest run's that has any."""
    with workspace.read():
        points, boxes = list_points(workspace, dataset), list_boxes(workspace, dataset)
        mask = get_mask(workspace, dataset)
        own = [other for other in runs.list_runs(workspace) if other.dataset.id == dataset.id]
        offers = ((r.name, _peaks(workspace, r)) for r in [run, *reversed(own)] if r)
        name, peaks = next((offer for offer in offers if offer[1]), (None, {}))
    positions = locate(frames, points, boxes, peaks)
    placed = {position.frame.id for position in positions}
    unplaced = [f for f in frames if f.label not in (OK, None) and f.id not in placed]
    return Locations(positions, unplaced, name, grid_for(frames[0]), mask)


def _peaks(workspace: Workspace, run: Run) -> _Peaks:
    """Of the frames that the run calls unsafe: where it sees nothing, its peak is anywhere."""
    found: list[tuple[int, float, float | None, float | None]] = []
    if evaluation := runs.latest_evaluations(workspace).get(run.id):
        scored = runs.list_scores(workspace, evaluation).values()
        found += [(s.item, s.score, s.peak_x, s.peak_y) for s in scored]
    if mapped := load_derived(workspace, check_name(run.dataset, run)):
        known = ~np.isnan(mapped["peaks"][:, 0])
        columns = mapped["ids"], mapped["scores"], *mapped["peaks"].T
        found += zip(*(column[known].tolist() for column in columns), strict=True)
    threshold = run.record.rule.threshold
    return {i: (x, y) for i, s, x, y in found if s > threshold and x is not None and y is not None}
