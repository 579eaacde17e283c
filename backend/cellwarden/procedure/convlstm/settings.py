"""The paper's size, and one that trains on two cores."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from cellwarden.procedure.judgement import CycleSettings

FPS = 10.0
SPANS = (30, 50, 70)
# The curves that a training leaves.
LOSS, AHEAD = "Validation MSE", "Validation MSE by frames ahead"


@dataclass(frozen=True)
class Size:
    width: int
    height: int
    features: int
    context: int
    """The frames that a prediction starts from."""
    learning_rate: float


SIZES = {
    # With a few hundred steps to learn in, the paper's rate leaves the prediction blank.
    "small": Size(64, 48, 16, 20, 0.004),
    "paper": Size(320, 240, 32, 50, 0.001),
}


class ConvLstmSettings(CycleSettings):
    size: Literal["small", "paper"] = Field(
        "small",
        title="Size",
        description="small is 64×48 and trains on two cores in minutes. paper is 320×240.",
    )
    span: int = Field(
        50,
        ge=1,
        le=100,
        title="Frames to predict",
        description="At 10 frames a second. The paper compares 30, 50 and 70.",
    )
    epochs: int = Field(12, ge=1, le=10_000, title="Most epochs")
    steps_per_epoch: int = Field(40, ge=1, le=100_000, title="Steps in an epoch")
    batch: int = Field(2, ge=1, le=64, title="Clips in a step")
    patience: int = Field(
        4, ge=1, title="Patience", description="Epochs without a better validation loss."
    )
    threshold: Literal["held-out", "pr-curve"] = Field(
        "held-out",
        title="Threshold",
        description="held-out needs correct cycles alone. pr-curve is the paper's: the best F1, "
        "with the faulty cycles outside the test.",
    )
