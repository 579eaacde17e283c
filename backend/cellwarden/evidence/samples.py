"""Test frames drawn at random, for an auditor to judge without the label or the verdict."""

import random
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.evaluation.intervals import proportion
from cellwarden.evaluation.tables import estimated
from cellwarden.evidence.truth import Truth
from cellwarden.prose import counted, percent
from cellwarden.registry import require
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

QUESTIONS = {
    "cell": "Is a person or a foreign thing in the watched area?",
    "thermal": "Is a person in view?",
}
LARGEST = 500
Answer = Literal["yes", "no", "cannot tell"]


class Sample(BaseModel, frozen=True):
    dataset: str
    auditor: str
    labelled: dict[int, bool]
    """By item, in the order drawn: what the labels said then."""


class Said(BaseModel, frozen=True):
    answer: Answer


_SAMPLES, _ANSWERS = Ledger("sample", Sample), Ledger("sample answer", Said)


@dataclass(frozen=True)
class Drawn:
    number: int
    sample: Sample
    answers: dict[int, Answer]
    waiting: list[int]

    @property
    def differing(self) -> list[int]:
        """Hidden until all are judged."""
        said = {} if self.waiting else self.answers
        return [i for i, a in said.items() if a != ("yes" if self.sample.labelled[i] else "no")]

    @property
    def summary(self) -> str:
        size, who = len(self.answers), self.sample.auditor
        if self.waiting or not size:
            return f"{who} has judged {size} of {counted(size + len(self.waiting), 'frame')}."
        share = estimated(proportion(len(self.differing), size), percent)
        return (
            f"{who} judged {counted(size, 'random test frame')} blind, and did not confirm the "
            f"label on {len(self.differing)}: {share}."
        )


def draw_sample(workspace: Workspace, dataset: str, size: int = 30) -> int:
    """Returns its number. Every draw is on record, so nobody can draw until one suits."""
    if not 1 <= size <= LARGEST:
        raise InputError(f"A sample has 1 to {LARGEST} frames.")
    with workspace.write("draw sample") as write:
        found = get_dataset(workspace, dataset)
        require(tuple(QUESTIONS), found.channel, found.name, "A blind sample")
        truth = {item.id: unsafe for item, unsafe in Truth(workspace, found).unsafe.items()}
        if not truth:
            raise InputError(f"'{found.name}' has no labelled test frame.")
        chosen = random.SystemRandom().sample(list(truth.items()), min(size, len(truth)))
        number = len(_SAMPLES.kept(workspace)) + 1
        sample = Sample(dataset=found.name, auditor=workspace.user, labelled=dict(chosen))
        _SAMPLES.put(write, {str(number): sample})
        write.detail = {"dataset": found.name, "sample": number, "frames": len(chosen)}
    return number


def judge_sample(workspace: Workspace, number: int, item: int, answer: Answer) -> None:
    """An answer is given once."""
    with workspace.write("judge sample") as write:
        drawn = next((d for d in list_samples(workspace) if d.number == number), None)
        if not drawn or drawn.sample.auditor != workspace.user or item not in drawn.waiting:
            raise InputError(f"Frame {item} does not wait for you in sample {number}.")
        _ANSWERS.put(write, {f"{number}/{item}": Said(answer=answer)})
        write.detail = {"dataset": drawn.sample.dataset, "sample": number, "item": item}


def list_samples(workspace: Workspace, dataset: str | None = None) -> list[Drawn]:
    found = []
    with workspace.read():
        said = _ANSWERS.values(workspace)
        for key, sample in _SAMPLES.values(workspace).items():
            if dataset in (None, sample.dataset):
                own = {
                    i: said[f"{key}/{i}"].answer for i in sample.labelled if f"{key}/{i}" in said
                }
                waiting = [item for item in sample.labelled if item not in own]
                if waiting:  # but for those that have been erased since
                    source = get_dataset(workspace, sample.dataset)
                    there = {item.id for item in list_items(workspace, source, ids=waiting)}
                    waiting = [item for item in waiting if item in there]
                found.append(Drawn(int(key), sample, own, waiting))
    return found
