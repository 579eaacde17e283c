"""A frame's history, in words."""

from dataclasses import dataclass

from cellwarden.errors import InputError
from cellwarden.items import Box
from cellwarden.prose import label_name
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_history import Word, list_events
from cellwarden.workspace.label_states import list_frames
from cellwarden.workspace.labels import (
    IMPORT,
    INTERPOLATION,
    LABEL_STUDIO,
    SIMULATOR,
    SUGGESTION,
)

_VERBS = {
    "label": "labelled",
    "unsure": "was unsure",
    "skip": "skipped it",
    "undo": "undid a stroke",
    "flag": "flagged it for review",
    "accept": "accepted",
    "correct": "corrected it to",
    "return": "returned it",
}
_ORIGINS = {
    IMPORT: "in an import",
    SIMULATOR: "by the simulator",
    INTERPOLATION: "by interpolation",
    LABEL_STUDIO: "in Label Studio",
}


@dataclass(frozen=True)
class Step:
    time: str
    who: str
    act: str
    said: str
    label: str | None
    boxes: tuple[Box, ...] | None
    origin: str
    run: str | None
    comment: str | None
    undone: bool
    standing: bool
    """Whether it is among the words that count now."""


def history(workspace: Workspace, dataset: str, item: int) -> list[Step]:
    """All that was ever said about a frame, oldest first."""
    with workspace.read():
        found = get_dataset(workspace, dataset)
        if not 0 <= item < 2**62 or not list_frames(workspace, found, [item]):
            raise InputError(f"'{found.name}' has no frame with the id {item}.")
        events = list_events(workspace, found, item)
    return [
        Step(
            time,
            word.annotator or writer,
            word.act,
            _in_words(word),
            word.label,
            word.boxes,
            word.origin,
            word.run,
            word.comment,
            undone,
            standing,
        )
        for word, time, writer, undone, standing in events
    ]


def _in_words(word: Word) -> str:
    if word.act not in ("label", "accept", "correct"):
        return _VERBS[word.act]
    what = [label_name(word.label)] if word.label else []
    if word.boxes:
        what.append(f"{len(word.boxes)} {'box' if len(word.boxes) == 1 else 'boxes'}")
    elif word.boxes is not None and not what:
        what.append("nothing here")
    if word.point:
        what.append("at ({:.0f}, {:.0f})".format(*word.point))
    said = f"{_VERBS[word.act]} {', '.join(what)}" if what else "took the label away"
    if word.run:
        how = "as suggested by" if word.origin == SUGGESTION else "in sight of"
        return f"{said}, {how} '{word.run}'"
    return f"{said}, {_ORIGINS[word.origin]}" if word.origin in _ORIGINS else said
