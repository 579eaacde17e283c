"""How far people agree on the frames that two of them labelled."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, groupby
from statistics import fmean

from cellwarden.overlap import paired_ious
from cellwarden.prose import counted
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_history import Word, independent_words
from cellwarden.workspace.labels import NewLabel


@dataclass(frozen=True)
class Agreement:
    """Between two people, by what each said before any review."""

    first: str
    second: str
    frames: int
    differing: tuple[int, ...]
    """The ids of the frames on which they disagree."""
    kappa: float | None
    """Cohen's, on frame labels. None where both only ever gave one and the same label."""
    iou: float | None
    """The mean over their boxes, in which a box that only one of them drew counts as 0."""

    @property
    def summary(self) -> str:
        measures = (("kappa", self.kappa), ("mean box IoU", self.iou))
        return (
            f"{self.first} and {self.second} disagree on {len(self.differing):,} of "
            f"{counted(self.frames, 'frame')}"
            + "".join(f"; {name} {value:.2f}" for name, value in measures if value is not None)
            + "."
        )


def agreement(workspace: Workspace, dataset: str) -> list[Agreement]:
    shared: dict[tuple[str, str], list[tuple[Word, Word]]] = defaultdict(list)
    words = independent_words(workspace, get_dataset(workspace, dataset))
    for _, of_frame in groupby(words, lambda word: word.item):
        for a, b in combinations(of_frame, 2):
            if (a.label and b.label) or None not in (a.boxes, b.boxes):
                shared[a.annotator or "", b.annotator or ""].append((a, b))
    return [_between(*people, pairs) for people, pairs in sorted(shared.items())]


def _between(first: str, second: str, pairs: list[tuple[Word, Word]]) -> Agreement:
    from sklearn.metrics import cohen_kappa_score

    labels = [(a.label, b.label) for a, b in pairs if a.label and b.label]
    varied = len({label for pair in labels for label in pair}) > 1
    ious = [
        iou
        for a, b in pairs
        if a.boxes is not None and b.boxes is not None
        for iou in paired_ious(a.boxes, b.boxes)
    ]
    differing = tuple(
        a.item
        for a, b in pairs
        if NewLabel(a.item, a.label, a.boxes).differs_from(NewLabel(b.item, b.label, b.boxes))
    )
    kappa = float(cohen_kappa_score(*zip(*labels, strict=True))) if varied else None
    return Agreement(first, second, len(pairs), differing, kappa, fmean(ious) if ious else None)
