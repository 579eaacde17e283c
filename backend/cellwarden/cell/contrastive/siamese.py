"""One branch of the siamese network, and its loss. Both branches are these same weights."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from cellwarden.cell.framing import COARSEST
from cellwarden.errors import InputError
from cellwarden.inference.encoders import pretrained
from cellwarden.inference.weights import tagged

DIMENSIONS = 2
_HIDDEN, _CUES = 48, 16
# A place that never changes still gets this share of the whole picture's spread.
_LEAST_SPREAD = 0.3

# It warns of the classifier's weights, which are left out on purpose.
logging.getLogger("timm.models._builder").setLevel(logging.ERROR)


class Trunk(nn.Module):
    """A timm encoder: (pictures, 1, height, width) to (pictures, places, channels)."""

    def __init__(self, encoder: str, head: str, width: int, height: int, *, fresh: bool) -> None:
        """`fresh` loads the pretrained weights; otherwise the caller loads its own."""
        super().__init__()
        name, self._head = tagged(encoder), head
        options: dict[str, Any] = {"features_only": True, "in_chans": 1}
        if timm.get_pretrained_cfg(name).fixed_input_size:  # type: ignore[union-attr]
            options["img_size"] = (height, width)
        self.grid = height // COARSEST, width // COARSEST
        self.takes_any_size = "img_size" not in options
        try:
            try:
                outline: Any = timm.create_model(name, **options)
            except TypeError:  # a fixed size that cannot be chosen; the run below tells if it fits
                del options["img_size"]
                outline = timm.create_model(name, **options)
            options["out_indices"] = _stages(outline.feature_info, head)
            self.stages = (pretrained if fresh else timm.create_model)(name, **options)
            self._channels = outline.feature_info.channels(options["out_indices"])
            self.eval()(torch.zeros(1, 1, height, width))
        except (RuntimeError, AssertionError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"encoder: {encoder} gives no feature maps for a grey picture of "
                f"{width}×{height}: {error}"
            ) from error

    def train(self, mode: bool = True) -> Self:
        """Under our head the batch norms keep their statistics, or no place has a usual look."""
        return super().train(mode and self._head == "average")

    def forward(self, greys: Tensor) -> list[Tensor]:
        maps = zip(self.stages(greys), self._channels, strict=True)
        placed = [self._on_grid(x if x.shape[1] == c else x.permute(0, 3, 1, 2)) for x, c in maps]
        return [torch.cat(placed, 1).flatten(2).transpose(1, 2)]

    def _on_grid(self, x: Tensor) -> Tensor:
        (rows, columns), size = self.grid, (int(x.shape[2]), int(x.shape[3]))
        step = size[0] // rows
        if size == (step * rows, step * columns):
            return functional.avg_pool2d(x, step) if step > 1 else x
        return functional.interpolate(x, self.grid, mode="bilinear")


def _stages(info: Any, head: str) -> list[int]:
    """The last stage for the paper's head; for ours, those that still tell places apart."""
    offered = list(info.out_indices)
    if head == "average":
        return offered[-1:]
    return [at for at in offered if 4 <= info.reduction(at) <= COARSEST] or offered[:1]


@dataclass(frozen=True)
class Bag:
    """One example, as the places of a frame."""

    features: Tensor
    """(places, channels)"""
    places: Tensor
    """(places,) Their numbers on the grid."""
    unsafe: bool
    partial: bool = False
    """Only the places of one pasted figure. An Ok frame stands in for the rest."""


