"""The first three stages of a pretrained ResNet, thinned, under a head at stride 4."""

import copy
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from cellwarden.thermal.fast.sizes import Shape

Weights = Mapping[str, Tensor]
# About 1 cell in 100 holds an object. Starting there spares the first steps a flood of negatives.
PRIOR_LOGIT = -4.6


class Unit(nn.Sequential):
    """A convolution and its batch norm."""

    def __init__(self, reads: int, writes: int, kernel: int, stride: int = 1) -> None:
        super().__init__(
            nn.Conv2d(reads, writes, kernel, stride, kernel // 2, bias=False),
            nn.BatchNorm2d(writes, momentum=0.05),
        )
        kernel = self.state_dict()["0.weight"]
        kernel.copy_(_unit_length(kernel))

    def inherit(self, weights: Weights, conv: str, norm: str, rows: Tensor, reads: Tensor) -> None:
        own = self.state_dict()
        own["0.weight"].copy_(_unit_length(weights[f"{conv}.weight"][rows][:, reads]))
        own["1.weight"].copy_(weights[f"{norm}.weight"][rows])
        own["1.bias"].copy_(weights[f"{norm}.bias"][rows])


class Block(nn.Module):
    def __init__(self, reads: int, writes: int, stride: int) -> None:
        super().__init__()
        self.first = Unit(reads, writes, 3, stride)
        self.second = Unit(writes, writes, 3)
        self.shortcut = Unit(reads, writes, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.second(self.first(x).relu_())
        return y.add_(self.shortcut(x)).relu_()


class Network(nn.Module):
    """Pictures (n, 1, h, w) to (n, classes + 4, h / 4, w / 4): logits, then each box."""

    def __init__(self, shape: Shape, classes: int) -> None:
        super().__init__()
        fine, middle, coarse = shape.widths
        self.shape = shape
        self.stem = Unit(1, fine, 7, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(
                Block(reads, writes, stride), *(Block(writes, writes, 1) for _ in range(count - 1))
            )
            for reads, writes, stride, count in zip(
                (fine, fine, middle), shape.widths, (1, 2, 2), shape.blocks, strict=True
            )
        )
        self.from_coarse = Unit(coarse, shape.head, 1)
        self.from_middle = Unit(middle, shape.head, 1)
        self.from_fine = Unit(fine, shape.head, 1)
        self.blend = Unit(shape.head, shape.head, 3)
        self.head = Unit(shape.head, shape.head, 3)
        self.out = nn.Conv2d(shape.head, classes + 4, 1)
        own = self.out.state_dict()
        own["weight"].mul_(0.1)
        own["bias"].copy_(torch.tensor([PRIOR_LOGIT] * classes + [0.0] * 4))

    def forward(self, pictures: Tensor) -> Tensor:
        return self.out(self.features(pictures))

    def features(self, pictures: Tensor) -> Tensor:
        x = self.stem[0](pictures)
        if self.training:  # pooling first gives the same, and leaves the rest a quarter of the work
            x = self.stem[1](functional.max_pool2d(x, 3, 2, 1)).relu_()
        else:
            x = functional.max_pool2d(self.stem[1](x).relu_(), 3, 2, 1)
        fine = self.stages[0](x)
        middle = self.stages[1](fine)
        coarse = self.stages[2](middle)
        x = self.blend((self.from_middle(middle) + _doubled(self.from_coarse(coarse))).relu_())
        return self.head((self.from_fine(fine) + _doubled(x)).relu_()).relu_()

    def kernels(self) -> list[Tensor]:
        """Those between the first layer and the last."""
        units = [own for own in self.modules() if isinstance(own, Unit) and own is not self.stem]
        return [unit.get_parameter("0.weight") for unit in units]

    def keep_foldable(self) -> None:
        """Pooling and the stem's norm can change places only while its gains are positive."""
        self.stem.get_parameter("1.weight").data.clamp_(min=1e-3)

    def folded(self) -> "Network":
        """A copy for judging, with each norm worked into its convolution."""
        network = copy.deepcopy(self).eval()
        for unit in [own for own in network.modules() if isinstance(own, Unit)]:
            convolution, norm = unit
            assert isinstance(convolution, nn.Conv2d)
            assert isinstance(norm, nn.BatchNorm2d)
            unit[0], unit[1] = fuse_conv_bn_eval(convolution, norm), nn.Identity()
        return network

    def inherit(self, weights: Weights) -> None:
        """Take from a basic-block ResNet's `weights` the channels that its next layers lean on."""
        weights = dict(weights)
        grey = weights["conv1.weight"].sum(1, keepdim=True)
        weights["conv1.weight"] = grey
        # Filters that tell colours apart answer nothing in a grey picture.
        answer = grey.flatten(1).norm(dim=1) / (weights["bn1.running_var"] + 1e-3).sqrt()
        kept = _strongest(answer * weights["bn1.weight"].abs(), self.shape.widths[0])
        self.stem.inherit(weights, "conv1", "bn1", kept, torch.tensor([0]))
        for number, (stage, width) in enumerate(
            zip(self.stages, self.shape.widths, strict=True), 1
        ):
            for index, block in enumerate(stage.children()):
                assert isinstance(block, Block)
                name, reads = f"layer{number}.{index}", kept
                if isinstance(block.shortcut, Unit):
                    kept = _leaned_on(weights, f"{name}.bn2", f"layer{number}.1.conv1", width)
                    down = f"{name}.downsample"
                    block.shortcut.inherit(weights, f"{down}.0", f"{down}.1", kept, reads)
                inner = _leaned_on(weights, f"{name}.bn1", f"{name}.conv2", width)
                block.first.inherit(weights, f"{name}.conv1", f"{name}.bn1", inner, reads)
                block.second.inherit(weights, f"{name}.conv2", f"{name}.bn2", kept, inner)


def _unit_length(kernel: Tensor) -> Tensor:
    """The norm undoes any scale, and at this one the same learning rate suits every layer."""
    return kernel / kernel.flatten(1).norm(dim=1).clamp(min=1e-8)[:, None, None, None]


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


def _leaned_on(weights: Weights, norm: str, reader: str, count: int) -> Tensor:
    read = weights[f"{reader}.weight"].transpose(0, 1).flatten(1).norm(dim=1)
    return _strongest(read * weights[f"{norm}.weight"].abs(), count)


def _strongest(strength: Tensor, count: int) -> Tensor:
    return strength.topk(count).indices.sort().values
