"""Where a run's encoders put the test frames, and how far that is from normal work."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cellwarden.analysis.latent_store import (
    Latents,
    Member,
    keep_member_latents,
    kept_latents,
    members,
)
from cellwarden.cell.contrastive.anchors import Anchors
from cellwarden.cell.contrastive.latent_encoder import LatentEncoder, Manifest, read_anchors
from cellwarden.cell.contrastive.mixture import Doubles, Mixture
from cellwarden.errors import InputError
from cellwarden.evaluation.separation import (
    LEAST_DISTANCE,
    Separation,
    nearest_distances,
    separation,
)
from cellwarden.inference.networks import Array
from cellwarden.items import KO, LEARNING_SPLITS, OK, TEST, Item
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import label_name, percent
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, changed_files, get_run

# Under this overlap, two bell curves are apart to the eye.
_APART = 0.05


def unseen_test_frames(workspace: Workspace, run: Run) -> list[Item]:
    """The labelled frames in the test split now, less any that the run learned from."""
    with workspace.read():
        learned = {
            i.id for i in list_items(workspace, run.dataset, splits=LEARNING_SPLITS) if i.label
        }
        in_test = list_items(workspace, get_dataset(workspace, run.dataset.name), splits=[TEST])
    return [item for item in in_test if item.label and item.id not in learned]


@dataclass(frozen=True)
class Space:
    """The plane of one encoder, or the planes of several joined."""

    name: str
    frames: Sequence[Item]
    latents: Array
    """(frames, dimensions)"""
    anchors: Anchors
    widened: bool
    margin: float

    @classmethod
    def of(
        cls, workspace: Workspace, member: Member, frames: Sequence[Item], progress: Progress
    ) -> Self:
        """The encoder runs only on frames whose latents are not stored yet."""
        folder = member.folder(workspace)
        settings, anchors = Manifest.read(folder).settings, read_anchors(folder)
        known = kept_latents(workspace, member)
        if missing := [frame for frame in frames if frame.id not in known]:
            known |= _encode(workspace, member, missing, progress)
        latents = np.array([known[frame.id] for frame in frames], np.float32).reshape(-1, 2)
        return cls(member.name, frames, latents, anchors, settings.widen_mixture, settings.margin)

    def joined(self, other: "Space") -> "Space":
        """The paper's equation 3. Both hold the same frames."""
        return Space(
            f"{self.name} + {other.name}",
            self.frames,
            np.hstack([self.latents, other.latents]),
            Anchors.join([self.anchors, other.anchors]),
            self.widened or other.widened,
            max(self.margin, other.margin),
        )

    @cached_property
    def mixture(self) -> Mixture:
        return self.anchors.mixture(self.widened, self.margin)

    @cached_property
    def scores(self) -> Doubles:
        """(frames,) The negative log-likelihood."""
        return self.mixture.score(self.latents)

    @cached_property
    def supplementary(self) -> Latents:
        return self.anchors.frames(supplementary=True)

    @cached_property
    def distances(self) -> Doubles:
        """(frames,) To the nearest supplementary frame."""
        return nearest_distances(self.latents, list(self.supplementary.values()))

    @cached_property
    def separations(self) -> list[Separation]:
        """Ok first, then Ko, then each object."""
        labels = np.array([frame.label for frame in self.frames])
        ok = self.distances[labels == OK] if OK in labels else None
        return [
            separation(label, self.distances[labels == label], None if label == OK else ok)
            for label in sorted(set(labels.tolist()), key=lambda k: (k != OK, k != KO, k))
        ]

    @property
    def summary(self) -> str:
        compared = [(s.overlap, s.label) for s in self.separations if s.overlap is not None]
        if not compared:
            return "To show how far unsafe frames lie from normal work, the test needs both."
        worst, label = max(compared)
        if worst < _APART:
            return (
                "Every kind of unsafe test frame lies clearly apart from normal work; the closest, "
                f"{_kind(label)}, overlaps it by {percent(worst)}."
            )
        ok, first = self.separations[:2]
        times = first.median / max(ok.median, LEAST_DISTANCE)
        return (
            f"A typical test frame with {_kind(first.label)} lies {times:,.{int(times < 10)}f} "
            "times as far from normal work as an Ok frame does; the hardest to tell from it is "
            f"{_kind(label)}, with {percent(worst)} overlap."
        )

    def described(self) -> dict[str, object]:
        """For JSON."""
        placed = zip(self.frames, self.latents.tolist(), self.scores, self.distances, strict=True)
        return {
            "space": self.name,
            "summary": self.summary,
            "separations": [found.model_dump() for found in self.separations],
            "mixture": {key: value.tolist() for key, value in asdict(self.mixture).items()},
            "frames": [
                {"name": f.name, "label": f.label, "latent": at, "score": score, "distance": far}
                for f, at, score, far in placed
            ],
        }

    def table(self) -> list[dict[str, str | int]]:
        def figure(value: float | None, form: str) -> str:
            return "" if value is None else format(value, form)

        return [
            {
                "Label": label_name(found.label),
                "Frames": found.frames,
                "Median distance": figure(found.median, ".3g"),
                "Mann–Whitney U": figure(found.u, ",.0f"),
                "p-value": figure(found.p_value, ".2g"),
                "Overlap with Ok": figure(found.overlap, ".2g"),
            }
            for found in self.separations
        ]


def latent_spaces(workspace: Workspace, run: str, *, progress: Progress = SILENT) -> list[Space]:
    """Each encoder's plane and then, for a hybrid, the two joined. The last one gives the score."""
    trained = get_run(workspace, run)
    if not members(trained):
        raise InputError(
            f"'{trained.name}' is a {trained.record.model} run, which has no latent space. "
            "Train a contrastive or a hybrid run."
        )
    frames = unseen_test_frames(workspace, trained)
    planes = [Space.of(workspace, member, frames, progress) for member in members(trained)]
    return planes if len(planes) == 1 else [*planes, planes[0].joined(planes[1])]


def _kind(label: str) -> str:
    return "a person" if label == KO else f"'{label}'"


def _encode(
    workspace: Workspace, member: Member, frames: Sequence[Item], progress: Progress
) -> Latents:
    if changed := changed_files(workspace, member.run):
        raise InputError(f"{changed[0]}: not as it was when '{member.run.name}' was trained.")
    encoder = LatentEncoder.load(member.folder(workspace))
    found: Latents = {}
    try:
        for frame in progress.track(f"Placing test frames by {member.name}", frames):
            view = encoder.greyscale.framing.view(workspace.media.picture(frame.sha256))
            found[frame.id] = encoder.latent(encoder.greyscale(view))
    finally:
        # Also when the user leaves the page half way.
        keep_member_latents(workspace, member, found)
    return found
