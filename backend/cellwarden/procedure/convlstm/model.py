"""The paper's model of work cycles."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.evaluation.curves import Curve
from cellwarden.items import VAL
from cellwarden.media.images import Picture
from cellwarden.models import Settings
from cellwarden.procedure.convlstm.background import background_of, foreground
from cellwarden.procedure.convlstm.likeness import Scale, errors
from cellwarden.procedure.convlstm.settings import FPS, SIZES, ConvLstmSettings, Size
from cellwarden.procedure.cycles import Cycle
from cellwarden.procedure.edits import EDITS, edited
from cellwarden.procedure.footage import Lessons, View
from cellwarden.procedure.judgement import Fitted, require_enough
from cellwarden.procedure.limits import limit_of
from cellwarden.progress import Progress

if TYPE_CHECKING:  # the Train page draws its form from this module, and must not wait for torch
    from cellwarden.procedure.convlstm.follower import Comparer, Forecast
    from cellwarden.procedure.convlstm.network import Predictor

# Where the user brought no validation split, one correct cycle in this many is held out.
EVERY = 5
# The share of a time budget after which the learning stops.
LEARNING = 0.8
MOST_BYTES = 8 * 2**30


class Learned(BaseModel, frozen=True):
    size: Size
    span: int
    scale: Scale
    threshold: float


@dataclass(frozen=True)
class ConvLstm:
    """The paper's: predicts the next seconds of video, and scores them by MSE and SSIM."""

    Settings: ClassVar[type[Settings]] = ConvLstmSettings
    view: View
    background: Picture
    network: "Predictor"
    learned: Learned

    @property
    def fps(self) -> float:
        return FPS

    @property
    def threshold(self) -> float:
        return self.learned.threshold

    @property
    def sequences(self) -> list[dict[str, list[float]]]:
        return []

    @classmethod
    def fit(cls, lessons: Lessons, settings: ConvLstmSettings, progress: Progress) -> Fitted:
        deadline = time.monotonic() + LEARNING * 60 * (settings.minutes or np.inf)
        size, by_curve = SIZES[settings.size], settings.threshold == "pr-curve"
        _check(lessons, size, by_curve=by_curve)
        from cellwarden.procedure.convlstm.follower import Forecast, smoothed
        from cellwarden.procedure.convlstm.learning import learn

        view = View.of((size.width, size.height), lessons.mask)

        def read(cycles: Sequence[Cycle]) -> list[Picture]:
            told = zip(
                progress.track("Reading cycles", cycles), lessons.read(cycles, FPS), strict=True
            )
            return [np.array([view(picture) for _, picture in frames]) for _, frames in told]

        held = [cycle for cycle in lessons.correct if cycle.split == VAL]
        if not 0 < len(held) < len(lessons.correct):
            held = list(lessons.correct[1::EVERY])
        names = {cycle.name for cycle in held}
        train = read([cycle for cycle in lessons.correct if cycle.name not in names])
        validation, faulty = read(held), read(lessons.faulty if by_curve else [])
        background = background_of(train)
        for cycle in (*train, *validation, *faulty):
            cycle[:] = [foreground(frame, background) for frame in cycle]
        network, steps = learn(train, validation, settings, deadline, progress)

        def errors_in(cycle: Picture) -> list[tuple[float, float]]:
            forecast = Forecast(network, size.context, settings.span)
            return [errors(frame / np.float32(255), forecast.expected(frame)) for frame in cycle]

        def peak(seen: Sequence[tuple[float, float]]) -> float:
            return float(smoothed(scale.scores(seen)).max())

        seen = [errors_in(cycle) for cycle in progress.track("Judging held-out cycles", validation)]
        scale, rng = (
            Scale.of([frame for cycle in seen for frame in cycle]),
            np.random.default_rng(0),
        )
        peaks = [peak(cycle) for cycle in seen]
        copies = (
            c[edited(len(c), EDITS[n % len(EDITS)], rng)[0]] for n, c in enumerate(validation)
        )
        threshold = (
            best_f1(peaks, [peak(errors_in(cycle)) for cycle in faulty])
            if by_curve
            else limit_of(peaks, settings.false_alarms_per_cycle, margin=1.0)
        )
        learned = Learned(size=size, span=settings.span, scale=scale, threshold=threshold)
        return Fitted(
            cls(view, background, network, learned),
            peaks,
            [peak(errors_in(copy)) for copy in copies],
            f"It predicts {settings.span} frames ahead. A cycle is faulty above {threshold:.3g}.",
            facts={"Resolution": f"{size.width}×{size.height}", "Steps": steps},
        )

    def prepare(self, picture: Picture) -> Picture:
        """A camera's picture as the network sees it."""
        return foreground(self.view(picture), self.background)

    def forecast(self) -> "Forecast":
        from cellwarden.procedure.convlstm.follower import Forecast

        return Forecast(self.network, self.learned.size.context, self.learned.span)

    def follow(self) -> "Comparer":
        from cellwarden.procedure.convlstm.follower import Comparer

        return Comparer(self.prepare, self.forecast(), self.learned.scale, self.threshold)

    def save(self, folder: Path) -> None:
        from safetensors.torch import save_file

        (folder / "learned.json").write_text(self.learned.model_dump_json(), "utf-8")
        np.savez(folder / "view.npz", inside=self.view.inside, background=self.background)
        save_file(self.network.state_dict(), folder / "network.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        from safetensors.torch import load_file

        from cellwarden.procedure.convlstm.network import Predictor

        learned = Learned.model_validate_json((folder / "learned.json").read_bytes())
        network = Predictor(learned.size.features).eval()
        network.load_state_dict(load_file(folder / "network.safetensors"))
        with np.load(folder / "view.npz") as saved:
            view = View((learned.size.width, learned.size.height), saved["inside"])
            return cls(view, saved["background"], network, learned)


def best_f1(correct: Sequence[float], faulty: Sequence[float]) -> float:
    """The threshold at the PR curve's best F1, halfway to the next score down."""
    curve = Curve.of(correct, faulty)
    f1 = 2 * curve.precision * curve.recall / np.maximum(curve.precision + curve.recall, 1e-12)
    levels = np.append(curve.scores, curve.scores[-1] - 1e-3)
    return float(levels[f1.argmax() : f1.argmax() + 2].mean())


def _check(lessons: Lessons, size: Size, *, by_curve: bool) -> None:
    require_enough(lessons)
    if by_curve and not lessons.faulty:
        raise InputError(
            "threshold=pr-curve needs faulty cycles outside the test. Import some as val/FAULT/."
        )
    seconds = sum(cycle.seconds for cycle in (*lessons.correct, *lessons.faulty))
    if seconds * FPS * size.width * size.height * 3 > MOST_BYTES:
        raise InputError(
            f"{seconds / 60:.0f} minutes of cycles at this size are over the limit of "
            f"{MOST_BYTES >> 30} GB. Choose size=small, or fewer cycles."
        )
