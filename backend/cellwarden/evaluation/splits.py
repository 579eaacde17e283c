"""Splits by recording: neighbouring frames are near copies, so they must not part."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TypeVar

from cellwarden.items import GAP, KO, OK, SPLITS, SUPPLEMENTARY, TEST, TRAIN, VAL, Item

SHARES = {TRAIN: 0.6, VAL: 0.15, SUPPLEMENTARY: 0.1, TEST: 0.15}
# Fewer recordings than this cannot fill train, val and test, so they are cut in time instead.
_ENOUGH_RECORDINGS = 3
# With fewer, giving one whole to the supplementary split would leave train too few.
_ENOUGH_FOR_SUPPLEMENTARY = 6
# The gap between two parts of a recording: 3% of it, and no more than 5 s where times are known.
_GAP_SHARE = 0.03
_LONGEST_GAP_S = 5.0
# Fewer frames of one label would leave some part with none.
_ENOUGH_TO_CUT = 12
_OBJECT = "object"

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def assign(items: Sequence[Item], shares: Mapping[str, float] = SHARES) -> dict[int, str]:
    """A split for each item that has none. Items that have one keep it, and count.

    Objects are for the test alone, and the supplementary split takes no person.
    """
    recordings = grouped(items, lambda item: item.recording)
    kinds: dict[str, list[list[Item]]] = {OK: [], KO: [], _OBJECT: []}
    for frames in recordings.values():
        found = {_kind(frame) for frame in frames}
        kinds[next(kind for kind in (_OBJECT, KO, OK) if kind in found)].append(frames)

    ok_frames = sum(_kind(item) == OK for item in items)
    splits: dict[int, str] = {}
    for kind, group in kinds.items():
        allowed = _shares_for(kind, shares)
        if kind == _OBJECT:
            # Whole to the test, unless that would take most of the Ok frames along.
            whole = 2 * sum(_kind(f) == OK for frames in group for f in frames) <= ok_frames
        else:
            whole = len(group) >= _ENOUGH_RECORDINGS
        fresh = []
        for frames in group:
            if any(frame.split for frame in frames):
                splits |= _follow(frames, shares)
            elif whole:
                fresh.append(frames)
            else:
                splits |= _cut(frames, shares)
        if len(group) < _ENOUGH_FOR_SUPPLEMENTARY:
            allowed.pop(SUPPLEMENTARY, None)
        held = Counter(frame.split for frames in group for frame in frames if frame.split)
        splits |= _deal(fresh, held, allowed)
    return splits


def _kind(item: Item) -> str:
    return OK if item.label in (OK, None) else KO if item.label == KO else _OBJECT


def _shares_for(kind: str, shares: Mapping[str, float]) -> dict[str, float]:
    if kind == _OBJECT:
        return {TEST if TEST in shares else GAP: 1.0}
    return {split: s for split, s in shares.items() if kind == OK or split != SUPPLEMENTARY}


def _deal(
    recordings: list[list[Item]], held: Counter[str], shares: Mapping[str, float]
) -> dict[int, str]:
    """Largest first, each to the split that is furthest below its share; none is left empty."""
    total = (sum(map(len, recordings)) + held.total()) / sum(shares.values())
    recordings.sort(key=lambda r: (-len(r), hashlib.sha256(r[0].recording.encode()).digest()))
    splits: dict[int, str] = {}
    for dealt, frames in enumerate(recordings):
        empty = [split for split in shares if not held[split]]
        choices = empty if len(empty) >= len(recordings) - dealt else list(shares)
        split = max(choices, key=lambda split: shares[split] * total - held[split])
        held[split] += len(frames)
        splits |= {frame.id: split for frame in frames}
    return splits


def _cut(frames: Sequence[Item], shares: Mapping[str, float]) -> dict[int, str]:
    """In time within each label, with a gap between the parts."""
    splits: dict[int, str] = {}
    for group in grouped(frames, lambda frame: frame.label).values():
        group.sort(key=lambda frame: frame.position)
        kind = _kind(group[0])
        parts = _shares_for(kind, shares)
        if len(group) < _ENOUGH_TO_CUT and len(parts) > 1:
            parts = {TEST if kind == KO and TEST in parts else TRAIN: 1.0}
        gap = _gap(group)
        kept = (len(group) - gap * (len(parts) - 1)) / sum(parts.values())
        edges = pairwise([0, *(round(share * kept) for share in accumulate(parts.values()))])
        splits |= {frame.id: GAP for frame in group}
        for number, (split, (start, end)) in enumerate(zip(parts, edges, strict=True)):
            splits |= {f.id: split for f in group[start + number * gap : end + number * gap]}
    return splits


def _gap(frames: Sequence[Item]) -> int:
    gap = _GAP_SHARE * len(frames)
    first, last = frames[0].time_s, frames[-1].time_s
    if first is not None and last is not None and last > first:
        gap = min(gap, _LONGEST_GAP_S * len(frames) / (last - first))
    return max(1, round(gap))


def _follow(frames: Sequence[Item], shares: Mapping[str, float]) -> dict[int, str]:
    """New frames of a recording that already has a place go where their neighbours went."""
    places = {frame.split for frame in frames if frame.split}
    if len(places) == 1 and places != {SUPPLEMENTARY}:
        [place] = places
        return {frame.id: place for frame in frames if not frame.split}
    splits: dict[int, str] = {}
    for group in grouped(frames, lambda frame: frame.label).values():
        group.sort(key=lambda frame: frame.position)
        if not any(frame.split for frame in group):
            splits |= _cut(group, shares)
            continue
        before, after = _carried(group), _carried(group[::-1])[::-1]
        for frame, left, right in zip(group, before, after, strict=True):
            if not frame.split:
                splits[frame.id] = GAP if left and right and left != right else left or right or GAP
    return splits


def _carried(frames: Sequence[Item]) -> list[str]:
    """For each frame, the last split seen up to it."""
    splits: list[str] = [frame.split or "" for frame in frames]
    return list(accumulate(splits, _latest))


def _latest(last: str, now: str) -> str:
    return now or last


@dataclass(frozen=True)
class Leak:
    """Frames on both sides of the test's border that are not independent."""

    recording: str
    splits: tuple[str, ...]
    identical: int
    """Test frames whose very file is also outside the test."""
    distance: int | None
    """The fewest frame numbers between a test frame and another of this recording."""

    def __str__(self) -> str:
        if self.identical:
            return f"'{self.recording}': {self.identical} test frames are also outside the test."
        return (
            f"'{self.recording}' is in {' and '.join(self.splits)}; "
            f"the nearest frames are {self.distance} apart."
        )


def find_leaks(items: Sequence[Item]) -> list[Leak]:
    """Each recording of the test that shares its frames, or files, with another split."""
    used = [item for item in items if item.split in SPLITS]
    learned = {item.sha256 for item in used if item.split != TEST}
    leaks = []
    for recording, frames in grouped(used, lambda item: item.recording).items():
        identical = sum(frame.split == TEST and frame.sha256 in learned for frame in frames)
        frames.sort(key=lambda frame: frame.position)
        borders = [
            b.position - a.position
            for a, b in pairwise(frames)
            if (a.split == TEST) != (b.split == TEST)
        ]
        if identical or borders:
            present = {frame.split for frame in frames}
            splits = tuple(split for split in SPLITS if split in present)
            leaks.append(Leak(recording, splits, identical, min(borders, default=None)))
    return leaks
