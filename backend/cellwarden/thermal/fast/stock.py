"""What tiles are cut from."""

import numpy as np

from cellwarden.thermal.boxes import sides
from cellwarden.thermal.detector import Examples
from cellwarden.thermal.fast.pyramid import Pyramid
from cellwarden.thermal.roles import Roles

# From the side nearly all people are higher than wide, and from straight above half of them.
_UPRIGHT_SHARE = 0.7


class Stock:
    """The training frames on every level, and their objects."""

    def __init__(self, examples: Examples, pyramid: Pyramid) -> None:
        self.levels = [pyramid.levels(example.grey) for example in examples.train]
        self.sizes = [np.array(example.grey.shape[::-1]) for example in examples.train]
        self.corners = [example.boxes.corners for example in examples.train]
        self.classes = [
            np.array([examples.classes.index(label) for label in example.boxes.labels], int)
            for example in examples.train
        ]
        self.objects = [(at, box) for at, boxes in enumerate(self.corners) for box in boxes]
        every = np.concatenate(self.classes)
        # A class with a hundredth of the boxes gets a tenth of the tiles.
        self.odds = np.cumsum(np.bincount(every)[every] ** -0.5)
        people = Roles.of(examples.classes).people_in
        width, height = sides(np.vstack([people(e.boxes).corners for e in examples.train])).T
        self.from_above = bool((height > width).sum() < _UPRIGHT_SHARE * len(height))
        """Then a frame upside down is as good an example."""

    def scale(self, frame: int, level: int = 0) -> float:
        return float(self.levels[frame][level].shape[1] / self.sizes[frame][0])
