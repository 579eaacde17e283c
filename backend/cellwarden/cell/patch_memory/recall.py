"""All that patch-memory learns, and the path that it makes from the encoder's input to heat."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cellwarden.cell.framing import Framing
from cellwarden.cell.patch_memory.heat import heat
from cellwarden.cell.patch_memory.patches import Search, descriptions, place_columns
from cellwarden.inference.networks import Array, Network

Shapes = Sequence[Sequence[int]]
"""Those of the encoder's feature maps."""


@dataclass(frozen=True)
class Learned:
    metric: Array
    """(features, dimensions)"""
    centre: Array
    """(dimensions,)"""
    memory: Array
    """(entries, dimensions + 2)"""
    allowance: Array
    """(windows, rows, columns)"""


class Describe:
    """The encoder's input to (watched patches, dimensions + 2): what each shows, and where."""

    def __init__(
        self, framing: Framing, encoder: Network, shapes: Shapes, metric: Array, centre: Array
    ) -> None:
        self._network = encoder.then(partial(descriptions, metric=metric), shapes)
        self._centre = centre
        self._watched = np.flatnonzero(framing.watched)
        self._places = place_columns(framing.watched)

    def __call__(self, tensor: Array) -> Array:
        return np.hstack([self._network(tensor)[0][self._watched] - self._centre, self._places])


class Recall:
    """The encoder's input to (rows, columns) of heat, whose highest value is the score."""

    def __init__(
        self, framing: Framing, encoder: Network, shapes: Shapes, learned: Learned
    ) -> None:
        self._describe = Describe(framing, encoder, shapes, learned.metric, learned.centre)
        self._search = Search(learned.memory, framing.watched)
        self._allowance, self._watched = learned.allowance, framing.watched

    def __call__(self, tensor: Array) -> Array:
        return heat(self._search(self._describe(tensor)), self._allowance, self._watched)
