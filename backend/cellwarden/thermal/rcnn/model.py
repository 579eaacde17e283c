"""Faster R-CNN as a detector of this channel."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field
from safetensors import SafetensorError

from cellwarden.errors import InputError
from cellwarden.inference.devices import has_cuda
from cellwarden.media.raw import Grey
from cellwarden.progress import Progress
from cellwarden.schedule import Schedule
from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.detector import CARD, Detector, Examples, PaperSettings, read_card

if TYPE_CHECKING:
    import torch

Backbone = Literal["resnet18", "resnet50", "vgg16"]
_WEIGHTS = "weights.safetensors"


class RcnnSettings(PaperSettings):
    encoder: Backbone = Field("resnet18", title="Backbone")


class _Card(BaseModel, frozen=True):
    classes: list[str]
    backbone: Backbone
    size: int


class FasterRcnn(Detector):
    """The paper's two-stage detector: slow to train and to run."""

    Settings = RcnnSettings

    def __init__(self, card: _Card, network: "torch.nn.Module") -> None:
        self.classes: Sequence[str] = card.classes
        self._card, self._network = card, network.to("cuda" if has_cuda() else "cpu").eval()
        self.facts = {}

    @classmethod
    def fit(cls, examples: Examples, settings: RcnnSettings, progress: Progress, /) -> Self:
        examples.check()
        progress.step("Preparing the network")
        import torch

        from cellwarden.thermal.rcnn import learning, network

        size = settings.side_for(examples)
        card = _Card(classes=list(examples.classes), backbone=settings.encoder, size=size)
        with torch.random.fork_rng([]):
            torch.manual_seed(settings.seed)
            built = network.build(card.backbone, len(card.classes), size, trained=True)
            detector = cls(card, built)
            # The cut is chosen afterwards, and judging its frames takes this model a while.
            started = time.monotonic()
            detector.detect(examples.train[0].grey)
            judging = (time.monotonic() - started) * len(examples.validation)
            steps = settings.epochs * learning.steps_an_epoch(examples)
            schedule = Schedule(steps, examples.sparing(judging), progress)
            learning.learn(built, examples, schedule, settings.seed)
        detector.facts = {
            "Started from": f"{network.ENCODERS[card.backbone]}, pretrained",
            "Input size": size,
            "Epochs": round(schedule.done / learning.steps_an_epoch(examples), 2),
        }
        return detector

    def prepare(self, grey: Grey) -> "torch.Tensor":
        from cellwarden.thermal.rcnn.learning import as_tensor

        return as_tensor(grey, next(self._network.parameters()).device)

    def infer(self, inputs: "torch.Tensor") -> dict[str, Any]:
        import torch

        with torch.no_grad():
            # torchvision drops a box that is no number, and would call the frame empty.
            if not all(p.isfinite().all() for p in self._network.get_submodule("rpn").parameters()):
                raise FloatingPointError
            return self._network([inputs])[0]

    def decode(self, outputs: dict[str, Any], width: int, height: int) -> Boxes:
        corners, labels, scores = (outputs[k].cpu().numpy() for k in ("boxes", "labels", "scores"))
        return Boxes.of(corners, np.asarray(self.classes)[labels - 1], scores)

    def save(self, folder: Path) -> None:
        from safetensors.torch import save_file

        (folder / CARD).write_text(self._card.model_dump_json(), encoding="utf-8")
        weights = {k: v.cpu().contiguous() for k, v in self._network.state_dict().items()}
        save_file(weights, folder / _WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> Self:
        from safetensors.torch import load_file

        from cellwarden.thermal.rcnn.network import build

        card = read_card(folder, _Card)
        network = build(card.backbone, len(card.classes), card.size, trained=False)
        try:
            network.load_state_dict(load_file(folder / _WEIGHTS))
        except (OSError, RuntimeError, SafetensorError):
            raise InputError(f"{folder / _WEIGHTS}: the weights are missing or damaged.") from None
        return cls(card, network)
