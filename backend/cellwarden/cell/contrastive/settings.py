"""The settings of the paper's models. Each departure from the paper can be turned back here."""

from typing import Any, Literal

from pydantic import Field, field_validator

from cellwarden import models

PAPER_ENCODERS = (
    "resnet18",
    "densenet161",
    "densenet201",
    "efficientnet_b0",
    "convnext_nano",
    "xcit_nano_12_p16_224",
)
# The paper names XCiT-nano without its depth, patch and picture size, which timm's name holds.
_SHORT_NAMES = {"xcit_nano": PAPER_ENCODERS[-1]}


def _full_name(encoder: str) -> str:
    return _SHORT_NAMES.get(encoder.strip(), encoder.strip())


class SiameseSettings(models.Settings):
    """What a contrastive run and a hybrid share."""

    minutes: float | None = Field(
        None,
        gt=0,
        title="Time budget (minutes; empty runs every epoch)",
        description="Wall time for all of the training; 3 minutes an encoder does well on two "
        "cores. Without it all the paper's 200 epochs run, which takes many hours if the encoder "
        "is not frozen.",
    )
    smallest_object: float = Field(
        0.1,
        ge=0.01,
        le=0.5,
        title="Smallest object (share of the frame's height)",
        description="Sets the resolution, and the size of the smallest pasted person.",
    )
    epochs: int = Field(200, ge=1, le=100_000, title="Epochs", description="The paper: 200.")
    margin: float = Field(
        2.0, gt=0, le=100, title="Margin", description="How far Ko is pushed from Ok. The paper: 2."
    )
    learning_rate: float = Field(
        0.001,
        gt=0,
        le=1,
        title="Learning rate",
        description="Adam's; it drops to a tenth after ten epochs on a plateau. The paper: 0.001.",
    )
    l2: float = Field(1e-3, ge=0, le=1, title="L2 penalty", description="On all trained weights.")
    people: Literal["both", "real", "pasted"] = Field(
        "both",
        title="People to learn from",
        description="Real Ko frames, people pasted into Ok frames, or both. The paper: real.",
    )
    cutouts: str | None = Field(
        None,
        title="Folder of your own cut-outs",
        description="People on a transparent background, pasted in place of generated figures.",
        json_schema_extra={"format": "path"},
    )
    frozen: bool = Field(
        True,
        title="Freeze the pretrained stages",
        description="Trains the head alone, on features that are computed once. The paper: off.",
    )
    head: Literal["places", "average"] = Field(
        "places",
        title="Head",
        description="places: judges each place against its usual look and keeps the strongest, so "
        "a small thing counts. The paper: average, over the encoder's last stage.",
    )
    all_pairs: bool = Field(
        True,
        title="All pairs in a batch",
        description="Off pairs each frame with one other. The paper: off.",
    )
    even_exposure: bool = Field(
        True,
        title="Even out the exposure",
        description="Brings each part of a frame to one brightness. The paper: off.",
    )
    widen_mixture: bool = Field(
        True,
        title="Widen the mixture",
        description="Also fits it on copies of the supplementary frames under other light, noise "
        "and creep, and gives it a least width. The paper: off.",
    )


class ContrastiveSettings(SiameseSettings):
    encoder: str = Field(
        "resnet18",
        title="Encoder",
        description="Any pretrained network, by its name in timm.",
        examples=list(PAPER_ENCODERS),
    )

    @field_validator("encoder")
    @classmethod
    def _named_in_full(cls, encoder: str) -> str:
        return _full_name(encoder)


class HybridSettings(SiameseSettings):
    encoders: tuple[str, ...] = Field(
        ("resnet18", "densenet201"),
        title="Encoders",
        description="Two pretrained networks, by their names in timm.",
        examples=list(PAPER_ENCODERS),
    )
    reuse: bool = Field(
        True,
        title="Reuse trained encoders",
        description="Takes an encoder from a run on the same frames with the same settings, "
        "whatever its time budget was.",
    )

    @field_validator("encoders", mode="before")
    @classmethod
    def _listed(cls, encoders: Any) -> Any:
        return encoders.split(",") if isinstance(encoders, str) else encoders

    @field_validator("encoders")
    @classmethod
    def _two(cls, encoders: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(map(_full_name, encoders))
        if len(names) != 2 or names[0] == names[1]:
            raise ValueError("a hybrid joins two different encoders")
        return names

    def member(self, encoder: str) -> ContrastiveSettings:
        shared = self.model_dump(include=set(SiameseSettings.model_fields))
        return ContrastiveSettings(encoder=encoder, **shared)
