"""A person or an object that is in view for some frames of a recording."""

from dataclasses import dataclass

import numpy as np

from cellwarden.demo.cell.fence import encloses
from cellwarden.demo.cell.objects import BUILDERS
from cellwarden.demo.cell.solids import Point, Solids
from cellwarden.demo.cell.workers import Outfit, Pose, build_worker

PERSON = "person"


@dataclass(frozen=True)
class Walk:
    start: int
    outfit: Outfit
    poses: tuple[Pose, ...]
    label: str = PERSON

    @property
    def frames(self) -> range:
        return range(self.start, self.start + len(self.poses))

    def solids(self, position: int) -> Solids:
        return build_worker(self.outfit, self.poses[position - self.start])

    def in_cell(self, position: int) -> bool:
        return encloses(self.poses[position - self.start].spot)


@dataclass(frozen=True)
class Placement:
    frames: range
    label: str
    place: Point
    heading: float
    faint: bool
    seed: int
    drift: float = 0
    """Metres a frame along x, on a conveyor."""

    def solids(self, position: int) -> Solids:
        solids, (x, y, z) = Solids(), self.place
        solids.move_to((x + self.drift * (position - self.frames.start), y, z), self.heading)
        BUILDERS[self.label](solids, np.random.default_rng(self.seed), self.faint)
        return solids

    def in_cell(self, position: int) -> bool:
        return True


Visit = Walk | Placement
