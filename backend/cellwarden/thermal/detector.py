"""What every detector is given, and what it gives back."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, Field, ValidationError

from cellwarden.errors import InputError
from cellwarden.media.images import Picture
from cellwarden.media.raw import Grey
from cellwarden.models import Settings
from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.grey import to_grey

CARD = "detector.json"
FEWEST_BOXES = 3
Card = TypeVar("Card", bound=BaseModel)


class DetectorSettings(Settings):
    paper_augmentation: bool = Field(
        True,
        title="The paper's augmentation",
        description="Two more copies of each training frame: cropped, blurred and with noise.",
    )


class PaperSettings(DetectorSettings):
    epochs: int = Field(50, ge=1, title="Epochs", description="At most.")
    image_size: int | None = Field(
        None,
        ge=64,
        le=1920,
        multiple_of=32,
        title="Input size",
        description="The longer side. The paper uses 640; else the frames' own, up to 640.",
    )

    def side_for(self, examples: "Examples") -> int:
        longest = max(max(example.grey.shape) for example in examples.train)
        return self.image_size or min(640, max(64, -(-longest // 32) * 32))


class Example(NamedTuple):
    grey: Grey
    boxes: Boxes


@dataclass(frozen=True)
class Examples:
    """No test frame is among them."""

    classes: Sequence[str]
    train: Sequence[Example]
    validation: Sequence[Example]
    deadline: float | None = None
    """When the detector must be ready, on `time.monotonic`."""

    def check(self) -> None:
        if (boxes := sum(len(example.boxes) for example in self.train)) < FEWEST_BOXES:
            raise InputError(
                f"A detector needs {FEWEST_BOXES} boxes or more in the train split, not {boxes}. "
                "Draw them in the studio, or import them as YOLO, COCO or VOC."
            )

    def sparing(self, seconds: float) -> float | None:
        """The deadline, less `seconds`, but by no more than half of the time that is left."""
        if self.deadline is None:
            return None
        return self.deadline - min(seconds, max(0, self.deadline - time.monotonic()) / 2)


class Timing(NamedTuple):
    """In milliseconds."""

    preprocessing: float
    inference: float
    postprocessing: float


@dataclass(frozen=True)
class Found:
    boxes: Boxes
    """Surest first, with those far under any cut."""
    timing: Timing


class Detector(ABC):
    """`fit` takes `Examples`, and gives a detector."""

    classes: Sequence[str]
    facts: dict[str, str | int | float]
    """What the training chose, by names fit to show."""

    def detect(self, picture: Picture | Grey) -> Found:
        """Evaluation, `score` and the monitor all come through here."""
        started = time.perf_counter()
        grey = to_grey(picture)
        height, width = grey.shape
        inputs = self.prepare(grey)
        prepared = time.perf_counter()
        outputs = self.infer(inputs)
        inferred = time.perf_counter()
        boxes = self.decode(outputs, width, height).within(width, height)
        steps = prepared - started, inferred - prepared, time.perf_counter() - inferred
        return Found(boxes, Timing(*(1000 * seconds for seconds in steps)))

    @abstractmethod
    def prepare(self, grey: Grey) -> Any: ...

    @abstractmethod
    def infer(self, inputs: Any) -> Any: ...

    @abstractmethod
    def decode(self, outputs: Any, width: int, height: int) -> Boxes:
        """In the pixels of a frame of this size. Raises FloatingPointError on a NaN."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...


def read_card(folder: Path, kind: type[Card]) -> Card:
    try:
        return kind.model_validate_json((folder / CARD).read_bytes())
    except (OSError, ValidationError):
        raise InputError(f"{folder / CARD}: the saved detector is missing or damaged.") from None
