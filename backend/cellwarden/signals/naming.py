"""What folders and file names say: `[SPLIT/][LABEL/]p01/lift/rep2.csv`, or `p01_lift_rep2.csv`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cellwarden.errors import InputError
from cellwarden.items import KO, OK, OK_SPELLINGS, TEST, VAL
from cellwarden.media.folders import SPLIT_FOLDERS, place
from cellwarden.media.sources import Source
from cellwarden.signals.recording import Group

_UNSAFE = (KO, "anomaly", "anomalies", "anomalous", "abnormal", "unsafe", "unusual", "novel", "bad")
_APART = r"(?<![^\W_])(?:{})[ _-]?([0-9]+)(?![^\W_])"
_PARTICIPANT = re.compile(_APART.format("p|s|subj|subject|participant|person|worker|user"), re.I)
_REPETITION = re.compile(_APART.format("r|rep|repetition|run|trial|take|cycle"), re.I)


class Named(NamedTuple):
    split: str | None
    label: str | None
    group: Group


def read_names(sources: Sequence[Source], label: str | None) -> list[Named]:
    """A folder is a label beside an `ok` folder, or where only a test has it; else an activity."""
    placements = place(sources)
    beside_ok = {s.root for s, at in zip(sources, placements, strict=True) if at.label == OK}
    taught = {at.label for at in placements if at.split not in (TEST, VAL)}
    named = []
    for source, at in zip(sources, placements, strict=True):
        folders = [part.strip().lower() for part in (source.root.name, *source.inner.parts[:-1])]
        said = next((folder for folder in folders[:0:-1] if folder in _UNSAFE), None)
        only_tested = at.split in (TEST, VAL) and at.label not in taught and label is None
        if at.label and (source.root in beside_ok or only_tested):
            said = None if _PARTICIPANT.fullmatch(at.label) else at.label
        said = said or (folders[0] if folders[0] in _UNSAFE and label is None else None)
        if label and said and said != label:
            raise InputError(
                f"{source.shown}: its folder says '{said}', but the label given is '{label}'."
            )
        named.append(Named(at.split, label or said, _group(source)))
    return named


def _group(source: Source) -> Group:
    silent = (*SPLIT_FOLDERS, *OK_SPELLINGS)
    folders = [part for part in source.inner.parts[:-1] if part.strip().lower() not in silent]
    text = "/".join([*folders, source.inner.stem])
    participant, repetition = _PARTICIPANT.search(text), _REPETITION.search(text)
    words = re.split(r"[/ _-]+", _REPETITION.sub("", _PARTICIPANT.sub("", text)))
    return Group(
        participant[0] if participant else "",
        " ".join(dict.fromkeys(filter(None, words))),
        str(int(repetition[1])) if repetition else "",
    )
