"""What a model of work cycles gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from cellwarden.errors import InputError
from cellwarden.media.images import Picture
from cellwarden.media.overlays import peak_of
from cellwarden.models import Model, Settings
from cellwarden.procedure.cycles import Cycle
from cellwarden.procedure.faults import WORDS
from cellwarden.procedure.footage import Frames, Lessons
from cellwarden.prose import counted

# Two to learn from, and one to be judged by them.
FEWEST_CYCLES = 3


class CycleSettings(Settings):
    false_alarms_per_cycle: float = Field(
        0.01,
        gt=0,
        le=0.2,
        title="False alarms per cycle",
        description="The share of correct cycles that may raise an alarm. Few cycles cannot "
        "vouch for a low rate, and then it is higher.",
    )


@dataclass(frozen=True)
class Moment:
    """A cycle in progress, judged from its past alone."""

    score: float
    heatmap: NDArray[np.float32]
    """(rows, columns) over the whole picture, in the units of the score."""
    fault: str
    """What is wrong if the score is over the threshold: one of `faults.WORDS`."""


class Judgement(BaseModel, frozen=True):
    """A whole cycle."""

    score: float
    fault: str | None
    """None for a correct cycle."""
    at_s: float | None
    """When the fault began."""
    heatmap: list[list[float]]
    """Where it shows, in the units of the score."""
    shown_s: float
    """The time of the frame that `heatmap` lies on."""
    times: list[float]
    scores: list[float]
    """What a live monitor reads at each of `times`."""
    sequence: int | None = None
    """Which correct sequence it is most like, for a model that aligns."""
    states: list[int] = []
    """That sequence's state at each of `times`."""

    @property
    def unsafe(self) -> bool:
        return self.fault is not None

    @property
    def peak(self) -> tuple[float, float] | None:
        return peak_of(np.array(self.heatmap, np.float32)) if self.unsafe else None

    @property
    def said(self) -> str:
        return f"{WORDS[self.fault]} at {self.at_s:.1f} s" if self.fault else "correct"


class Follower(Protocol):
    """Follows one cycle."""

    def see(self, picture: Picture, time_s: float) -> Moment:
        """Frames come at no more than the model's `fps`, timed from the cycle's start."""

    def is_over(self) -> bool:
        """Whether the cycle has come to its end, and the last frame opens the next."""

    def is_under_way(self) -> bool:
        """Whether the work has gone beyond the cycle's opening."""

    def finish(self) -> Judgement:
        """After at least one frame."""


class CycleModel(Model, Protocol):
    """`fit` takes `Lessons`, and gives a `Fitted`."""

    @property
    def fps(self) -> float: ...

    @property
    def threshold(self) -> float: ...

    @property
    def sequences(self) -> Sequence[Mapping[str, Sequence[float]]]:
        """For each correct sequence that it aligns with: its cycles, and their states' times."""

    def follow(self) -> Follower: ...


@dataclass(frozen=True)
class Fitted:
    model: CycleModel
    held_out: Sequence[float]
    """Scores of correct cycles that the model had not learned when it scored them."""
    edited: Sequence[float]
    """Scores of copies of them with a stretch dropped, exchanged or cut off."""
    said: str
    suspects: Sequence[Cycle] = ()
    facts: dict[str, str | int | float] = field(default_factory=dict)


def judge_cycle(model: CycleModel, frames: Frames) -> Judgement:
    """Evaluation, `score` and the pages all come through here."""
    follower = model.follow()
    for time_s, picture in frames:
        follower.see(picture, time_s)
    return follower.finish()


def require_enough(lessons: Lessons) -> None:
    if len(lessons.correct) < FEWEST_CYCLES:
        raise InputError(
            f"There is too little to learn from: {counted(len(lessons.correct), 'correct cycle')} "
            f"outside the test, and it takes {FEWEST_CYCLES}. Import one video for each cycle "
            "with the label 'ok', or cut a long recording into cycles."
        )
