"""A trained contrastive encoder, compiled: a picture in, two numbers out."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from cellwarden.cell.contrastive.anchors import Anchors
from cellwarden.cell.contrastive.greyscale import Greyscale
from cellwarden.cell.contrastive.settings import ContrastiveSettings
from cellwarden.cell.framing import COARSEST, Framing
from cellwarden.errors import InputError
from cellwarden.inference.devices import has_cuda
from cellwarden.inference.networks import Array, CpuNetwork, Network, TorchNetwork, trace

if TYPE_CHECKING:
    from cellwarden.cell.contrastive.siamese import Cues, Trunk

_MANIFEST = "encoder.json"
# In places. A patch in the middle of a smaller window has a noticeably different effect.
_WINDOW = 9
_DAMAGE = OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, SafetensorError


@contextmanager
def opening(folder: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{folder}: the saved model is missing or damaged: {error}") from error


class Manifest(BaseModel, frozen=True):
    settings: ContrastiveSettings
    cutouts: str
    """The fingerprint of the user's cut-outs."""
    width: int
    height: int
    contrast: float
    """The footage's typical contrast, in grey levels."""
    main_axis: int
    """The latent dimension with the most variance on validation examples."""
    epochs: int
    facts: dict[str, str | int | float]

    @classmethod
    def read(cls, folder: Path) -> Self:
        with opening(folder):
            return cls.model_validate_json((folder / _MANIFEST).read_bytes())


def read_anchors(folder: Path) -> Anchors:
    with opening(folder), np.load(folder / "latents.npz") as saved:
        return Anchors(saved["keys"], saved["latents"])


def watched_places(framing: Framing) -> NDArray[np.intp]:
    """The numbers of the places that hold some of the region, row by row."""
    grid = framing.width // COARSEST, framing.height // COARSEST
    return np.flatnonzero(
        cv2.resize(framing.inside.astype(np.float32), grid, interpolation=cv2.INTER_AREA)
    )


@dataclass
class LatentEncoder:
    manifest: Manifest
    greyscale: Greyscale
    weights: dict[str, Array]
    """The trunk's under `trunk.`, and the head's under `head.`."""
    compiled_trunk: CpuNetwork
    compiled_cues: CpuNetwork
    anchors: Anchors

    @property
    def name(self) -> str:
        return self.manifest.settings.encoder

    def cues(self, grey: Array) -> Array:
        """(watched places, cues) of a (height, width) input."""
        return self.compiled_cues(self.features(grey))[0]

    def features(self, grey: Array) -> Array:
        """(1, places, channels)"""
        return self._trunk(grey[None, None])[0]

    def project(self, cues: Array) -> Array:
        """(2,) The end of `Head.forward`, which is too small to be worth compiling."""
        pooled = cues.max(0) if self.manifest.settings.head == "places" else cues.mean(0)
        return self.weights["head.project.weight"] @ pooled + self.weights["head.project.bias"]

    def latent(self, grey: Array) -> Array:
        return self.project(self.cues(grey))

    @cached_property
    def modules(self) -> "tuple[Trunk, Cues]":
        """The same network in torch, for gradients and for a GPU."""
        import torch

        from cellwarden.cell.contrastive.siamese import Cues, Head, Trunk

        settings, framing = self.manifest.settings, self.greyscale.framing
        trunk = Trunk(settings.encoder, settings.head, framing.width, framing.height, fresh=False)
        head = Head(settings.head, *self.compiled_trunk.shapes[0][1:])
        both = torch.nn.ModuleDict({"trunk": trunk, "head": head}).requires_grad_(False).eval()
        both.load_state_dict({key: torch.tensor(value) for key, value in self.weights.items()})
        return trunk, Cues(head, torch.from_numpy(watched_places(framing)))

    @cached_property
    def window_trunk(self) -> tuple[Network, tuple[int, int]]:
        """The trunk for a part of the input, and that part's rows and columns of places."""
        trunk = copy(self.modules[0])
        if not trunk.takes_any_size:
            return self._trunk, trunk.grid
        rows, columns = trunk.grid = min(_WINDOW, trunk.grid[0]), min(_WINDOW, trunk.grid[1])
        shape = [1, 1, rows * COARSEST, columns * COARSEST]
        return TorchNetwork(trunk) if has_cuda() else CpuNetwork(trace(trunk, shape)), trunk.grid

    @cached_property
    def _trunk(self) -> Network:
        return TorchNetwork(self.modules[0]) if has_cuda() else self.compiled_trunk

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / _MANIFEST).write_text(self.manifest.model_dump_json(indent=2), encoding="utf-8")
        save_file(self.weights, folder / "weights.safetensors")
        self.compiled_trunk.save(folder / "trunk.xml")
        self.compiled_cues.save(folder / "cues.xml")
        mask = self.greyscale.framing.mask
        np.savez_compressed(folder / "mask.npz", mask=np.empty(0, bool) if mask is None else mask)
        np.savez(folder / "latents.npz", keys=self.anchors.keys, latents=self.anchors.latents)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = Manifest.read(folder)
        with opening(folder), np.load(folder / "mask.npz") as saved:
            mask, weights = saved["mask"], load_file(folder / "weights.safetensors")
        framing = Framing(manifest.width, manifest.height, mask if mask.size else None)
        return cls(
            manifest,
            Greyscale(framing, manifest.settings.even_exposure),
            weights,
            CpuNetwork.load(folder / "trunk.xml", "f32"),
            CpuNetwork.load(folder / "cues.xml", "f32"),
            read_anchors(folder),
        )
