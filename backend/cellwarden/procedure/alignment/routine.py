"""All that is learned from some correct cycles, short of the limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from cellwarden.inference.networks import Array
from cellwarden.procedure.alignment.looks import Looks
from cellwarden.procedure.alignment.motion import Motion
from cellwarden.procedure.alignment.phases import Course, Group, Span, learn_phases
from cellwarden.procedure.alignment.warping import Indices


@dataclass(frozen=True)
class Routine:
    motion: Motion
    centre: Array
    """(places, depth)"""
    axes: Array
    """(places × depth, dimensions)"""
    courses: Sequence[Course]
    looks: Sequence[Looks]
    """One of each for each correct sequence."""

    def point(self, frame: Array) -> Array:
        """(dimensions,) Where a frame of (places, depth) lies among the phases."""
        return (frame - self.centre).ravel() @ self.axes

    def save(self, path: Path) -> None:
        arrays = {"weights": self.motion.weights, "still": np.array([self.motion.still])}
        arrays |= {"centre": self.centre, "axes": self.axes}
        for at, (course, looks) in enumerate(zip(self.courses, self.looks, strict=True)):
            arrays |= {f"means {at}": course.means, f"spreads {at}": course.spreads}
            arrays |= {f"seen {at}": looks.seen, f"usual {at}": looks.usual}
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path, sequences: int) -> Self:
        arrays = load_file(path)
        return cls(
            Motion(arrays["weights"], float(arrays["still"][0])),
            arrays["centre"],
            arrays["axes"],
            [Course(arrays[f"means {at}"], arrays[f"spreads {at}"]) for at in range(sequences)],
            [Looks(arrays[f"seen {at}"], arrays[f"usual {at}"]) for at in range(sequences)],
        )


@dataclass(frozen=True)
class Examples:
    """Correct cycles without their pauses, ready to learn from in any selection."""

    grid: tuple[int, int]
    motion: Motion
    kept: Sequence[Indices]
    """For each cycle, the numbers of the frames that are left."""
    cycles: Sequence[Array]
    span: Span

    @classmethod
    def of(cls, cycles: Sequence[Array], grid: tuple[int, int]) -> Self:
        """Each of `cycles` is (frames, places, depth)."""
        motion = Motion.of(cycles)
        kept = [motion.moving(cycle) for cycle in cycles]
        moving = [cycle[frames] for cycle, frames in zip(cycles, kept, strict=True)]
        return cls(grid, motion, kept, moving, Span.of(moving, motion.weights))

    def learn(self, sequences: Sequence[list[int]]) -> tuple[Routine, list[Group]]:
        axes, groups = learn_phases(self.span, sequences)
        looks = []
        for group in groups:
            shown = zip(group.cycles, group.frames, strict=True)
            seen = np.stack([self.cycles[c][frames].swapaxes(0, 1) for c, frames in shown], 2)
            looks.append(Looks.of(np.ascontiguousarray(seen), self.grid))
        courses = [group.course for group in groups]
        return Routine(self.motion, self.span.centre, axes, courses, looks), groups
