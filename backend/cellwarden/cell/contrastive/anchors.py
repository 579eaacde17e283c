"""The stored latents of held-out Ok frames, from which any mixture and threshold can be made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.contrastive.carving import Sets, labelled
from cellwarden.cell.contrastive.mixture import NO_LEAST_WIDTH, Mixture
from cellwarden.inference.networks import Array
from cellwarden.items import OK, Item
from cellwarden.models import HeldOut

# The paper fits its mixture on 208 frames. A threshold at 1% wants some hundreds.
_MOST_FRAMES, _COPIES = 250, 100
# As a share of the margin. In a still scene the Ok frames all but share one latent, and a mixture
# that tight would rank the slightest drift beside an intruder.
_LEAST_WIDTH = 0.005
# Two frames and two copies for the mixture, and as many for the threshold.
FEWEST = 8


class Anchor(NamedTuple):
    frame: Item
    copy: int
    """0 is the frame itself. Any other number is the seed of an ordinary change."""
    supplementary: bool


def plan_anchors(sets: Sets) -> list[Anchor]:
    """The same for every encoder, and in an order that is evenly mixed wherever time cuts it."""
    rng = np.random.default_rng(0)
    queues = []
    for frames, supplementary in ((sets.supplementary, True), (labelled(sets.val, OK), False)):
        # Neighbours stay together, since the alarm rule reads from them how long a blip lasts.
        blocks = np.array_split(np.arange(len(frames)), -(-len(frames) // 10))
        order = np.concatenate([blocks[at] for at in rng.permutation(len(blocks))])
        queues.append([Anchor(frames[at], 0, supplementary) for at in order[:_MOST_FRAMES]])
        picks = enumerate(rng.integers(len(frames), size=_COPIES), 1 + _COPIES * supplementary)
        queues.append([Anchor(frames[at], copy, supplementary) for copy, at in picks])
    turns = range(max(map(len, queues)))
    return [queue[turn] for turn in turns for queue in queues if turn < len(queue)]


@dataclass(frozen=True)
class Anchors:
    keys: NDArray[np.int64]
    """(rows, 3) The frame's id, the copy, and 1 for the supplementary set or 0 for validation."""
    latents: Array
    """(rows, dimensions)"""

    @classmethod
    def of(cls, anchors: Sequence[Anchor], latents: Sequence[Array]) -> Self:
        keys = [(anchor.frame.id, anchor.copy, anchor.supplementary) for anchor in anchors]
        return cls(np.array(keys, np.int64), np.array(latents, np.float32))

    @classmethod
    def join(cls, members: Sequence["Anchors"]) -> Self:
        """The paper's concatenation, of the rows that every member has."""
        rows = [{tuple(key): at for at, key in enumerate(m.keys.tolist())} for m in members]
        shared = reduce(set.intersection, map(set, rows))
        keys = [key for key in rows[0] if key in shared]
        parts = [m.latents[[at[key] for key in keys]] for m, at in zip(members, rows, strict=True)]
        return cls(np.array(keys, np.int64).reshape(-1, 3), np.hstack(parts))

    def frames(self, *, supplementary: bool) -> dict[int, Array]:
        """The frames themselves, by id."""
        chosen = (self.keys[:, 1] == 0) & (self.keys[:, 2] == supplementary)
        return dict(zip(self.keys[chosen, 0].tolist(), self.latents[chosen], strict=True))

    def mixture(self, widen: bool, margin: float) -> Mixture:
        chosen = (self.keys[:, 2] == 1) & (widen | (self.keys[:, 1] == 0))
        return Mixture.fit(self.latents[chosen], _LEAST_WIDTH * margin if widen else NO_LEAST_WIDTH)

    def held_out(self, mixture: Mixture, frames: Sequence[Item]) -> HeldOut:
        """The validation frames among `frames`, which neither the weights nor the mixture saw."""
        latents = self.frames(supplementary=False)
        own = [frame for frame in frames if frame.id in latents]
        disturbed = self.latents[(self.keys[:, 1] > 0) & (self.keys[:, 2] == 0)]
        return HeldOut(own, mixture.score([latents[f.id] for f in own]), mixture.score(disturbed))
