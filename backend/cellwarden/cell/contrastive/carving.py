"""The paper's three sets, also from footage that came with a train split alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from cellwarden.errors import InputError
from cellwarden.evaluation.splits import assign, grouped
from cellwarden.items import KO, OK, SUPPLEMENTARY, TRAIN, VAL, Item

# Validation gets more than usual, since its Ok frames also set the threshold.
_SHARES = {TRAIN: 0.65, VAL: 0.2, SUPPLEMENTARY: 0.15}
# A mixture and a threshold each need two frames at the very least, and each set needs its own.
_FEWEST_OK = 2
ENOUGH_OK = 15
# With fewer, a recording that leaves train may take the only sight of some work along.
_MANY_RECORDINGS = 8


@dataclass(frozen=True)
class Sets:
    """Ok and Ko frames, in recording order. Frames with objects are in none of them."""

    train: list[Item]
    val: list[Item]
    supplementary: list[Item]

    @classmethod
    def carve(cls, frames: Sequence[Item]) -> Self:
        """Sets that the footage has are kept; a missing one is cut out of train."""
        usable = [
            f for f in frames if f.label == OK or (f.label == KO and f.split != SUPPLEMENTARY)
        ]
        missing = [split for split in (VAL, SUPPLEMENTARY) if not _has_ok(usable, split)]
        shares = {split: _SHARES[split] for split in (TRAIN, *missing)}
        train = [frame._replace(split=None) for frame in usable if frame.split == TRAIN]
        for cut in _cuts(train, shares) if missing else [{}]:
            placed = [frame._replace(split=cut.get(frame.id, frame.split)) for frame in usable]
            if all(_has_ok(placed, split) for split in _SHARES):
                return cls(*([f for f in placed if f.split == split] for split in _SHARES))
        count = sum(frame.label == OK and frame.split == TRAIN for frame in usable)
        raise InputError(
            f"The train split has {count} Ok frames. It takes {ENOUGH_OK} to train an encoder, "
            "fit its mixture and set a threshold, each on frames of its own."
        )


def labelled(frames: Sequence[Item], label: str) -> list[Item]:
    return [frame for frame in frames if frame.label == label]


def _has_ok(frames: Sequence[Item], split: str) -> bool:
    return sum(f.label == OK and f.split == split for f in frames) >= _FEWEST_OK


def _cuts(frames: list[Item], shares: dict[str, float]) -> Iterator[dict[int, str]]:
    """Ways to cut, the best first: by recording, within each recording, along all of them."""
    recordings = grouped(frames, lambda frame: frame.recording)
    if len(recordings) >= _MANY_RECORDINGS:
        yield assign(frames, shares)
    yield {i: split for own in recordings.values() for i, split in assign(own, shares).items()}
    in_a_row = [f._replace(recording="", position=at, time_s=None) for at, f in enumerate(frames)]
    yield assign(in_a_row, shares)
