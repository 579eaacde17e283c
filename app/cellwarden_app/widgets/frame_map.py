"""Frames as points: hover shows the picture, and a lasso chooses frames."""

import uuid
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cellwarden.analysis.checking import DataCheck
from cellwarden.evaluation.style import BLUE, COLOURS, GREY, SYMBOLS, VERMILION, Look
from cellwarden.items import GAP, KO, OK, SUPPLEMENTARY, TEST, TRAIN, VAL, Item
from cellwarden.prose import label_name
from cellwarden_app.routes import picture_url
from cellwarden_app.widgets.assets import component, packed

COLOURINGS = ("Label", "Split", "Recording", "Findings")
# A longer legend would be larger than the map.
_MOST_RECORDINGS = 24

_Mark = tuple[str, str]
"""A colour and a symbol."""
_REST: _Mark = GREY, "circle-open"
_TURNS = [(BLUE, "circle"), (VERMILION, "x")] + [
    (COLOURS[n % len(COLOURS)], SYMBOLS[n % len(SYMBOLS)]) for n in range(_MOST_RECORDINGS)
]

T = TypeVar("T", bound=Hashable)


def frame_map(check: DataCheck, colouring: str, key: str) -> list[Item]:
    """Returns the frames that the user clicked or lassoed."""
    data = _points(check) | _groups(check, colouring)
    shown = component("frame_map")(data=data, key=key, on_chosen_change=lambda: None)
    chosen = set(shown.get("chosen") or ())
    return [frame for frame in check.frames if frame.id in chosen]


@lru_cache(2)
def _points(check: DataCheck) -> dict[str, Any]:
    order = _order(check)
    frames, places = [check.frames[row] for row in order], check.places[order]
    span = np.ptp(places, axis=0)
    places = np.where(span > 0, (places - places.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
    recordings, recording = _numbered(frame.recording for frame in frames)
    tags, tag = _numbered((frame.label, frame.split) for frame in frames)
    return {
        "places": packed(places, "<f4"),
        "hashes": packed(bytearray.fromhex("".join(frame.sha256 for frame in frames)), "u1"),
        "picture": picture_url("SHA256", run=check.run.name if check.run else None),
        "ids": _packed(frame.id for frame in frames),
        "position": _packed(frame.position for frame in frames),
        "recording": recording,
        "recordings": recordings,
        "tag": tag,
        "tags": [f"{label_name(label)} · {split}" for label, split in tags],
    }


@lru_cache(2)
def _order(check: DataCheck) -> NDArray[np.intp]:
    """Shuffled, so that no group hides another just by coming later; findings go on top."""
    found = {frame.id for finding in check.findings.values() for frame in finding.frames}
    on_top = np.array([frame.id in found for frame in check.frames])
    return np.lexsort((np.random.default_rng(0).random(len(on_top)), on_top))


@lru_cache(len(COLOURINGS))
def _groups(check: DataCheck, colouring: str) -> dict[str, Any]:
    names, marks = _coloured(check, colouring)
    counts = Counter(names)
    number = {name: at for at, name in enumerate(name for name in marks if counts[name])}
    return {
        "version": uuid.uuid4().hex,  # by which the browser knows that nothing has changed
        "colouring": colouring,
        "group": _packed(number[names[row]] for row in _order(check).tolist()),
        "groups": [
            {
                "name": name,
                "colour": marks[name][0],
                "symbol": marks[name][1],
                "count": counts[name],
            }
            for name in number
        ],
    }


def _coloured(check: DataCheck, colouring: str) -> tuple[list[str], dict[str, _Mark]]:
    """Each frame's group, and each group's mark."""
    frames = check.frames
    if colouring == "Label":
        labels = sorted({f.label for f in frames}, key=lambda k: (k != OK, k != KO, k or ""))
        named = {label: label_name(label) for label in labels}
        looks = {named[label]: Look(label, labels) for label in labels}
        marks = {name: (look.colour, look.symbol) for name, look in looks.items()}
        return [named[frame.label] for frame in frames], marks
    if colouring == "Split":
        marks = dict(zip((TRAIN, TEST, VAL, SUPPLEMENTARY), _TURNS, strict=False))
        return [frame.split or GAP for frame in frames], marks | {GAP: _REST}
    if colouring == "Recording":
        largest = Counter(frame.recording for frame in frames).most_common(_MOST_RECORDINGS)
        marks, rest = dict(zip(sorted(dict(largest)), _TURNS, strict=False)), "Other recordings"
        return [f.recording if f.recording in marks else rest for f in frames], marks | {
            rest: _REST
        }
    kinds = {
        "Unlike train": check.resemblance,
        "Near copy": check.copies,
        "Label may be wrong": check.labels,
    }
    found = {frame.id: name for name, finding in kinds.items() for frame in finding.frames}
    marks, rest = dict(zip(reversed(kinds), _TURNS[1:], strict=False)), "Nothing found"
    return [found.get(frame.id, rest) for frame in frames], marks | {rest: _REST}


def _numbered(values: Iterable[T]) -> tuple[list[T], str]:
    """The distinct values, and each value's place among them."""
    numbers: dict[T, int] = {}
    places = _packed(numbers.setdefault(value, len(numbers)) for value in values)
    return list(numbers), places


def _packed(numbers: Iterable[int]) -> str:
    return packed(np.fromiter(numbers, np.int64), "<u4")
