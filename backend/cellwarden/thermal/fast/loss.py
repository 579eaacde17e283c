"""Which cells answer for which object, and how wrong they are.

A cell's confidence is taught to be the overlap of its box with the object, so that ranking by
confidence ranks by fit (task alignment: Feng et al., 2021; quality focal loss: Li et al., 2020).
"""

import torch
from torch import Tensor
from torch.nn import functional

from cellwarden.thermal.fast.pyramid import STRIDE, UNIT

REACH = 2
CELLS_AN_OBJECT = 6
BOX_WEIGHT = 2.5


def detection_loss(out: Tensor, objects: Tensor, counted: Tensor) -> tuple[Tensor, Tensor]:
    """The loss, and each background cell's confidence (rows, columns).

    `out` is (classes + 4, rows, columns), and the other two are those of a `Sheet`.
    """
    depth, height, width = out.shape
    classes = depth - 4
    cells = out.permute(1, 2, 0).reshape(-1, depth)
    logits = cells[:, :classes]
    label, truth = objects[:, :1].long(), objects[:, None, 1:]
    centre, size = (truth[..., :2] + truth[..., 2:]) / 2, truth[..., 2:] - truth[..., :2]
    steps = torch.arange(-REACH, REACH + 1, device=out.device)
    near = (centre / STRIDE).long() + torch.cartesian_prod(steps, steps)
    inside = ((near >= 0) & (near < near.new_tensor([width, height]))).all(-1)
    index = (near[..., 1] * width + near[..., 0]) * inside
    points = (near + 0.5) * STRIDE
    raw = cells[index][..., classes:]
    middle, half = points + raw[..., :2] * STRIDE, raw[..., 2:].clamp(max=4).exp() * UNIT / 2
    overlap, penalty = _overlap(torch.cat([middle - half, middle + half], -1), truth)
    with torch.no_grad():
        spread = (size / 4).clamp(min=STRIDE * 0.6)
        closeness = (-0.5 * ((points - centre) / spread).square().sum(-1)).exp() * inside
        fit = closeness * (overlap + 0.05) ** 3 * logits[index, label].sigmoid() ** 0.5
        fit *= fit >= fit.topk(CELLS_AN_OBJECT).values[:, -1:]
        share = fit / fit.amax(1, keepdim=True).clamp(min=1e-12)
        claimed = share.new_zeros(len(cells)).scatter_reduce(
            0, index.flatten(), (share * closeness).flatten(), "amax"
        )
        share = share.sqrt() * (share * closeness >= claimed[index])
        quality = share * (overlap * (share > 0)).amax(1, keepdim=True)
        target = logits.new_zeros(logits.numel())
        target.scatter_reduce_(0, (index * classes + label).flatten(), quality.flatten(), "amax")
        target = target.view_as(logits)
        weight = (counted.reshape(-1, 1) | (target > 0)).float()
        stray = logits.sigmoid().amax(1) * counted.flatten()
        stray[index[closeness > 0.05]] = 0
    surprise = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    naming = (surprise * (logits.sigmoid() - target).square() * weight).sum()
    placing = ((1 - overlap + penalty) * share).sum()
    total = share.sum().clamp(min=1)
    return (2 * naming + BOX_WEIGHT * placing) / total, stray.view(height, width)


def _overlap(boxes: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """Intersection over union, and the squared distance of the centres over that of the hull."""
    low, high = boxes[..., :2], boxes[..., 2:]
    start, end = truth[..., :2], truth[..., 2:]
    shared = (torch.minimum(high, end) - torch.maximum(low, start)).clamp(min=0).prod(-1)
    union = (high - low).prod(-1) + (end - start).prod(-1) - shared
    hull = (torch.maximum(high, end) - torch.minimum(low, start)).square().sum(-1)
    return shared / union, ((low + high - start - end) / 2).square().sum(-1) / hull
