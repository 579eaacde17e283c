"""The paper's training: Adam on MSE, a decaying rate, weight decay and early stopping."""

import copy
from collections.abc import Sequence

import numpy as np
import torch

from cellwarden.inference.devices import has_cuda
from cellwarden.media.images import Picture
from cellwarden.procedure.convlstm.network import Predictor
from cellwarden.procedure.convlstm.settings import AHEAD, LOSS, SIZES, ConvLstmSettings
from cellwarden.progress import Progress
from cellwarden.schedule import Schedule

# The rate falls to this share of itself over the whole training.
DECAY = 0.1
WEIGHT_DECAY = 1e-7
VALIDATION_CLIPS = 8


def to_tensor(frames: Picture) -> torch.Tensor:
    """(..., height, width, 3) of 8 bits to (..., 3, height, width) from 0 to 1."""
    return torch.from_numpy(frames).movedim(-1, -3).float() / 255


def learn(
    train: Sequence[Picture],
    validation: Sequence[Picture],
    settings: ConvLstmSettings,
    deadline: float,
    progress: Progress,
) -> tuple[Predictor, int]:
    """From cycles of (frames, height, width, 3). Returns the best network, and the steps taken."""
    size, span = SIZES[settings.size], settings.span
    rng, device = np.random.default_rng(settings.seed), "cuda" if has_cuda() else "cpu"
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        network = Predictor(size.features).to(device)

    def clips(cycles: Sequence[Picture], count: int) -> torch.Tensor:
        # Before its start and after its end, a cycle stands still.
        chosen = (cycles[at] for at in rng.integers(len(cycles), size=count))
        window = np.arange(-size.context, span)
        drawn = [c[(rng.integers(len(c)) + window).clip(0, len(c) - 1)] for c in chosen]
        return to_tensor(np.array(drawn)).to(device)

    def errors(batch: torch.Tensor) -> torch.Tensor:
        """(span,) The MSE of each frame ahead."""
        predicted = network(batch[:, : size.context], span)
        return (predicted - batch[:, size.context :]).square().mean((0, 2, 3, 4))

    held = clips(validation, VALIDATION_CLIPS).split(settings.batch)
    optimiser = torch.optim.Adam(network.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = Schedule(settings.epochs * settings.steps_per_epoch, deadline, progress)
    best, kept, stale = torch.full([span], torch.inf), network.state_dict(), 0
    for step, share in enumerate(schedule, 1):
        optimiser.param_groups[0]["lr"] = size.learning_rate * DECAY**share
        optimiser.zero_grad()
        errors(clips(train, settings.batch)).mean().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        if step % settings.steps_per_epoch and not schedule.last:
            continue
        with torch.no_grad():
            ahead = torch.stack([errors(batch) for batch in held]).mean(0).cpu()
        progress.curve(LOSS, step, float(ahead.mean()))
        stale += 1
        if ahead.mean() < best.mean():
            best, kept, stale = ahead, copy.deepcopy(network.state_dict()), 0
        if stale >= settings.patience:
            break
    for frames, error in enumerate(best.tolist(), 1):
        progress.curve(AHEAD, frames, error)
    network.load_state_dict(kept)
    return network.cpu().eval(), step
