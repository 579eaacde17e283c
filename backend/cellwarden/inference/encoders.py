"""Pretrained timm encoders, as torch modules or as OpenVINO graphs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from cellwarden.errors import InputError
from cellwarden.inference.networks import Array, trace
from cellwarden.inference.resnet import resnet_graph
from cellwarden.inference.runtime import ov
from cellwarden.inference.weights import DEFAULT_TAGS, tagged, weights_file

if TYPE_CHECKING:
    import torch


def pretrained(encoder: str, **options: Any) -> "torch.nn.Module":
    """`timm.create_model` with its pretrained weights, or an InputError: never random ones."""
    path = weights_file(encoder)
    import timm

    try:
        return timm.create_model(
            tagged(encoder), pretrained=True, pretrained_cfg_overlay={"file": str(path)}, **options
        ).eval()
    except (RuntimeError, SafetensorError) as error:
        raise InputError(f"{path}: cannot be loaded as {encoder}: {error}") from error


@dataclass(frozen=True)
class Stages:
    """The early stages of an encoder: pictures to a feature map at each of `strides`."""

    encoder: str
    strides: Sequence[int]
    weights: Mapping[str, Array]

    @classmethod
    def pretrained(cls, encoder: str, strides: Sequence[int]) -> Self:
        if _is_plain_resnet(encoder):
            last = max(strides).bit_length() - 2
            used = ("conv1.", "bn1.", *(f"layer{stage}." for stage in range(1, last + 1)))
            weights = _read(weights_file(encoder))
            return cls(encoder, strides, {k: v for k, v in weights.items() if k.startswith(used)})
        indices = _indices(encoder, strides)
        state = pretrained(encoder, features_only=True, out_indices=indices).state_dict()
        return cls(encoder, strides, {k: v.contiguous().numpy() for k, v in state.items()})

    def module(self) -> "torch.nn.Module":
        import timm
        import torch

        indices = _indices(self.encoder, self.strides)
        module = timm.create_model(self.encoder, features_only=True, out_indices=indices)
        module.load_state_dict({k: torch.tensor(v) for k, v in self.weights.items()})
        return module.eval()

    def graph(self, height: int, width: int) -> ov.Model:
        """At full precision, for one picture of this size."""
        shape = [1, 3, height, width]
        try:
            if not _is_plain_resnet(self.encoder):
                return trace(self.module(), shape)
            graph = resnet_graph(self.weights, self.strides)
        except (KeyError, RuntimeError, AssertionError) as error:
            raise InputError(
                f"encoder: {self.encoder} and its weights do not run at {width}×{height}: {error}"
            ) from error
        graph.reshape(shape)
        return graph

    def save(self, path: Path) -> None:
        save_file(dict(self.weights), path)

    @classmethod
    def load(cls, path: Path, encoder: str, strides: Sequence[int]) -> Self:
        # The name comes from a saved file, and timm would download for one like hf-hub:owner/name.
        return cls(tagged(encoder), strides, _read(path))


def _is_plain_resnet(encoder: str) -> bool:
    return encoder.partition(".")[0] in DEFAULT_TAGS


def _read(path: Path) -> dict[str, Array]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: not a readable safetensors file: {error}") from error


def _indices(encoder: str, strides: Sequence[int]) -> list[int]:
    name = tagged(encoder)
    import timm

    try:
        stages: Any = timm.create_model(name, features_only=True)
        offered = list(stages.feature_info.reduction())
        if getattr(stages, "output_fmt", "NCHW") != "NCHW":
            offered = []
        return [offered.index(stride) for stride in strides]
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"encoder: {encoder} has no feature maps at strides {list(strides)}. "
            "Choose a convolutional encoder, such as resnet18."
        ) from error
