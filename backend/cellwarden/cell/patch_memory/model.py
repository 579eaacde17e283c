"""The default cell model: a patch is unusual when no remembered normal patch is like it."""

import zipfile
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import BaseModel

from cellwarden import models
from cellwarden.cell.exposure import is_blank
from cellwarden.cell.framing import Framing
from cellwarden.cell.patch_memory.patches import STRIDES
from cellwarden.cell.patch_memory.recall import Learned, Recall
from cellwarden.cell.patch_memory.study import PatchMemorySettings, Study
from cellwarden.cell.patch_memory.training import train
from cellwarden.errors import InputError
from cellwarden.inference.devices import Precision, has_cuda
from cellwarden.inference.encoders import Stages
from cellwarden.inference.networks import CpuNetwork, TorchNetwork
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
    framing: Framing
    learned: Learned
    _recall: Recall = field(init=False)

    def __post_init__(self) -> None:
        encoder = TorchNetwork(self.stages.module()) if has_cuda() else self.compiled
        self._recall = Recall(self.framing, encoder, self.compiled.shapes, self.learned)
        # The first call compiles, which must not make the first frame late.
        self._recall(np.zeros((1, 3, self.framing.height, self.framing.width), np.float32))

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
            "Frames learned": lesson.frames,
            "Patches remembered": len(lesson.learned.memory),
        }
        model = cls(manifest, study.stages, compiled, framing, lesson.learned)
        return Fitted(model, lesson.held_out, lesson.suspects, facts)

    def read(self, picture: Picture) -> Reading:
        framing = self.framing
        view = framing.view(picture)
        if is_blank(framing.contrast(view), self.manifest.contrast):
            heat = framing.watched * np.float32(self.manifest.blank_score)
        else:
            heat = self._recall(framing.tensor(view))
        return Reading(float(heat.max()), framing.spread(heat))

    def save(self, folder: Path) -> None:
        (folder / "patch-memory.json").write_text(self.manifest.model_dump_json(indent=2))
        self.stages.save(folder / "encoder.safetensors")
        self.compiled.save(folder / "encoder.xml")
        mask = self.framing.mask
        arrays = vars(self.learned) | {"mask": np.empty(0, bool) if mask is None else mask}
        np.savez_compressed(folder / "memory.npz", allow_pickle=False, **arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            manifest = _Manifest.model_validate_json((folder / "patch-memory.json").read_bytes())
            with np.load(folder / "memory.npz", allow_pickle=False) as saved:
                mask = saved["mask"]
                learned = Learned(*(saved[array.name] for array in fields(Learned)))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{folder}: the saved model is missing or damaged: {error}") from error
        framing = Framing(manifest.width, manifest.height, mask if mask.size else None)
        stages = Stages.load(folder / "encoder.safetensors", manifest.encoder, STRIDES)
        compiled = CpuNetwork.load(folder / "encoder.xml", manifest.precision)
        return cls(manifest, stages, compiled, framing, learned)
