"""Estimates of hazards that the model had not seen in any wording."""

from collections.abc import Sequence
from dataclasses import dataclass

from cellwarden.hazards.estimate import Estimate
from cellwarden.hazards.examples import FEWEST, FOLDS, Example, folds_of, indices_of, require_enough
from cellwarden.hazards.metrics import majority
from cellwarden.hazards.rater import Rater
from cellwarden.models import Settings
from cellwarden.progress import SILENT, Progress


@dataclass(frozen=True)
class Trial:
    example: Example
    estimate: Estimate
    majority: int
    """The commonest index among what the model learned from."""
    fold: int = 0


def try_on(model: Rater, examples: Sequence[Example], fold: int = 0) -> list[Trial]:
    commonest = majority(indices_of(model.precedents.examples))
    estimates = model.estimate([example.text for example in examples], explain=False)
    return [Trial(*pair, commonest, fold) for pair in zip(examples, estimates, strict=True)]


def cross_validate(
    model: Rater,
    examples: Sequence[Example],
    settings: Settings,
    progress: Progress = SILENT,
    folds: int = FOLDS,
) -> list[Trial]:
    """Train `model`'s kind afresh without each fold, or without each of the first `folds`."""
    require_enough(examples, FEWEST)
    dealt = list(zip(examples, folds_of(examples, settings.seed).tolist(), strict=True))
    trials = []
    for fold in progress.track("Cross-validating", range(folds)):
        fresh = model.refit([example for example, own in dealt if own != fold], settings)
        trials += try_on(fresh, [example for example, own in dealt if own == fold], fold)
    return trials
