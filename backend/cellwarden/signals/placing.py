"""Splits for new recordings that bring none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cellwarden.items import GAP, TEST, TRAIN
from cellwarden.media.sources import natural_order
from cellwarden.signals.recording import Recording

# A recording is cut only where this many normal rows are left to learn from.
_FEWEST_TO_CUT = 300
_TEST_SHARE, _GAP_SHARE = 0.25, 0.02

Piece = tuple[Recording, str]


def place(recordings: Sequence[Recording], *, can_train: bool) -> list[list[Piece]]:
    """The pieces of each recording with their splits. `can_train`: the dataset has lessons.

    With nothing unusual to test on, all goes to training. Otherwise what has unusual rows is
    tested, and so is each activity's last repetition, or the end of its only one.
    """
    normal = [recording for recording in recordings if not recording.intervals]
    if len(normal) == len(recordings):
        return [[(recording, TRAIN)] for recording in recordings]
    alike = defaultdict(list)
    for recording in normal:
        alike[recording.group[:2]].append(recording)

    def pieces(recording: Recording) -> Iterator[Piece]:
        if recording.intervals and (normal or can_train):
            yield recording, TEST
        elif recording.intervals:
            lead = recording.intervals[0].start
            yield from _cut(recording, lead) if lead else [(recording, _by_share(recording))]
        elif len(others := alike[recording.group[:2]]) > 1:
            ordered = sorted(others, key=lambda r: natural_order(r.group.repetition))
            tested = ordered[-max(1, round(_TEST_SHARE * len(ordered))) :]
            yield recording, TEST if recording in tested else TRAIN
        else:
            yield from _cut(recording, len(recording))

    return [list(pieces(recording)) for recording in recordings]


def _by_share(recording: Recording) -> str:
    return TRAIN if recording.normal().any() else TEST


def _cut(recording: Recording, normal_rows: int) -> list[Piece]:
    """In time, within the normal rows with which it opens."""
    if normal_rows < _FEWEST_TO_CUT:
        return [(recording, TRAIN)]
    resume = round(normal_rows * (1 - _TEST_SHARE))
    stop = resume - round(normal_rows * _GAP_SHARE)
    ends = [(0, stop, TRAIN), (stop, resume, GAP), (resume, len(recording), TEST)]
    return [(recording.part(start, end), split) for start, end, split in ends]


def first_rows_train(recording: Recording, rows: int) -> list[Piece]:
    """A benchmark's protocol: so many rows of each table train, and the rest test."""
    rows = min(max(rows - recording.first_row, 0), len(recording))
    pieces = [(recording.part(0, rows), TRAIN), (recording.part(rows, len(recording)), TEST)]
    return [piece for piece in pieces if len(piece[0])]
