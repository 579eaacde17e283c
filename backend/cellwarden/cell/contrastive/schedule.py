"""The paper's schedule: Adam with L2, a tenth of the rate after a plateau, best on validation."""

import math
import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from cellwarden.cell.contrastive.clock import Clock
from cellwarden.cell.contrastive.settings import ContrastiveSettings
from cellwarden.cell.contrastive.siamese import contrastive_loss
from cellwarden.errors import InputError
from cellwarden.progress import Progress

_PLATEAU_EPOCHS, _PLATEAU_FACTOR = 10, 0.1

Placed = tuple[Tensor, Tensor]
"""(examples, 2) latents, and (examples,) whether each is unsafe."""


@dataclass(frozen=True)
class Outcome:
    epochs: int
    on_time: bool
    """The clock did not cut it short."""
    best_epoch: int
    loss: float
    latents: Tensor
    """Of the validation examples, at the best epoch."""


def follow_schedule(
    network: nn.Module,
    batches: Iterator[Placed],
    steps: int,
    validate: Callable[[], Placed],
    settings: ContrastiveSettings,
    clock: Clock,
    progress: Progress,
) -> Outcome:
    """Train `network` for epochs of `steps` batches, and leave it at its best epoch."""
    optimiser = torch.optim.Adam(
        network.parameters(), settings.learning_rate, weight_decay=settings.l2
    )
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(
        optimiser, factor=_PLATEAU_FACTOR, patience=_PLATEAU_EPOCHS - 1
    )
    best: tuple[float, int, Tensor, dict[str, Tensor]] = (math.inf, 0, torch.empty(0), {})
    started, validating_s = time.monotonic(), 0.0
    for epoch in range(1, settings.epochs + 1):
        network.train()
        losses: list[float] = []
        while len(losses) < steps and not (losses and clock.left <= validating_s):
            loss = contrastive_loss(*next(batches), settings.margin, settings.all_pairs)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
            done = epoch - 1 + len(losses) / steps
            # With the epochs that the clock leaves room for, the time left is told truly.
            room = done * (1 + clock.left / (time.monotonic() - started))
            total = math.ceil(min(settings.epochs, room))
            progress.step(f"Training {settings.encoder}, epoch", int(done), total)
        plateau.step(float(np.mean(losses)))

        before = time.monotonic()
        network.eval()
        with torch.no_grad():
            latents, unsafe = validate()
            val_loss = contrastive_loss(latents, unsafe, settings.margin, all_pairs=True).item()
        if val_loss < best[0]:
            best = val_loss, epoch, latents, deepcopy(network.state_dict())
        validating_s = time.monotonic() - before
        progress.curve(f"Training loss ({settings.encoder})", epoch, float(np.mean(losses)))
        progress.curve(f"Validation loss ({settings.encoder})", epoch, val_loss)
        if clock.left <= 2 * validating_s:
            break
    if not best[3]:
        raise InputError(f"learning_rate: at {settings.learning_rate:g} the training diverged.")
    network.load_state_dict(best[3])
    on_time = epoch == settings.epochs and len(losses) == steps
    return Outcome(epoch, on_time, best[1], best[0], best[2])
