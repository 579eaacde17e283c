"""The default detector, from examples to a compiled network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from cellwarden.errors import InputError
from cellwarden.inference.devices import Precision
from cellwarden.inference.networks import Array, CpuNetwork, Network, trace
from cellwarden.inference.precision import lowest_precision
from cellwarden.inference.weights import DEFAULT_TAGS, tagged, weights_file
from cellwarden.media.raw import Grey
from cellwarden.picking import evenly
from cellwarden.progress import Progress
from cellwarden.schedule import Schedule
from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.cut import choose_cut, keeps_boxes
from cellwarden.thermal.detector import CARD, Detector, DetectorSettings, Examples, read_card
from cellwarden.thermal.fast.decoding import decode
from cellwarden.thermal.fast.offset import label_offset
from cellwarden.thermal.fast.pyramid import Pyramid, network_input
from cellwarden.thermal.fast.sizes import SIZES
from cellwarden.thermal.fast.stock import Stock
from cellwarden.thermal.roles import Roles

_NETWORK = "network.xml"
# With no budget, each object is on about 80 tiles. With one, more than 800 only learns it by heart.
_STEPS_AN_OBJECT, _MOST_STEPS_AN_OBJECT = 3, 30
_FEWEST_STEPS, _MOST_STEPS = 300, 10_000
_RANGING_FRAMES, _CHECKED_FRAMES = 12, 48
# On two cores: tracing and rounding the network, and judging a pixel with it.
_COMPILING_S, _PIXEL_S = 3.0, 1.5e-7


class FastSettings(DetectorSettings):
    size: Literal["small", "medium", "large"] = Field("medium", title="Size")
    encoder: str = Field(
        "resnet18.tv_in1k",
        title="Encoder",
        description="The timm ResNet whose first stages it starts from.",
        examples=["resnet18.a1_in1k", "resnet34.a1_in1k"],
    )
    steps: int | None = Field(
        None, ge=1, title="Steps", description="Else by the time budget, or by the number of boxes."
    )
    paper_augmentation: bool = Field(
        False,
        title="The paper's augmentation",
        description="On top of this model's own, which has crops, blur and noise already.",
    )


class _Card(BaseModel, frozen=True):
    classes: list[str]
    pyramid: Pyramid
    precision: Precision
    offset: tuple[float, float] = (0, 0)


class FastDetector(Detector):
    """A small one-stage detector on a pretrained ResNet, for people of any size."""

    Settings = FastSettings

    def __init__(
        self,
        classes: Sequence[str],
        pyramid: Pyramid,
        network: CpuNetwork,
        offset: tuple[float, float] = (0, 0),
    ) -> None:
        self.classes, self._pyramid, self._network = classes, pyramid, network
        self._offset = offset
        self.facts = {}
        # A graph of fixed size runs faster, so the training frames' size gets one for each level.
        self._blank = self.prepare(np.zeros((pyramid.height, pyramid.width), np.uint8))
        self._fixed = {level.shape: _fixed(network, level.shape) for level in self._blank}

    @classmethod
    def fit(cls, examples: Examples, settings: FastSettings, progress: Progress, /) -> Self:
        examples.check()
        if tagged(settings.encoder).partition(".")[0] not in DEFAULT_TAGS:
            raise InputError(f"encoder: fast-detector starts from {' or '.join(DEFAULT_TAGS)}.")
        weights = weights_file(settings.encoder)
        progress.step("Preparing the network")
        import torch
        from safetensors.torch import load_file

        from cellwarden.thermal.fast import learning, network

        pyramid = Pyramid.suiting(examples.train)
        stock = Stock(examples, pyramid)
        with torch.random.fork_rng([]):
            torch.manual_seed(settings.seed)
            start = network.Network(SIZES[settings.size], len(examples.classes))
        start.inherit(load_file(weights))
        steps = min(_MOST_STEPS, _STEPS_AN_OBJECT * len(stock.objects))
        if examples.deadline:
            steps = _MOST_STEPS_AN_OBJECT * len(stock.objects)
        steps = settings.steps or max(_FEWEST_STEPS, steps)
        width, height = pyramid.sizes(pyramid.width, pyramid.height)[0]
        judging = (3 * _CHECKED_FRAMES + len(examples.validation)) * width * height * _PIXEL_S
        schedule = Schedule(steps, examples.sparing(_COMPILING_S + judging), progress)
        learned = learning.learn(start, stock, schedule, settings.seed)

        progress.step("Compiling the network")
        graph = trace(learned.folded(), [1, 1, 64, 64])
        graph.reshape([1, 1, -1, -1])
        detector = cls(examples.classes, pyramid, CpuNetwork(graph))._finished(examples)
        detector.facts = {
            "Started from": f"{tagged(settings.encoder)}, pretrained",
            "Finest level": f"{width}×{height}",
            "Steps": schedule.done,
            "Precision": detector._network.precision,
        }
        return detector

    def _finished(self, examples: Examples) -> Self:
        """At the lowest precision that finds what this one finds, and with the labels' offset."""
        frames = evenly(examples.validation or examples.train, _CHECKED_FRAMES)
        found = [self.detect(frame.grey).boxes for frame in frames]
        cut = choose_cut([frame.boxes for frame in frames], found, Roles.of(self.classes))

        def is_faithful(network: Network) -> bool:
            assert isinstance(network, CpuNetwork)
            other = type(self)(self.classes, self._pyramid, network)
            return keeps_boxes(found, [other.detect(frame.grey).boxes for frame in frames], cut)

        busy = sorted(examples.train, key=lambda example: -len(example.boxes))
        busy = busy[:: max(1, len(busy) // (2 * _RANGING_FRAMES))][:_RANGING_FRAMES]
        samples = [level for example in busy for level in self.prepare(example.grey)]
        network = lowest_precision(self._network.graph, samples, is_faithful)
        offset = label_offset([frame.boxes for frame in frames], [own.over(cut) for own in found])
        return type(self)(self.classes, self._pyramid, network, offset)

    def prepare(self, grey: Grey) -> list[Array]:
        return [network_input(level) for level in self._pyramid.levels(grey)]

    def infer(self, inputs: list[Array]) -> list[Array]:
        return [self._fixed.get(level.shape, self._network)(level)[0] for level in inputs]

    def decode(self, outputs: list[Array], width: int, height: int) -> Boxes:
        scales = np.array([width, height], np.float32) / self._pyramid.sizes(width, height)
        boxes = decode(outputs, list(scales), self.classes)
        return boxes.moved(boxes.corners + np.tile(self._offset, 2))

    def save(self, folder: Path) -> None:
        card = _Card(
            classes=list(self.classes),
            pyramid=self._pyramid,
            precision=self._network.precision,
            offset=self._offset,
        )
        (folder / CARD).write_text(card.model_dump_json(), encoding="utf-8")
        self._network.save(folder / _NETWORK)

    @classmethod
    def load(cls, folder: Path) -> Self:
        card = read_card(folder, _Card)
        network = CpuNetwork.load(folder / _NETWORK, card.precision)
        loaded = cls(card.classes, card.pyramid, network, card.offset)
        # Compiled now, so that the first frame is no slower than the rest.
        loaded.infer(loaded._blank)
        return loaded


def _fixed(network: CpuNetwork, shape: Sequence[int]) -> CpuNetwork:
    graph = network.graph.clone()
    graph.reshape(list(shape))
    return CpuNetwork(graph, network.precision)
