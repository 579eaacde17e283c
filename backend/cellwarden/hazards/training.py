"""Training on a register."""

import time
from dataclasses import replace

import numpy as np

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.hazards.examples import (
    ENOUGH,
    FEWEST,
    FOLDS,
    examples_of,
    fewest_folds,
    indices_of,
    require_enough,
)
from cellwarden.hazards.metrics import kappa_within
from cellwarden.hazards.rater import Rater
from cellwarden.hazards.register import list_hazards
from cellwarden.hazards.tallying import KAPPA
from cellwarden.hazards.validating import cross_validate
from cellwarden.items import TEST
from cellwarden.parts import Lesson
from cellwarden.prose import counted
from cellwarden.workspace.runs import Trained


def train(lesson: Lesson) -> Trained:
    """The run learns from every rated hazard that the user has not put into a test split."""
    hazards = list_hazards(lesson.workspace, lesson.dataset).values()
    examples = examples_of(hazard for hazard in hazards if hazard.split != TEST)
    require_enough(examples, FEWEST)
    settings, started = lesson.settings, time.monotonic()
    model: Rater = replace(lesson, settings=settings).fit(examples)
    model.save(lesson.folder / "model")

    late = settings.minutes and time.monotonic() - started > 60 * settings.minutes / FOLDS
    folds = FOLDS if model.quick_to_train and not late else fewest_folds(examples)
    trials = cross_validate(model, examples, settings, lesson.progress, folds)
    held_out = [trial.example for trial in trials]
    estimates = np.array([trial.estimate.risk_index for trial in trials])
    agreement = kappa_within(indices_of(held_out), estimates, np.array([e.event for e in held_out]))
    validation = KAPPA.within(agreement)

    events = len({example.event for example in examples})
    said = f"It learned from {counted(len(examples), 'rated hazard')}."
    said += f" On those held out in turn, its weighted kappa is {validation}."
    if events < ENOUGH:
        said += f" Expect little until there are about {ENOUGH} different hazards."
    facts = {"Rated hazards": len(examples), "Different events": events}
    least = model.precedents.least_similar
    return Trained(
        rule=AlarmRule(threshold=1 - least),
        said=said,
        validation=validation,
        facts=facts | {"Least similarity that counts": round(least, 2)} | model.facts,
    )