class Head(nn.Module):
    """From the places of a frame to its latent: cues for each place, pooled, then projected."""

    usual: Tensor
    """(places, channels) The mean over Ok frames."""
    tolerance: Tensor
    """(places, channels) One over their spread."""
    centre: Tensor
    scale: Tensor

    def __init__(self, kind: str, places: int, channels: int) -> None:
        super().__init__()
        self.by_place = kind == "places"
        self.project = nn.Linear(_CUES if self.by_place else channels, DIMENSIONS)
        if self.by_place:
            self.look = nn.Linear(channels, _HIDDEN)
            self.change = nn.Linear(channels, _HIDDEN, bias=False)
            self.cue = nn.Linear(_HIDDEN, _CUES)
            self.register_buffer("usual", torch.zeros(places, channels))
            self.register_buffer("tolerance", torch.ones(places, channels))
            self.register_buffer("centre", torch.zeros(channels))
            self.register_buffer("scale", torch.ones(channels))
            # From the start, any change from the usual look raises every cue a little, and a cue
            # has room to reach the margin. Training then has to learn only what is harmless.
            with torch.no_grad():
                self.change.weight += 1 / channels
                self.cue.weight += 1 / _HIDDEN
                self.cue.bias.sub_(3)
                self.project.weight.mul_(0.3)[0] += 2.5 / _CUES

    def settle(self, bags: Sequence[Bag]) -> None:
        """Note how each place usually looks, from whole Ok frames."""
        if not self.by_place:
            return
        mean = sum((bag.features.float() for bag in bags), torch.zeros(())) / len(bags)
        variance = sum(((bag.features - mean) ** 2 for bag in bags), torch.zeros(())) / len(bags)
        overall = variance.mean(0) + mean.var(0, correction=0)
        # A channel that normal work never stirs would otherwise drown the others once it fires.
        overall += 0.05 * overall.median() + 1e-12
        self.usual[bags[0].places] = mean
        self.tolerance[bags[0].places] = (variance + _LEAST_SPREAD**2 * overall).rsqrt()
        self.centre[:], self.scale[:] = mean.mean(0), overall.rsqrt()

    def cues(self, features: Tensor, places: Tensor) -> Tensor:
        """(..., places, channels) to (..., places, cues)"""
        if not self.by_place:
            return features
        change = ((features - self.usual[places]) * self.tolerance[places]).abs()
        # Scaling the weights and not the features saves a pass over the largest tensor.
        weight = self.look.weight * self.scale
        look = functional.linear(features, weight, self.look.bias - weight @ self.centre)
        strength = functional.softplus(self.cue(functional.relu(look + self.change(change))))
        # Bounded, so that all people can share a latent. A sigmoid would reach its bound so soon
        # that a plain intruder leaves the maps no gradient.
        return strength / (1 + strength)

    def pool(self, cues: Tensor) -> Tensor:
        return cues.amax(-2) if self.by_place else cues.mean(-2)

    def forward(self, bags: Sequence[Bag]) -> Tensor:
        """(bags, 2) With any partial bag, there must be an Ok one."""
        pooled = torch.zeros(len(bags), self.project.in_features, device=self.project.bias.device)
        whole = [at for at, bag in enumerate(bags) if not bag.partial]
        for at in whole:
            pooled[at] = self.pool(self.cues(bags[at].features.float(), bags[at].places))
        if partial := [at for at, bag in enumerate(bags) if bag.partial]:
            parts = [bags[at] for at in partial]
            features = torch.cat([part.features for part in parts]).float()
            cues = self.cues(features, torch.cat([part.places for part in parts]))
            own = torch.stack([self.pool(c) for c in cues.split([len(p.places) for p in parts])])
            calm = [at for at in whole if not bags[at].unsafe]
            rest = pooled[[calm[turn % len(calm)] for turn in range(len(parts))]]
            pooled[partial] = torch.maximum(own, rest)
        return self.project(pooled)


class Cues(nn.Module):
    """The head up to its pooling, for one frame, in a form that can be compiled."""

    def __init__(self, head: Head, watched: Tensor) -> None:
        super().__init__()
        self.head = head
        self.watched = nn.Buffer(watched)

    def forward(self, features: Tensor) -> list[Tensor]:
        return [self.head.cues(features[0, self.watched], self.watched)]


def contrastive_loss(latents: Tensor, unsafe: Tensor, margin: float, all_pairs: bool) -> Tensor:
    """Like pairs cost d², and unlike ones max(0, margin − d)².

    The paper prints the square inside the maximum, which would punish pairs beyond the margin.
    """
    if all_pairs:
        first, second = torch.triu_indices(len(latents), len(latents), 1)
    else:
        first, second = torch.randperm(len(latents))[: len(latents) // 2 * 2].view(2, -1)
    distance = torch.linalg.vector_norm(latents[first] - latents[second], dim=1)
    alike = unsafe[first] == unsafe[second]
    cost = torch.where(alike, distance, (margin - distance).clamp(min=0)).square()
    # Both classes weigh the same, as in the paper's data. Pasted figures outnumber Ok frames, and
    # would otherwise make it cheap to leave some of those beside the people.
    share = unsafe.float().mean()
    weight = 1 / torch.where(unsafe, share, 1 - share)
    return (cost * weight[first] * weight[second]).sum() / (weight[first] * weight[second]).sum()
