"""The rated hazards that a model learns from, and the events that they are wordings of."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.hazards.grams import same_wording, words_of
from cellwarden.hazards.hazard import Hazard
from cellwarden.hazards.twins import find_twins
from cellwarden.prose import counted

FOLDS = 5
# Five folds of two, with which every fold can still be learned without.
FEWEST = 10
ENOUGH = 50
_HELD_OUT = 200
# More hazards than this under one name, with several ratings, are a kind of event, such as "fall".
_MOST_WORDINGS = 12


class Example(BaseModel, frozen=True):
    key: str
    text: str
    risk_index: int
    grades: str = ""
    machine: str = ""
    event: int = 0
    """Equal among the wordings of one event."""


def examples_of(hazards: Iterable[Hazard]) -> list[Example]:
    """Those with a rating. Hazards are one event if they name the same, or read nearly alike."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rated = [hazard for hazard in hazards if hazard.risk_index and words_of(hazard.text)]
    ratings = defaultdict(list)
    for hazard in rated:
        ratings[hazard.event].append(hazard.risk_index)
    kinds = {name for name, own in ratings.items() if len(own) > _MOST_WORDINGS and len({*own}) > 1}
    names = [at if h.event in kinds else h.event or at for at, h in enumerate(rated)]
    first: dict[object, int] = {}
    named = [
        (first.setdefault(name, at), at)
        for at, hazard in enumerate(rated)
        for name in (("text", same_wording(hazard.text)), ("event", names[at]))
    ]
    twins = [(twin.one, twin.other) for twin in find_twins([hazard.text for hazard in rated])]
    events = np.zeros(0, int)
    # A register filled in from one template is a single chain of twins, and nothing could be split.
    for links in (named + twins, named) if rated else ():
        graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(rated),) * 2)
        count, events = connected_components(graph, directed=False)
        if count >= FEWEST:
            break
    return [
        Example(
            key=hazard.key,
            text=hazard.text,
            risk_index=hazard.risk_index or 0,
            grades=hazard.rating.grades,
            machine=hazard.machine,
            event=event,
        )
        for hazard, event in zip(rated, events.tolist(), strict=True)
    ]


def require_enough(examples: Sequence[Example], fewest: int = FOLDS) -> None:
    if (events := len({example.event for example in examples})) < fewest:
        raise InputError(
            f"There {'is' if events == 1 else 'are'} {counted(events, 'different rated hazard')} "
            f"to learn from. It takes {FEWEST}, and about {ENOUGH} to be useful. "
            "A rating is a risk index, or S, F, O and A."
        )


def fewest_folds(examples: Sequence[Example]) -> int:
    """How many folds hold out enough hazards for a figure by which runs can be compared."""
    return min(FOLDS, -(-FOLDS * _HELD_OUT // len(examples)))


def indices_of(examples: Sequence[Example]) -> NDArray[np.int64]:
    return np.array([example.risk_index for example in examples], np.int64)


def folds_of(examples: Sequence[Example], seed: int) -> NDArray[np.int64]:
    """Each example's fold. An event stays whole, and each index is spread over the folds."""
    index_of = {example.event: example.risk_index for example in examples}
    events = np.random.default_rng(seed).permutation(list(index_of)).tolist()
    fold_of = {
        event: at % FOLDS for at, event in enumerate(sorted(events, key=lambda e: index_of[e]))
    }
    return np.array([fold_of[example.event] for example in examples], np.int64)
