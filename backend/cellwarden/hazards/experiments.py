"""The paper's baseline and its experiments A to D, repeated on random splits."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import BaseModel

from cellwarden.cluster.spreading import spread
from cellwarden.errors import InputError
from cellwarden.hazards.examples import FEWEST, Example, indices_of, require_enough
from cellwarden.hazards.grams import words_of
from cellwarden.hazards.metrics import Agreement, majority
from cellwarden.hazards.paper.augmentation import Augmentation, augment
from cellwarden.hazards.precedents import Array, Precedents
from cellwarden.hazards.rater import Rater
from cellwarden.picking import evenly
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import percent
from cellwarden.registry import require
from cellwarden.scoring import Monitor
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger
from cellwarden.workspace.runs import Run

REPEATS, MAX_REPEATS = 30, 200
# The paper's: a fifth for validation, 35 texts in C, and five events in D.
_VALIDATION, _NEW_TEXTS, _NEW_EVENTS = 0.2, 35, 5
_TRAINING_TEXTS_TRIED = 200


@dataclass(frozen=True)
class Design:
    title: str
    augmentation: Augmentation
    leaks: bool
    """Rewordings of a tested hazard are among the training texts."""


DESIGNS = {
    "raw": Design("1×, 80/20", "none", leaks=False),
    "A": Design("2×, 80/20", "2x", leaks=True),
    "B": Design("6×, 80/20", "6x", leaks=True),
    "C": Design("6×, 35 texts held out", "6x", leaks=True),
    "D": Design("6×, 5 events held out", "6x", leaks=False),
}


class Experiment(BaseModel, frozen=True):
    name: str
    repeats: list[Agreement]
    majority: list[Agreement]
    """Of always giving the commonest index, in each repeat."""
    training_accuracy: list[float]
    pooled: Agreement
    """Over the held-out texts of all repeats."""

    def row(self) -> dict[str, str]:
        accuracies, design = [repeat.accuracy for repeat in self.repeats], DESIGNS[self.name]
        small, pooled = self.pooled.small_deviations, self.pooled.shown()
        return {
            "Experiment": f"{self.name}: {design.title}",
            "Tested events": "seen, reworded" if design.leaks else "unseen",
            "Repeats": str(len(accuracies)),
            "Median accuracy": percent(statistics.median(accuracies)),
            "Majority class": percent(statistics.median(m.accuracy for m in self.majority)),
            "Range": f"{percent(min(accuracies))} to {percent(max(accuracies))}",
            "SD": f"{statistics.pstdev(accuracies):.3f}",
            "On training": percent(statistics.median(self.training_accuracy)),
            **{name: pooled[name] for name in pooled if name not in ("Hazards", "Accuracy")},
            "Small deviations": "none" if small is None else percent(small),
        }


@dataclass(frozen=True)
class Experiments:
    done: list[Experiment]

    @property
    def summary(self) -> str:
        medians = {
            e.name: percent(statistics.median(r.accuracy for r in e.repeats)) for e in self.done
        }
        said = []
        for leaks, kind in (
            (False, "unseen events"),
            (True, "rewordings of events that were learned"),
        ):
            if own := [
                f"{medians[name]} in {name}" for name in medians if DESIGNS[name].leaks == leaks
            ]:
                said.append(f"Median accuracy on {kind}: {', '.join(own)}.")
        return " ".join(said)


_STORED = Ledger("hazard experiment", Experiment)


def split_for(
    name: str, examples: Sequence[Example], seed: int, repeat: int
) -> tuple[list[Example], list[Example]]:
    """What is learned, and what is held out. Every repeat has the same rewordings."""
    texts, rng = (
        augment(examples, DESIGNS[name].augmentation, seed),
        np.random.default_rng([seed, repeat]),
    )
    if DESIGNS[name].leaks:
        size = min(_NEW_TEXTS, len(texts) // 5) if name == "C" else round(_VALIDATION * len(texts))
        held = np.isin(np.arange(len(texts)), rng.choice(len(texts), size, replace=False))
    else:
        events = sorted({text.event for text in texts})
        size = _NEW_EVENTS if name == "D" else round(_VALIDATION * len(events))
        held = np.isin([text.event for text in texts], rng.choice(events, size, replace=False))
    return [texts[at] for at in np.flatnonzero(~held)], [texts[at] for at in np.flatnonzero(held)]


def run_experiments(
    workspace: Workspace,
    run: str,
    *,
    repeats: int = REPEATS,
    only: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Experiments:
    """Train the run's model afresh in each repeat. Each experiment is recorded as it ends."""
    workspace.allow("experiments")
    spelt = {name.lower(): name for name in DESIGNS}
    if unknown := [name for name in only if name.lower() not in spelt]:
        raise InputError(f"No experiment is named '{unknown[0]}'. They are {', '.join(DESIGNS)}.")
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"Repeats are 1 to {MAX_REPEATS}, not {repeats}.")
    names = [name for name in DESIGNS if not only or name.lower() in map(str.lower, only)]
    monitor = Monitor(workspace, run)
    require(("hazards",), monitor.channel.name, run, "An experiment of this paper")
    model: Rater = monitor.model
    require_enough(model.precedents.examples, FEWEST)
    given = {key: value for key, value in monitor.run.record.settings.items() if key != "augment"}
    done = []
    for name in names:
        work = partial(_repeat, model, given, name)
        outcomes = spread(work, range(repeats), f"Experiment {name}", progress, workspace.media)
        truths, estimates, commonests, recalls = zip(*outcomes, strict=True)
        experiment = Experiment(
            name=name,
            repeats=list(map(Agreement.of, truths, estimates)),
            majority=list(map(Agreement.of, truths, commonests)),
            training_accuracy=list(recalls),
            pooled=Agreement.of(np.concatenate(truths), np.concatenate(estimates)),
        )
        with workspace.write("experiments") as write:
            _STORED.put(write, {f"{monitor.run.id} {name}": experiment})
            write.detail = {"run": monitor.run.name, "experiment": name}
        done.append(experiment)
    return Experiments(done)


def _repeat(
    model: Rater, given: dict[str, Any], name: str, repeat: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The held-out truths, their estimates, the commonest index, and the training accuracy."""
    learned, held = split_for(name, model.precedents.examples, given["seed"], repeat)
    seed = (given["seed"] + repeat) % 2**31
    fresh = model.refit(learned, model.Settings.model_validate(given | {"seed": seed}))
    some = evenly(learned, _TRAINING_TEXTS_TRIED)
    recalled = float(np.mean(_indices(fresh, some) == indices_of(some)))
    commonest = np.full(len(held), majority(indices_of(learned)))
    return indices_of(held), _indices(fresh, held), commonest, recalled


def _indices(model: Rater, examples: Sequence[Example]) -> np.ndarray:
    return model.opine([words_of(example.text) for example in examples], explain=False).indices


def stored_experiments(workspace: Workspace, run: Run) -> Experiments:
    stored = _STORED.values(workspace)
    return Experiments([stored[key] for name in DESIGNS if (key := f"{run.id} {name}") in stored])


def first_similarities(
    name: str, examples: Sequence[Example], seed: int
) -> tuple[list[Example], list[Example], Array]:
    """The first repeat's split, and (held out, learned) the cosines of their word features."""
    learned, held = split_for(name, examples, seed, 0)
    past = Precedents.of(learned)
    rows = past.grams.rows([words_of(example.text) for example in held])
    return learned, held, past.similarities(rows, past.embeddings)
