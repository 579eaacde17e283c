"""The pictures of cycles, at a model's own rate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from cellwarden.errors import InputError
from cellwarden.media.images import Mask, Picture, resize_by_halves, resize_mask
from cellwarden.media.video import VideoFrame, read_video, slot_of
from cellwarden.procedure.cycles import Cycle
from cellwarden.workspace.store import MediaStore

Frames = Iterable[tuple[float, Picture]]
"""Seconds from the cycle's start, and the picture."""
Reader = Callable[[Sequence[Cycle], float], Iterator[Frames]]
"""The frames of each cycle at a rate. One cycle's must be used up before the next are taken."""


@dataclass(frozen=True)
class Lessons:
    """What a model may learn from. No test cycle is among them."""

    correct: Sequence[Cycle]
    faulty: Sequence[Cycle]
    read: Reader
    mask: Mask | None = None


@dataclass(frozen=True)
class View:
    """Pictures at a model's size, black outside the mask."""

    size: tuple[int, int]
    """Width and height."""
    inside: Mask

    @classmethod
    def of(cls, size: tuple[int, int], mask: Mask | None) -> "View":
        return cls(size, np.ones(size[::-1], bool) if mask is None else resize_mask(mask, *size))

    def __call__(self, picture: Picture) -> Picture:
        shape: tuple[int, ...] = getattr(picture, "shape", ())
        if len(shape) != 3 or shape[2] != 3 or 0 in shape or picture.dtype != np.uint8:
            raise InputError("A frame must be 8-bit RGB, (height, width, 3).")
        small = resize_by_halves(picture, *self.size)
        return small if self.inside.all() else small * self.inside[..., None]


def file_frames(path: Path, name: str, fps: float) -> Frames:
    """A whole video as one cycle."""
    return _thinned(read_video(path, name), 0.0, fps)


def read_cycles(media: MediaStore, cycles: Sequence[Cycle], fps: float) -> Iterator[Frames]:
    """A `Reader`. Cycles that follow each other in one recording share one pass over it."""
    for video, own in groupby(cycles, lambda cycle: cycle.video):
        if video is None:
            yield from (_stills(media, cycle, fps) for cycle in own)
            continue
        cut = list(own)
        tape = _Tape(read_video(media.path(video), cut[0].recording))
        yield from (_thinned(tape.play(cycle), cycle.start_s, fps) for cycle in cut)


class _Tape:
    def __init__(self, frames: Iterator[VideoFrame]) -> None:
        self._frames = frames
        self._next = next(frames, None)

    def play(self, cycle: Cycle) -> Iterator[VideoFrame]:
        while self._next and self._next.time_s < cycle.end_s:
            frame, self._next = self._next, next(self._frames, None)
            if frame.time_s >= cycle.start_s:
                yield frame


def _thinned(frames: Iterable[VideoFrame], start_s: float, fps: float) -> Frames:
    slot = -1
    for frame in frames:
        time_s = frame.time_s - start_s
        if slot != (slot := slot_of(time_s, fps)):
            yield time_s, frame.picture()


def _stills(media: MediaStore, cycle: Cycle, fps: float) -> Frames:
    slot = -1
    for time_s, frame in zip(cycle.times, cycle.frames, strict=True):
        if slot != (slot := slot_of(time_s, fps)):
            yield time_s, media.picture(frame.sha256)
