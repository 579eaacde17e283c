"""The two ways to learn: the head alone on kept features, or the whole network as in the paper."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count, islice

import numpy as np
import torch
from numpy.random import Generator

from cellwarden.cell.contrastive.augmentation import Copy
from cellwarden.cell.contrastive.carving import Sets, labelled
from cellwarden.cell.contrastive.clock import Clock
from cellwarden.cell.contrastive.examples import BATCH, Examples, drawn
from cellwarden.cell.contrastive.schedule import Outcome, Placed, follow_schedule
from cellwarden.cell.contrastive.siamese import Bag, Head, Trunk
from cellwarden.inference.networks import Network
from cellwarden.items import OK
from cellwarden.progress import Progress

# Kept features stay under about 1.5 GB, at two bytes each.
_MOST_FEATURES, _MOST_COPIES, _MOST_VAL_COPIES = 750_000_000, 2400, 160
# Of the time that is left at each point.
_FOR_VAL_COPIES, _FOR_COPIES = 0.1, 0.6
# Fewer steps make an epoch's loss too noisy to tell a plateau by. More, on kept features, would
# only revisit the same copies before the next look at validation.
_FEWEST_STEPS, _MOST_FROZEN_STEPS = 16, 32


@dataclass
class Learning:
    examples: Examples
    sets: Sets
    head: Head
    device: str
    rng: Generator
    progress: Progress
    copies: int = field(default=0, init=False)
    """How many augmented copies it learned from."""
    _on_time: bool = field(default=True, init=False)

    def head_alone(self, trunk: Network, features: int, clock: Clock) -> Outcome:
        """`features` is how many numbers `trunk` gives for a frame."""
        settings, steps = self.examples.settings, min(self._steps, _MOST_FROZEN_STEPS)
        room = max(2 * BATCH, min(_MOST_COPIES, _MOST_FEATURES // features))
        with _one_thread():
            wanted = min(self._val_copies, room // 2)
            held = _flat(self._keep("val", wanted, trunk, clock.share(_FOR_VAL_COPIES)))
            wanted = min(room, settings.epochs * steps * BATCH // 4)
            pool = self._keep("train", wanted, trunk, clock.share(_FOR_COPIES))
            self.copies = len(pool)
            self.head.to(self.device).settle(_flat(pool[::2]))
            batches = map(self._place, drawn(pool, self.rng))
            outcome = follow_schedule(
                self.head, batches, steps, lambda: self._place(held), settings, clock, self.progress
            )
        return replace(outcome, on_time=outcome.on_time and self._on_time)

    def whole(self, trunk: Trunk, clock: Clock) -> Outcome:
        """Each batch is augmented afresh."""
        both = torch.nn.ModuleList([trunk, self.head]).to(self.device)
        train, val = (self.examples.copies(s, self.rng) for s in (self.sets.train, self.sets.val))

        def bags(copies: Sequence[Copy]) -> list[Bag]:
            greys = torch.from_numpy(np.stack([copy.grey for copy in copies])[:, None])
            return _flat(self.examples.bags(copies, trunk(greys.to(self.device))[0]))

        def fresh() -> Iterator[Placed]:
            for _ in count():
                self.copies += BATCH
                yield self._place(bags(list(islice(train, BATCH))))

        def validate() -> Placed:
            latents, unsafe = zip(*(self._place(bags(batch)) for batch in held), strict=True)
            return torch.cat(latents), torch.cat(unsafe)

        held: list[list[Copy]] = []
        looking = clock.share(_FOR_VAL_COPIES / 2)
        with torch.no_grad():
            # Passed through once now, to find how many of them an epoch's end has time for.
            while len(held) * BATCH < self._val_copies and not (held and self._cut_by(looking)):
                held.append(list(islice(val, BATCH)))
                bags(held[-1])
            self.head.settle(bags(list(islice(train, 0, 2 * BATCH, 2))))
        clock = clock.share(1 - _FOR_VAL_COPIES)
        outcome = follow_schedule(
            both, fresh(), self._steps, validate, self.examples.settings, clock, self.progress
        )
        return replace(outcome, on_time=outcome.on_time and self._on_time)

    @property
    def _steps(self) -> int:
        """An epoch shows each Ok frame once, and as many frames with a person."""
        return max(_FEWEST_STEPS, 2 * len(labelled(self.sets.train, OK)) // BATCH)

    @property
    def _val_copies(self) -> int:
        return min(_MOST_VAL_COPIES, self.examples.settings.epochs * BATCH)

    def _keep(self, part: str, wanted: int, trunk: Network, clock: Clock) -> list[list[Bag]]:
        """The examples of each of `wanted` copies, or of as many as there is time for."""
        kept: list[list[Bag]] = []
        stage = f"Augmenting {part} frames for {self.examples.settings.encoder}"
        for copy in islice(self.examples.copies(getattr(self.sets, part), self.rng), wanted):
            features = torch.from_numpy(trunk(copy.grey[None, None])[0])
            kept += self.examples.bags([copy], features.to(self.device, torch.float16))
            self.progress.step(stage, len(kept), wanted)
            # Four hold each kind of example.
            if 4 <= len(kept) < wanted and self._cut_by(clock):
                break
        return kept

    def _place(self, bags: Sequence[Bag]) -> Placed:
        return self.head(bags), torch.tensor([bag.unsafe for bag in bags], device=self.device)

    def _cut_by(self, clock: Clock) -> bool:
        cut = clock.is_up
        self._on_time &= not cut
        return cut


def _flat(examples: Sequence[list[Bag]]) -> list[Bag]:
    return [bag for bags in examples for bag in bags]


@contextmanager
def _one_thread() -> Iterator[None]:
    """The head's steps are too small to gain from more, and on a busy machine they lose a lot."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
