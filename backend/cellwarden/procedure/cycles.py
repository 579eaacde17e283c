"""A dataset's frames as work cycles: one for each video, or one between each two cuts."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

from pydantic import AfterValidator, BaseModel, FiniteFloat

from cellwarden.errors import InputError
from cellwarden.evaluation.splits import grouped
from cellwarden.items import OK, Item
from cellwarden.prose import label_name
from cellwarden.registry import require
from cellwarden.workspace.datasets import Dataset, list_items, provenance
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger


class Cuts(BaseModel, frozen=True):
    """What lies before the first cut or after the last is no cycle."""

    times_s: Annotated[tuple[FiniteFloat, ...], AfterValidator(lambda times: tuple(sorted(times)))]


CUTS = Ledger("cuts", Cuts, teaches=True)
"""By recording."""


@dataclass(frozen=True)
class Cycle:
    name: str
    frames: Sequence[Item]
    end_s: float
    """Where it was cut from its recording; infinite for a whole one."""
    video: str | None = None
    """The SHA-256 of its recording. None for a series of stills."""

    @property
    def recording(self) -> str:
        return self.frames[0].recording

    @property
    def start_s(self) -> float:
        return self.frames[0].time_s or 0.0

    @property
    def times(self) -> list[float]:
        """Of its frames, from its own start."""
        return [(frame.time_s or 0.0) - self.start_s for frame in self.frames]

    @property
    def seconds(self) -> float:
        return (self.frames[-1].time_s or 0.0) - self.start_s

    @property
    def split(self) -> str | None:
        return self.frames[0].split

    @property
    def label(self) -> str | None:
        """A fault if any frame shows one, and Ok only if every frame is."""
        counts = Counter(frame.label for frame in self.frames)
        faults = (label for label, _ in counts.most_common() if label not in (OK, None))
        return next(faults, None if None in counts else OK)

    @property
    def fault_s(self) -> float | None:
        """When the fault begins. Unknown if the whole cycle bears its label."""
        shown = (at for at, frame in enumerate(self.frames) if frame.label not in (OK, None))
        first = next(shown, 0)
        return self.times[first] if first else None

    def row(self) -> dict[str, str]:
        since = "" if self.fault_s is None else f" from {self.fault_s:.1f} s"
        return {
            "Cycle": self.name,
            "Split": self.split or "",
            "Label": label_name(self.label, "procedure") + since,
            "Length": f"{self.seconds:.1f} s",
        }


def cycles_of(
    items: Sequence[Item], cuts: Mapping[str, Cuts], videos: Mapping[int, str | None]
) -> list[Cycle]:
    """`items` are in recording order, and `videos` gives the video of each by its id."""
    cycles = []
    for recording, frames in grouped(items, lambda item: item.recording).items():
        video = videos.get(frames[0].id)
        if recording not in cuts:
            cycles.append(Cycle(recording, frames, float("inf"), video))
            continue
        times = [frame.time_s or 0.0 for frame in frames]
        for start, end in pairwise(cuts[recording].times_s):
            if inside := frames[bisect_left(times, start) : bisect_left(times, end)]:
                cycles.append(Cycle(f"{recording}@{start:.1f}", inside, end, video))
    return cycles


def list_cycles(workspace: Workspace, dataset: Dataset) -> list[Cycle]:
    require(("procedure",), dataset.channel, dataset.name, "Work on cycles")
    with workspace.read():
        videos = {item: came.video for item, came in provenance(workspace, dataset).items()}
        return cycles_of(list_items(workspace, dataset), CUTS.values(workspace, dataset), videos)


def get_cycle(workspace: Workspace, dataset: Dataset, name: str) -> Cycle:
    for cycle in list_cycles(workspace, dataset):
        if cycle.name == name:
            return cycle
    raise InputError(
        f"'{dataset.name}' has no cycle named '{name}'. `cellwarden procedure cycles` lists them."
    )
