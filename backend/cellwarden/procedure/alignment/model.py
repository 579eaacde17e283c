"""The default model of work cycles."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import BaseModel, Field
from threadpoolctl import threadpool_limits

from cellwarden.errors import InputError
from cellwarden.inference.networks import Array
from cellwarden.models import Settings
from cellwarden.picking import evenly
from cellwarden.procedure.alignment.calibration import calibrate
from cellwarden.procedure.alignment.evidence import Evidence, Trace
from cellwarden.procedure.alignment.features import Describer, view_size
from cellwarden.procedure.alignment.follower import Aligner, score_of
from cellwarden.procedure.alignment.routine import Examples, Routine
from cellwarden.procedure.alignment.sequences import find_sequences
from cellwarden.procedure.footage import Lessons, View
from cellwarden.procedure.judgement import FEWEST_CYCLES, CycleSettings, Fitted, require_enough
from cellwarden.progress import Progress
from cellwarden.prose import counted

# Frames a second, by the longest usual cycle that gets them: 40 to 200 frames for most cycles.
RATES = ((10, 10.0), (40, 5.0), (100, 2.5), (300, 2.0), (np.inf, 1.0))
# At the default size these take 300 MB, and three times that while learning.
MOST_FRAMES = 12_000
# Below this a cycle has no course to speak of.
FEWEST_STATES = 5
RANGING_FRAMES = 8
# The share of a time budget that may go to reading cycles.
READING = 0.7


class AlignmentSettings(CycleSettings):
    encoder: str = Field("resnet18", title="Encoder", description="A convolutional timm model.")
    places: int = Field(
        130,
        ge=12,
        le=1200,
        title="Places in the picture",
        description="More see smaller parts. Time and memory grow in step.",
    )
    frames_per_second: float | None = Field(
        None,
        ge=0.2,
        le=60,
        title="Frames a second",
        description="Left empty, it follows from the length of the cycles: 5 for most.",
    )
    most_cycles: int = Field(
        60, ge=FEWEST_CYCLES, le=500, title="Most cycles", description="Of more, an even sample."
    )


class Learned(BaseModel, frozen=True):
    fps: float
    limits: Evidence
    sequences: list[dict[str, list[float]]]
    """For each, its cycles by name from the most typical on, and when each shows each state."""


@dataclass(frozen=True)
class CycleAlignment:
    """Aligns pretrained frame features in time with the correct cycles, and names the fault."""

    Settings: ClassVar[type[Settings]] = AlignmentSettings
    view: View
    describer: Describer
    routine: Routine
    learned: Learned

    @property
    def fps(self) -> float:
        return self.learned.fps

    @property
    def threshold(self) -> float:
        return 1.0

    @property
    def sequences(self) -> list[dict[str, list[float]]]:
        return self.learned.sequences

    @classmethod
    def fit(cls, lessons: Lessons, settings: AlignmentSettings, progress: Progress) -> Fitted:
        require_enough(lessons)
        deadline = time.monotonic() + READING * 60 * (settings.minutes or np.inf)
        usual_s = float(np.median([cycle.seconds for cycle in lessons.correct]))
        fps = settings.frames_per_second or next(rate for most, rate in RATES if usual_s <= most)
        room = int(MOST_FRAMES / (usual_s * fps + 1))
        if room < FEWEST_CYCLES:
            raise InputError(
                f"Cycles of {usual_s:.0f} s are too long at {fps:g} frames a second. "
                "Cut the recordings into single cycles, or lower frames_per_second."
            )
        chosen = evenly(lessons.correct, min(settings.most_cycles, room))
        size = view_size(chosen[0].frames[0].width, chosen[0].frames[0].height, settings.places)
        view = View.of(size, lessons.mask)

        progress.step("Loading the encoder")
        few = next(lessons.read(chosen[:1], RANGING_FRAMES / max(chosen[0].seconds, 1)))
        describer = Describer.pretrained(settings.encoder, [view(p) for _, p in few], settings.seed)
        times: list[list[float]] = []
        cycles: list[Array] = []
        for frames in lessons.read(chosen, fps):
            progress.step("Reading correct cycles", len(cycles), len(chosen))
            described = [(time_s, describer(view(picture))) for time_s, picture in frames]
            times.append([time_s for time_s, _ in described])
            cycles.append(np.array([frame for _, frame in described]))
            if len(cycles[-1]) < FEWEST_STATES:
                raise InputError(f"'{chosen[len(cycles) - 1].name}' is too short for a work cycle.")
            if len(cycles) >= FEWEST_CYCLES and time.monotonic() > deadline:
                break

        progress.step("Aligning the cycles")
        # The products are small, and on several threads their sums would vary from run to run.
        with threadpool_limits(1, "blas"):
            examples = Examples.of(cycles, describer.grid)
            if np.median([len(kept) for kept in examples.kept]) < FEWEST_STATES:
                raise InputError("Nothing moves in the correct cycles: there is no work to learn.")
            rate, rng = settings.false_alarms_per_cycle, np.random.default_rng(settings.seed)
            found = calibrate(examples, cycles, find_sequences(examples.span), rate, rng, progress)
            routine, groups = examples.learn(found.sequences)
        timings = [
            {
                chosen[cycle].name: [round(times[cycle][at], 3) for at in examples.kept[cycle][own]]
                for cycle, own in zip(group.cycles, group.frames, strict=True)
            }
            for group in groups
        ]
        used = {cycle for sequence in found.sequences for cycle in sequence}
        return Fitted(
            cls(view, describer, routine, Learned(fps=fps, limits=found.limits, sequences=timings)),
            [score_of(evidence, found.limits) for evidence in found.held_out],
            [score_of(evidence, found.limits) for evidence in found.edited],
            f"It learned {counted(len(groups), 'correct sequence')} from "
            f"{counted(len(used), 'cycle')}. A cycle is faulty above 1.",
            [chosen[at] for at in range(len(cycles)) if at not in used],
            {"Resolution": "{}×{}".format(*size), "Frames a second": fps},
        )

    def follow(self) -> Aligner:
        return Aligner(
            lambda picture: self.describer(self.view(picture)),
            self.describer.grid,
            Trace(self.routine, 1 / self.fps),
            self.learned.limits,
        )

    def save(self, folder: Path) -> None:
        (folder / "learned.json").write_text(self.learned.model_dump_json(), "utf-8")
        np.save(folder / "inside.npy", self.view.inside)
        self.describer.save(folder / "describer.xml")
        self.routine.save(folder / "routine.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        learned = Learned.model_validate_json((folder / "learned.json").read_bytes())
        inside = np.load(folder / "inside.npy")
        return cls(
            View((inside.shape[1], inside.shape[0]), inside),
            Describer.load(folder / "describer.xml"),
            Routine.load(folder / "routine.safetensors", len(learned.sequences)),
            learned,
        )
