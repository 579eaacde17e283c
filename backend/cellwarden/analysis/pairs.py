"""Every hybrid of the trained encoders, from stored latents, against its better member."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from cellwarden.analysis.latent_store import Member, members
from cellwarden.analysis.latents import Space, unseen_test_frames
from cellwarden.errors import InputError
from cellwarden.evaluation.curves import Curve
from cellwarden.evaluation.intervals import Estimate
from cellwarden.evaluation.resampling import Area, Resampler, Standing, standing
from cellwarden.evaluation.tables import interval
from cellwarden.items import OK
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted, label_name
from cellwarden.workspace.datasets import teaches_the_same
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run

# 28 pairs. More would not fit a page.
_MOST_ENCODERS = 8


@dataclass(frozen=True)
class Ranked:
    """One encoder or one hybrid, with its PR-AUC over all the test frames."""

    space: Space
    area: Area

    def by_category(self) -> dict[str, float]:
        labels = np.array([frame.label for frame in self.space.frames])
        scores = self.space.scores
        return {
            label: Curve.of(scores[labels == OK], scores[labels == label]).pr_auc
            for label in sorted(set(labels.tolist()) - {OK})
        }


@dataclass(frozen=True)
class Pair:
    members: tuple[int, int]
    """Their places in `PairMatrix.encoders`."""
    hybrid: Ranked
    best: Ranked
    gain: Estimate
    """The hybrid's PR-AUC less its better member's, paired by event."""

    @property
    def standing(self) -> Standing:
        return standing(self.gain)


@dataclass(frozen=True)
class PairMatrix:
    encoders: list[Ranked]
    pairs: list[Pair]
    left_out: list[str]
    """Runs that learned from other frames than the newest did, or that are one too many."""
    lacking: str
    """What the test lacks for an interval, in words."""

    @property
    def summary(self) -> str:
        hybrids = counted(len(self.pairs), "hybrid")
        if self.lacking:
            return f"Not enough evidence to rank the {hybrids}: the test needs {self.lacking}."
        count = Counter(pair.standing for pair in self.pairs)
        return (
            f"Of {hybrids}, each against its better member: {count[Standing.BETTER]} better, "
            f"{count[Standing.WORSE]} worse, {count[Standing.TIE]} not distinguishable."
        )

    def described(self) -> dict[str, object]:
        """For JSON."""

        def areas(ranked: Ranked) -> dict[str, object]:
            named = {"name": ranked.space.name, "pr_auc": ranked.area.value}
            return named | {"categories": ranked.by_category()}

        def against(pair: Pair) -> dict[str, object]:
            gain = {"gain": pair.gain.model_dump(), "standing": pair.standing.value}
            return areas(pair.hybrid) | {"better_member": pair.best.space.name} | gain

        return {
            "summary": self.summary,
            "encoders": list(map(areas, self.encoders)),
            "pairs": list(map(against, self.pairs)),
            "left_out": self.left_out,
        }

    def table(self) -> list[dict[str, str | float]]:
        return [
            {
                "Hybrid": pair.hybrid.space.name,
                "PR-AUC": round(pair.hybrid.area.value, 4),
                "Better member": pair.best.space.name,
                "Its PR-AUC": round(pair.best.area.value, 4),
                "Gain": round(pair.gain.value, 4),
                "Interval of the gain": interval(pair.gain, "{:+.4f}".format),
                "Standing": pair.standing.value,
            }
            for pair in self.pairs
        ]

    def categories(self, pair: Pair) -> list[dict[str, object]]:
        """As in the paper's table 5: both members and then their hybrid."""
        return [
            {"PR-AUC of": ranked.space.name, "All": round(ranked.area.value, 4)}
            | {label_name(label): round(area, 4) for label, area in ranked.by_category().items()}
            for ranked in (*(self.encoders[at] for at in pair.members), pair.hybrid)
        ]


def distinct_encoders(runs: Sequence[Run]) -> list[Member]:
    """Oldest first. One that a hybrid reused counts once, for the run that trained it."""
    found: dict[str, Member] = {}
    for run in sorted(runs, key=lambda run: run.id):
        for member in members(run):
            found.setdefault(member.fingerprint, member)
    return list(found.values())


def pair_matrix(
    workspace: Workspace, runs: Sequence[Run], *, progress: Progress = SILENT
) -> PairMatrix:
    """Of the encoders in `runs`, which are of one dataset. Other models are passed over."""
    every = distinct_encoders(runs)
    with workspace.read():
        chosen = [
            member
            for member in every
            if teaches_the_same(workspace, member.run.dataset, every[-1].run.dataset)
        ][-_MOST_ENCODERS:]
    if len(chosen) < 2:
        raise InputError(
            "A hybrid takes two contrastive encoders that were trained on the same frames, "
            f"and there {'is one' if chosen else 'are none'}."
        )
    frames = unseen_test_frames(workspace, chosen[-1].run)
    if len({frame.label == OK for frame in frames}) < 2:
        raise InputError("To rank hybrids, the test split needs both Ok and unsafe frames.")
    resampler = Resampler.of(frames)

    def ranked(space: Space) -> Ranked:
        return Ranked(space, resampler.areas(space.scores)["pr_auc"])

    named = Counter(member.name for member in chosen)
    encoders = []
    for member in chosen:
        name = member.name if named[member.name] == 1 else f"{member.name} ({member.run.name})"
        encoders.append(ranked(replace(Space.of(workspace, member, frames, progress), name=name)))
    pairs = []
    for both in progress.track("Fitting each pair", list(combinations(range(len(chosen)), 2))):
        first, second = (encoders[at] for at in both)
        hybrid = ranked(first.space.joined(second.space))
        best = max(first, second, key=lambda member: member.area.value)
        pairs.append(Pair(both, hybrid, best, hybrid.area.minus(best.area)))
    left_out = dict.fromkeys(member.run.name for member in every if member not in chosen)
    return PairMatrix(encoders, pairs, list(left_out), resampler.lacking)
