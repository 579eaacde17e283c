"""All that patch-memory learns, as the path from an encoder's feature maps to heat."""

from collections.abc import Sequence

import numpy as np

from cellwarden.cell.framing import Framing
from cellwarden.cell.heat import heat
from cellwarden.cell.patches import Search, describer, place_columns
from cellwarden.inference.networks import Array


class Describe:
    """Feature maps to (watched patches, dimensions + 2): what each patch shows, and where."""

    def __init__(
        self, framing: Framing, shapes: Sequence[Sequence[int]], metric: Array, centre: Array
    ) -> None:
        self._network = describer(shapes, metric)
        self._centre = centre
        self._watched = np.flatnonzero(framing.watched)
        self._places = place_columns(framing.watched)

    def __call__(self, maps: Sequence[Array]) -> Array:
        return np.hstack([self._network(*maps)[0][self._watched] - self._centre, self._places])


class Recall:
    """A metric, a memory of normal patches, and how far from it each place may stray."""

    def __init__(
        self,
        framing: Framing,
        shapes: Sequence[Sequence[int]],
        metric: Array,
        centre: Array,
        memory: Array,
        allowance: Array,
    ) -> None:
        self.framing = framing
        self.metric, self.centre, self.memory, self.allowance = metric, centre, memory, allowance
        self._describe = Describe(framing, shapes, metric, centre)
        self._search = Search(memory, framing.watched)

    def heat(self, maps: Sequence[Array]) -> Array:
        """(rows, columns) over the view. Its highest value is the frame's score."""
        return heat(self._search(self._describe(maps)), self.allowance, self.framing.watched)
