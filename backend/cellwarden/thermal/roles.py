"""Which of a dataset's classes are people, and which are robots."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cellwarden.formats.settling import PEOPLE
from cellwarden.thermal.boxes import Boxes

_HUMANS = PEOPLE | {"humans", "workers", "pedestrians", "man", "woman", "child", "cyclist"}
_ROBOTS = frozenset({"robot", "robots", "cobot", "cobots", "amr", "agv"})


@dataclass(frozen=True)
class Roles:
    people: tuple[str, ...]
    robots: tuple[str, ...]

    @classmethod
    def of(cls, classes: Sequence[str]) -> Self:
        """Where no class is named for a person, all but the robots may be one."""
        words = {name: set(re.findall(r"[^\W\d_]+", name)) for name in classes}
        robots = tuple(name for name in classes if words[name] & _ROBOTS)
        others = tuple(name for name in classes if name not in robots)
        return cls(tuple(name for name in others if words[name] & _HUMANS) or others, robots)

    def people_in(self, boxes: Boxes) -> Boxes:
        return boxes[np.isin(boxes.labels, self.people)]

    def robots_in(self, boxes: Boxes) -> Boxes:
        return boxes[np.isin(boxes.labels, self.robots)]
