"""Training Faster R-CNN, with the paper's early stop."""

import copy
import math

import numpy as np
import torch
from torch import Tensor, nn

from cellwarden.media.raw import Grey
from cellwarden.schedule import Schedule
from cellwarden.thermal.detector import Example, Examples

BATCH = 2
RATE = 3e-4
# The paper names an early stop, but not its patience.
PATIENCE = 8
_WARM_STEPS = 30


def as_tensor(grey: Grey, device: torch.device) -> Tensor:
    return (torch.tensor(grey, device=device) / 255).expand(3, -1, -1)


def steps_an_epoch(examples: Examples) -> int:
    return math.ceil(len(examples.train) / BATCH)


def learn(network: nn.Module, examples: Examples, schedule: Schedule, seed: int) -> None:
    """With no time budget, it keeps the epoch with the lowest loss on validation frames."""
    rng, device = np.random.default_rng(seed), next(network.parameters()).device

    def loss_on(batch: list[Example]) -> Tensor:
        targets = [
            {
                "boxes": torch.tensor(boxes.corners, dtype=torch.float32, device=device),
                "labels": torch.tensor(
                    [1 + examples.classes.index(label) for label in boxes.labels], device=device
                ).long(),
            }
            for boxes in (b[np.isin(b.labels, examples.classes)] for _, b in batch)
        ]
        losses = network([as_tensor(example.grey, device) for example in batch], targets)
        return torch.stack(list(losses.values())).sum()

    network.train()
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):  # two frames give no sound statistics
            module.eval()
    optimiser = torch.optim.AdamW(network.parameters(), RATE, fused=True)
    waiting: list[int] = []
    history: list[float] = []
    best = None
    for share in schedule:
        waiting = waiting or rng.permutation(len(examples.train)).tolist()
        batch, waiting = [examples.train[at] for at in waiting[:BATCH]], waiting[BATCH:]
        pace = min((schedule.done + 1) / _WARM_STEPS, (1 + math.cos(math.pi * share)) / 2)
        optimiser.param_groups[0]["lr"] = RATE * pace
        optimiser.zero_grad()
        (loss := loss_on(batch)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 10)
        optimiser.step()
        schedule.note(loss.item())
        if not waiting and examples.validation and examples.deadline is None:
            with torch.no_grad():
                history.append(sum(loss_on([example]).item() for example in examples.validation))
            if history[-1] == min(history):
                best = copy.deepcopy(network.state_dict())
            elif min(history) not in history[-PATIENCE:]:
                break
    if best:
        network.load_state_dict(best)
    network.eval()
