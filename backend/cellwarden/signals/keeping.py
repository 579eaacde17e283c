"""Recordings that were read, as new items of a dataset."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cellwarden.items import LEARNING_SPLITS, OK
from cellwarden.signals import placing, stretches
from cellwarden.signals.clock import pace
from cellwarden.signals.recording import Recording
from cellwarden.signals.stretches import ABOUT, About, Stretch
from cellwarden.workspace import datasets, labels
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset, NewItem
from cellwarden.workspace.store import Intake


@dataclass(frozen=True)
class Brought:
    recording: Recording
    file: str
    original: str
    content: str
    split: str | None
    disputed: bool
    """It was given as Ok, and has a label column that may say otherwise."""


def not_yet_there(brought: Sequence[Brought], there: Sequence[Stretch]) -> list[Brought]:
    known = {stretch.about.content for stretch in there}
    # The same file counts too: its content changes with the choice of sensors.
    files = {stretch.about.sha256 for stretch in there}
    brought = [each for each in brought if each.original not in files]
    firsts = {(b.content, b.recording.first_row): b for b in reversed(brought)}
    return [
        b
        for b in brought
        if b.content not in known and firsts[b.content, b.recording.first_row] is b
    ]


def _placed(
    new: Sequence[Brought], there: Sequence[Stretch], train_rows: int | None
) -> Iterator[tuple[Brought, Recording, str, bool]]:
    """Each piece with its split, and whether the user chose that."""
    can_train = any(s.item.split in LEARNING_SPLITS for s in there)
    can_train |= any(b.split in LEARNING_SPLITS for b in new)
    free = iter(placing.place([b.recording for b in new if not b.split], can_train=can_train))
    for each in new:
        pieces = [(each.recording, each.split)] if each.split else next(free)
        if train_rows:
            pieces = placing.first_rows_train(each.recording, train_rows)
        for piece, split in pieces:
            yield each, piece, split, bool(each.split or train_rows)


def add_recordings(
    write: Write,
    dataset: Dataset,
    new: Sequence[Brought],
    there: Sequence[Stretch],
    train_rows: int | None,
    intake: Intake,
    scratch: Path,
) -> None:
    pieces = list(_placed(new, there, train_rows))
    parts = Counter(each.content for each, *_ in pieces)
    taken, items = {stretch.name for stretch in there}, []
    for each, piece, _, _ in pieces:
        first, name = piece.first_row, piece.name
        if parts[each.content] > 1:
            name += f", rows {first} to {first + len(piece) - 1}"
        numbered = (f"{name} ({n})" if n > 1 else name for n in range(1, len(taken) + 2))
        taken.add(name := next(free for free in numbered if free not in taken))
        stretches.write_numbers(piece, scratch / "numbers")
        sha256, size = intake.add_file(scratch / "numbers"), (len(piece.sensors), len(piece))
        items.append(NewItem(each.file, name, first, None, sha256, *size, None))
    added = list(zip(datasets.add_items(write, dataset, items), pieces, strict=True))
    about = {
        str(item): About(
            sha256=each.original,
            content=each.content,
            group=piece.group,
            columns=piece.sensors,
            rate=pace([piece.times])[0],
        )
        for item, (each, piece, _, _) in added
    }
    ABOUT.put(write, about, dataset)
    # What is unusual lies in the intervals. The item's own label is that of all other rows.
    labels.add_labels(write, dataset, [labels.NewLabel(i, OK) for i, _ in added], labels.IMPORT)
    for split, chosen in dict.fromkeys(piece[2:] for piece in pieces):
        alike = {i: piece[1].intervals for i, piece in added if piece[2:] == (split, chosen)}
        datasets.add_splits(write, dataset, dict.fromkeys(alike, split), brought=chosen)
        stretches.put_intervals(write, dataset, alike, split)
