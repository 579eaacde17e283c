"""Which frames each person is handed next."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter, ValidationError

from cellwarden.workspace.datasets import Dataset, get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_states import work_table
from cellwarden_annotations.classes import by_boxes
from cellwarden_annotations.suggestions import Hints, get_hints

Order = Literal["recording", "stretches", "doubtful", "put-off", "review"]

# Half a minute of the fastest labelling: enough to work through a restart of the server.
MOST_HANDED = 600
_FEWEST_HANDED = 20
# An open studio renews its hold every few seconds. A closed one gives its frames up after this.
HELD_FOR_S = 120.0


@dataclass(frozen=True)
class Handout:
    items: list[int]
    urgent: int
    """How many of them stand first out of turn: returned frames or, for a reviewer, doubts."""
    waiting: int
    """All the frames that this queue holds for the user, those handed to others included."""
    others: list[str]
    """Who else is at work on the dataset."""


class Handed(NamedTuple):
    item: int
    recording: str
    position: int
    stretch: int
    suggestion: str | None


class _Hold(BaseModel):
    items: list[int]
    until: float


_HOLDS = TypeAdapter(dict[str, _Hold])


def hand_out(
    workspace: Workspace,
    dataset: str,
    order: Order = "recording",
    *,
    start: int | None = None,
    run: str | None = None,
    hints: Hints | None = None,
) -> Handout:
    """The user's next frames, which no one else is handed meanwhile. They replace the last ones.

    Frames that a reviewer returned come first. `start` is the id of the frame to go on from,
    `run` the one whose doubts count, and `hints` that run's, where the caller has them at hand.
    """
    with workspace.read():
        found = get_dataset(workspace, dataset)
        work = work_table(workspace, found, by_boxes=by_boxes(found))
    if order in ("stretches", "doubtful") and not (hints and len(hints.items) == len(work["item"])):
        hints = get_hints(workspace, found, run)
    line, first = _line(work, order, start, hints)
    with _holds(workspace, found, order) as holds:
        holds.pop(workspace.user, None)
        held = Counter(item for hold in holds.values() for item in hold.items)
        twice = [item for item, times in held.items() if times > 1]
        room_for_two = (work["twice"] & work["bare"] & ~np.isin(work["item"], twice))[line]
        free = line[room_for_two | ~np.isin(work["item"][line], list(held))]
        count = _share(len(line), len(holds) + 1)
        if order == "stretches" and hints and count < len(free):
            # To the end of the last stretch, or it would be offered in two parts.
            same = hints.stretch[free[count:]] == hints.stretch[free[count - 1]]
            count += len(same) if same.all() else int(same.argmin())
        items = work["item"][free[:count]].tolist()
        others = sorted(holds)
        holds[workspace.user] = _Hold(items=items, until=time.time() + HELD_FOR_S)
    return Handout(items, int(first[free[:count]].sum()), len(line), others)


def list_handout(
    workspace: Workspace, dataset: str, order: Order = "recording", run: str | None = None
) -> list[Handed]:
    """`hand_out`, with what the studio shows beside each frame."""
    found = get_dataset(workspace, dataset)
    hints = get_hints(workspace, found, run)
    items = hand_out(workspace, dataset, order, run=run, hints=hints).items
    handed = {
        f.id: Handed(f.id, f.recording, f.position, int(hints.stretch[at]), hints.label(at))
        for at, f in enumerate(list_items(workspace, found))
    }
    return [handed[item] for item in items]


def hand_back(workspace: Workspace, dataset: str, order: Order = "recording") -> None:
    """Give up the user's frames now, for others to be handed."""
    with _holds(workspace, get_dataset(workspace, dataset), order) as holds:
        holds.pop(workspace.user, None)


def _line(
    work: dict[str, NDArray[Any]], order: Order, start: int | None, hints: Hints | None
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The places of the frames that wait, in their turn; and which frames go before all others."""
    if order == "review":
        first, rest = work["undecided"], work["unreviewed"]
    elif order == "put-off":
        first, rest = work["unsure"], work["skipped"] & (work["bare"] | work["wants_second"])
    else:
        first, rest = work["returned"], ~work["skipped"] & (work["bare"] | work["wants_second"])
    if order == "doubtful" and hints:
        turn = np.argsort(-hints.priority(), kind="stable")
    else:
        turn = np.roll(np.arange(len(first)), -int(np.argmax(work["item"] == start)))
    return np.concatenate([turn[first[turn]], turn[(rest & ~first)[turn]]]), first


def _share(waiting: int, people: int) -> int:
    """A fair part, which leaves some for one more person unless that would be only a few."""
    fewest = min(_FEWEST_HANDED, math.ceil(waiting / people))
    return min(MOST_HANDED, max(fewest, math.ceil(waiting / (people + 1))))


@contextmanager
def _holds(workspace: Workspace, dataset: Dataset, order: Order) -> Iterator[dict[str, _Hold]]:
    """By user. They change every few seconds and prove nothing, so they stay out of the record."""
    work = "review" if order == "review" else "label"
    file = workspace.folder / "handouts" / f"{dataset.id}-{work}.json"
    file.parent.mkdir(exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        try:
            stored = _HOLDS.validate_json(file.read_bytes())
        except (FileNotFoundError, ValidationError):
            stored = {}
        holds = {user: hold for user, hold in stored.items() if hold.until > time.time()}
        yield holds
        draft = file.with_suffix(".draft")
        draft.write_bytes(_HOLDS.dump_json(holds))
        draft.replace(file)
