"""Training the network: two sheets a step, each on a core of its own where there are two."""

import copy
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from cellwarden.inference.devices import cpu_precisions, has_cuda
from cellwarden.schedule import Schedule
from cellwarden.thermal.fast.loss import detection_loss
from cellwarden.thermal.fast.network import Network
from cellwarden.thermal.fast.pyramid import UNIT
from cellwarden.thermal.fast.sheets import Sheets
from cellwarden.thermal.fast.stock import Stock

LEARNERS = 2
KERNEL_RATE, OTHER_RATE = 0.025, 0.004
KERNEL_DECAY, MOMENTUM = 0.02, 0.9
_WARM_STEPS, _FALLING_SHARE = 30, 0.7


class _Learner:
    """Shares the network's weights. Its batch statistics are its own, so threads do not race."""

    def __init__(self, network: Network, sheets: Sheets, device: str) -> None:
        self.network = copy.deepcopy(network, {id(p): p for p in network.parameters()})
        self._sheets, self._device = sheets, device
        self._halved = device == "cpu" and "bf16" in cpu_precisions()

    def gradients(self, mining: bool) -> tuple[float, Sequence[Tensor]]:
        sheet = self._sheets.next()
        pixels, objects, counted = (
            torch.from_numpy(x).to(self._device)
            for x in (sheet.pixels, sheet.objects, sheet.counted)
        )
        with torch.autocast("cpu", torch.bfloat16, enabled=self._halved):
            features = self.network.features(pixels[None, None])
        out = self.network.out(features.float())[0]
        loss, stray = detection_loss(out, objects, counted)
        if mining:
            lengths = UNIT * out[-2:].detach().amax(0).exp()
            self._sheets.note_mistakes(sheet, stray.cpu().numpy(), lengths.cpu().numpy())
        return loss.item(), torch.autograd.grad(loss, list(self.network.parameters()))


def learn(network: Network, stock: Stock, schedule: Schedule, seed: int) -> Network:
    """A running average of the weights, ready to judge."""
    device = "cuda" if has_cuda() else "cpu"
    network.to(device).to(memory_format=torch.channels_last)
    learners = [
        _Learner(network, Sheets(stock, rng), device)
        for rng in np.random.default_rng(seed).spawn(LEARNERS)
    ]
    kernels = network.kernels()
    momenta = [torch.zeros_like(kernel) for kernel in kernels]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    adam = torch.optim.AdamW(others, OTHER_RATE, (0.9, 0.99), fused=True)
    average = copy.deepcopy(network)
    averaged, followed = (
        [x for x in own.state_dict().values() if x.is_floating_point()]
        for own in (average, learners[0].network)
    )
    # Small operations do not spread over cores, but two whole sheets do.
    cores = torch.get_num_threads()
    workers = min(cores, LEARNERS)
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(workers, "", torch.set_num_threads, (cores // workers,)) as pool:
            for share in schedule:
                step = schedule.done
                pace = min((step + 1) / _WARM_STEPS, 1, (1 - share) / _FALLING_SHARE + 0.02)
                mining = [step > _WARM_STEPS] * LEARNERS
                losses, gradients = zip(
                    *pool.map(_Learner.gradients, learners, mining), strict=True
                )
                schedule.note(sum(losses) / LEARNERS)
                for parameter, first, *rest in zip(network.parameters(), *gradients, strict=True):
                    parameter.grad = torch.empty_like(parameter).copy_(sum(rest, first))
                torch.nn.utils.clip_grad_norm_(network.parameters(), 5 * LEARNERS)
                adam.param_groups[0]["lr"] = OTHER_RATE * pace
                adam.step()
                list(pool.map(_turn, kernels, momenta, [KERNEL_RATE * pace] * len(kernels)))
                network.keep_foldable()
                get_ema_multi_avg_fn(1 - max(1 / (1 + 0.08 * step), 0.002))(averaged, followed, 0)
    finally:
        torch.set_num_threads(cores)
    return average.cpu().eval()


@torch.no_grad()
def _turn(kernel: Tensor, momentum: Tensor, rate: float) -> None:
    """A step of Muon (Jordan et al., 2024): the gradient, with all its directions made as long.

    torch's own takes no convolutions, and iterates in bfloat16, which is slow on most CPUs.
    """
    assert kernel.grad is not None
    momentum.lerp_(kernel.grad, 1 - MOMENTUM)
    ahead = kernel.grad.lerp(momentum, MOMENTUM).permute(0, 2, 3, 1)
    rows = ahead.flatten(1)
    lengths, axes = torch.linalg.eigh(rows @ rows.T)
    evened = (axes * (lengths.clamp(min=0) + 1e-4 * lengths[-1] + 1e-20).rsqrt()) @ axes.T @ rows
    kernel.mul_(1 - rate * KERNEL_DECAY)
    kernel.sub_(evened.view(ahead.shape).permute(0, 3, 1, 2), alpha=rate)
