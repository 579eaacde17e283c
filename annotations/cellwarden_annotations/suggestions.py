"""What a survey says about each frame. None of it is a label until a person accepts it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellwarden.analysis.surveying import read_suggested_boxes, read_survey, suggesting_run
from cellwarden.errors import InputError
from cellwarden.items import KO, OK, Box
from cellwarden.workspace.datasets import Dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_setups import get_setup
from cellwarden.workspace.label_states import frame_table
from cellwarden_annotations.classes import by_boxes
from cellwarden_annotations.recording import record
from cellwarden_annotations.strokes import Stroke

# Twenty pictures stand for a stretch. With this many frames at 5 fps, they are 10 s apart.
LONGEST_STRETCH = 600


@dataclass(frozen=True)
class Hints:
    """Arrays over a dataset's frames, in recording order."""

    items: NDArray[np.int64]
    compared: bool
    """Whether novelty and stretches are known. Until then, each frame is a stretch of its own."""
    novelty: NDArray[np.float64]
    """From 0 for the most ordinary frame to 1 for the most novel."""
    stretch: NDArray[np.int64]
    """Like frames in a row share a number."""
    suggested: NDArray[np.bool_]
    unsafe: NDArray[np.bool_]
    doubt: NDArray[np.float64]
    """1 at the run's threshold, falling to 0 on both sides; 0 with no suggestion."""
    peak: NDArray[np.float64]
    """(frames, 2) The heatmap's peak in pixels; NaN unless the suggestion is unsafe."""
    boxes: Mapping[int, tuple[Box, ...]] | None = None
    """By place, for each frame with a suggestion. None where frames take labels."""

    def label(self, at: int) -> str | None:
        """A run tells safe from unsafe, and no more: an object is for the person to name."""
        if self.boxes is not None or not self.suggested[at]:
            return None
        return KO if self.unsafe[at] else OK

    def priority(self) -> NDArray[np.float64]:
        """Doubt or novelty, whichever is higher, less for each like frame that comes before."""
        urge = np.maximum(self.doubt, self.novelty)
        order = np.lexsort((-urge, self.stretch))
        before = np.empty(len(urge))
        before[order] = np.arange(len(urge)) - np.searchsorted(self.stretch, self.stretch[order])
        return urge / (1 + before) ** 0.25


def get_hints(workspace: Workspace, dataset: Dataset, run: str | None = None) -> Hints:
    """As far as `cellwarden.analysis.surveying.survey` has come."""
    with workspace.read():
        frames, setup = frame_table(workspace, dataset), get_setup(workspace, dataset)
        judge = suggesting_run(workspace, dataset, run) if run else None
    items = frames["item"]
    likeness = read_survey(workspace, dataset)
    compared = len(likeness) > 0 and np.array_equal(likeness["item"], items)
    novelty = likeness["novelty"].astype(float) if compared else np.zeros(len(items))
    novelty = (novelty - novelty.min(initial=np.inf)) / (np.ptp(novelty) or 1)
    starts = likeness["starts"] if compared else np.ones(len(items), bool)

    verdicts = np.full((len(items), 3), np.nan)
    threshold, margin = 0.0, 1.0
    if judge:
        verdicts = _aligned(read_survey(workspace, dataset, judge), items)
        verdicts[frames["test"] & (not setup.suggest_on_test)] = np.nan
        threshold = judge.record.rule.threshold
        margin = abs(threshold - judge.record.typical_score) or 1
    suggested, unsafe = ~np.isnan(verdicts[:, 0]), verdicts[:, 0] > threshold
    doubt = np.nan_to_num(np.exp(-2 * np.abs(verdicts[:, 0] - threshold) / margin))
    peak = np.where(unsafe[:, None], verdicts[:, 1:], np.nan)

    starts = starts | (np.diff(suggested + 2 * unsafe, prepend=-1) != 0)
    since_start = np.arange(len(items)) - np.flatnonzero(starts)[np.cumsum(starts) - 1]
    stretch = np.cumsum(since_start % LONGEST_STRETCH == 0)
    boxes = None
    if judge and by_boxes(dataset):
        found = read_suggested_boxes(workspace, dataset, judge)
        boxes = {at: found.get(items[at], ()) for at in np.flatnonzero(suggested).tolist()}
    return Hints(items, compared, novelty, stretch, suggested, unsafe, doubt, peak, boxes)


def accept_suggestions(workspace: Workspace, dataset: str, items: Sequence[int], run: str) -> int:
    """Take the run's suggestions for these frames as the user's labels, recorded as suggested."""
    hints = get_hints(workspace, get_dataset(workspace, dataset), run)
    places = {item: at for at, item in enumerate(hints.items.tolist())}
    alike: dict[tuple[str, object], list[int]] = {}
    for item in items:
        if not (item in places and hints.suggested[at := places[item]]):
            raise InputError(
                f"'{run}' has no suggestion for frame {item}: "
                "it has not judged it yet, or it is a test frame."
            )
        said = ("label", hints.label(at)) if hints.boxes is None else ("boxes", hints.boxes[at])
        alike.setdefault(said, []).append(item)
    strokes = [
        Stroke.of(items=own, run=run, suggested=True, **{field: value})
        for (field, value), own in alike.items()
    ]
    return record(workspace, dataset, *strokes)


def _aligned(verdicts: NDArray[Any], items: NDArray[np.int64]) -> NDArray[np.float64]:
    """(items, 3) Score, x and y; NaN for an item that is not judged yet."""
    aligned = np.full((len(items), 3), np.nan)
    _, here, there = np.intersect1d(items, verdicts["item"], return_indices=True)
    aligned[here] = np.column_stack([verdicts[field][there] for field in ("score", "x", "y")])
    return aligned
