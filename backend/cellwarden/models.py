"""What every model is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from cellwarden.items import Item
from cellwarden.media.images import Mask, Picture
from cellwarden.progress import Progress


class Settings(BaseModel):
    """The settings of every model. Forms and `--set` are drawn from the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(0, ge=0, lt=2**31, title="Seed")
    minutes: float | None = Field(
        None, gt=0, title="Time budget (minutes)", description="Wall time for the training."
    )


@dataclass(frozen=True)
class Footage:
    """The labelled frames that a model may learn from. No test frame is among them."""

    frames: Sequence[Item]
    """In recording order. Any split but train may be empty."""
    read: Callable[[Item], Picture]
    """Decodes one frame. Safe to call from several threads."""
    mask: Mask | None = None
    earlier: Sequence[tuple[str, Path]] = ()
    """The runs of the models that it `builds_on` which had this same footage: name, saved model."""


@dataclass(frozen=True)
class Reading:
    """What a model makes of one frame."""

    score: float
    """Finite; higher is more unusual."""
    heatmap: NDArray[np.float32] | None = None
    """(rows, columns) over the whole picture, in the units of the score."""
    latent: NDArray[np.float32] | None = None
    """(dimensions,) Where the model puts the frame, if it has a latent space."""


@dataclass(frozen=True)
class HeldOut:
    """Scores of Ok frames that the model had not learned when it scored them."""

    frames: Sequence[Item]
    """In recording order."""
    scores: NDArray[np.float64]
    """(frames,)"""
    disturbed: NDArray[np.float64]
    """(any,) Scores of copies of them under ordinary change: light, noise, a slight shift."""


@dataclass(frozen=True)
class Fitted:
    """A trained model, and what its threshold is to be set from."""

    model: "FrameModel"
    held_out: HeldOut
    suspects: Sequence[Item] = ()
    """Frames labelled Ok that were left out because they do not look it."""
    facts: dict[str, str | int | float] = field(default_factory=dict)
    """What the training chose, by names fit to show: resolution, precision, frames used."""


class Model(Protocol):
    """One suite, `tests/test_model_contract.py`, holds every registered model to this.

    What `fit` takes and gives, and how a model is asked, is each channel's own.
    """

    Settings: ClassVar[type[Settings]]

    @classmethod
    def fit(cls, lessons: Any, settings: Any, progress: Progress, /) -> Any:
        """Learn, with an instance of the model's own `Settings`. No test data is given."""

    def save(self, folder: Path) -> None:
        """Write all that `load` needs into an existing folder, in formats that hold no code."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open a saved model, with no download."""


class FrameModel(Model, Protocol):
    """A model of the cell: `fit` takes `Footage`, and gives a `Fitted`."""

    def read(self, picture: Picture) -> Reading:
        """Judge one frame. Evaluation, `score` and the monitor all come through here."""
