"""The default cell model: a patch is unusual when no remembered normal patch is like it."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import BaseModel

from cellwarden import models
from cellwarden.cell.exposure import is_blank
from cellwarden.cell.framing import Framing
from cellwarden.cell.patch_training import train
from cellwarden.cell.patches import STRIDES
from cellwarden.cell.recall import Recall
from cellwarden.cell.study import PatchMemorySettings, Study
from cellwarden.errors import InputError
from cellwarden.inference.devices import Precision, has_cuda
from cellwarden.inference.encoders import Stages
from cellwarden.inference.networks import CpuNetwork, Network, TorchNetwork
from cellwarden.media.images import Picture
from cellwarden.models import Fitted, Footage, Reading
from cellwarden.progress import Progress


class _Manifest(BaseModel):
    encoder: str
    precision: Precision
    width: int
    height: int
    contrast: float
    """The footage's typical contrast, in grey levels."""
    blank_score: float
    """What a frame that shows nothing scores: far above any threshold."""


@dataclass
class PatchMemory:
    """Learns from Ok frames alone, and gives a score and a heatmap in one pass."""

    Settings: ClassVar[type[models.Settings]] = PatchMemorySettings

    manifest: _Manifest
    stages: Stages
    compiled: CpuNetwork
    recall: Recall
    _encode: Network = field(init=False)

    def __post_init__(self) -> None:
        self._encode = TorchNetwork(self.stages.module()) if has_cuda() else self.compiled

    @classmethod
    def fit(cls, footage: Footage, settings: PatchMemorySettings, progress: Progress) -> Fitted:
        study = Study.open(footage, settings, progress)
        lesson, compiled = train(study, settings.seed, progress)
        framing = study.framing
        manifest = _Manifest(
            encoder=settings.encoder,
            precision=compiled.precision,
            width=framing.width,
            height=framing.height,
            contrast=study.contrast,
            blank_score=10 * max(lesson.held_out.disturbed.max(), lesson.held_out.scores.max()),
        )
        facts: dict[str, str | int | float] = {
            "Resolution": f"{framing.width}×{framing.height}",
            "Smallest object (pixels at that resolution)": round(study.object_pixels),
            "Precision": compiled.precision,
            "Device": "CUDA" if has_cuda() else "CPU (OpenVINO)",
            "Ok frames": study.offered,
            "Frames learned": lesson.learned,
            "Patches remembered": len(lesson.recall.memory),
        }
        model = cls(manifest, study.stages, compiled, lesson.recall)
        return Fitted(model, lesson.held_out, lesson.suspects, facts)

    def read(self, picture: Picture) -> Reading:
        framing = self.recall.framing
        view = framing.view(picture)
        if is_blank(framing.contrast(view), self.manifest.contrast):
            heat = framing.watched * np.float32(self.manifest.blank_score)
        else:
            heat = self.recall.heat(self._encode(framing.tensor(view)))
        return Reading(float(heat.max()), framing.spread(heat))

    def save(self, folder: Path) -> None:
        (folder / "patch-memory.json").write_text(self.manifest.model_dump_json(indent=2))
        self.stages.save(folder / "encoder.safetensors")
        self.compiled.save(folder / "encoder.xml")
        mask = self.recall.framing.mask
        np.savez_compressed(
            folder / "memory.npz",
            metric=self.recall.metric,
            centre=self.recall.centre,
            memory=self.recall.memory,
            allowance=self.recall.allowance,
            mask=np.empty(0, bool) if mask is None else mask,
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            manifest = _Manifest.model_validate_json((folder / "patch-memory.json").read_bytes())
            with np.load(folder / "memory.npz", allow_pickle=False) as saved:
                mask = saved["mask"]
                arrays = [saved[name] for name in ("metric", "centre", "memory", "allowance")]
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{folder}: the saved model is missing or damaged: {error}") from error
        framing = Framing(manifest.width, manifest.height, mask if mask.size else None)
        stages = Stages.load(folder / "encoder.safetensors", manifest.encoder, STRIDES)
        compiled = CpuNetwork.load(folder / "encoder.xml", manifest.precision)
        return cls(manifest, stages, compiled, Recall(framing, compiled.shapes, *arrays))
