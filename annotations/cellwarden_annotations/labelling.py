"""Giving frames their labels and boxes. Each function writes as the workspace's user."""

from collections.abc import Sequence
from dataclasses import dataclass

from cellwarden.errors import InputError
from cellwarden.items import TEST, Box, clean_label
from cellwarden.prose import counted, label_name
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_history import last_key
from cellwarden_annotations.recording import record
from cellwarden_annotations.strokes import Stroke


@dataclass(frozen=True)
class Relabelled:
    label: str
    frames: int
    flagged: int
    """Test frames that were changed in sight of a run's results, and wait for a review."""
    in_doubt: int
    """Frames on which someone else says otherwise. They have no label until a review."""

    @property
    def summary(self) -> str:
        said = [f"Labelled {counted(self.frames, 'frame')} {label_name(self.label)}."]
        if self.flagged:
            said.append(f"Flagged {counted(self.flagged, 'test frame')} for review.")
        if self.in_doubt:
            said.append(
                f"Someone else says otherwise on {self.in_doubt:,}: "
                "they have no label until they are reviewed."
            )
        return " ".join(said)


def relabel(
    workspace: Workspace,
    dataset: str,
    items: Sequence[int],
    label: str,
    *,
    seen_run: str | None = None,
    point: tuple[float, float] | None = None,
) -> Relabelled:
    """Give frames one label and, with `point`, the object's place in pixels.

    Name `seen_run` when a run's results were in view. Test labels that follow a model flatter it,
    so each test frame that this changes is flagged for review.
    """
    label, items = clean_label(label), list(map(int, items))
    given = {"point": point} if point else {}
    strokes = [Stroke.of(items=items, label=label, run=seen_run, **given)]
    tests = list_items(workspace, get_dataset(workspace, dataset), ids=items, splits=[TEST])
    flagged = [frame.id for frame in tests if seen_run and frame.label != label]
    if flagged:
        why = f"Changed in sight of the results of '{seen_run}'."
        strokes.append(Stroke(act="flag", items=flagged, run=seen_run, comment=why))
    count = record(workspace, dataset, *strokes)
    in_doubt = list_items(workspace, get_dataset(workspace, dataset), ids=items, labels=[None])
    return Relabelled(label, count, len(flagged), len(in_doubt))


def set_boxes(
    workspace: Workspace, dataset: str, items: Sequence[int], boxes: Sequence[Box] | None
) -> int:
    """Replace the frames' boxes. No boxes says "nothing here"; None says "not yet labelled"."""
    return record(workspace, dataset, Stroke.of(items=items, boxes=boxes))


def mark_unsure(workspace: Workspace, dataset: str, items: Sequence[int]) -> int:
    """Leave the frames to a reviewer. Until then they have no label."""
    return record(workspace, dataset, Stroke.of(act="unsure", items=items))


def skip(workspace: Workspace, dataset: str, items: Sequence[int]) -> int:
    """Leave the frames to other annotators."""
    return record(workspace, dataset, Stroke.of(act="skip", items=items))


def interpolate(workspace: Workspace, dataset: str, items: Sequence[int]) -> int:
    """Fill in boxes between the key frames among `items`, which are in recording order."""
    return record(workspace, dataset, Stroke.of(act="interpolate", items=items))


def undo(workspace: Workspace, dataset: str) -> int:
    """Take back the user's last stroke that still stands. The history keeps both."""
    key = last_key(workspace, get_dataset(workspace, dataset))
    if key is None:
        raise InputError(f"{workspace.user} has nothing to undo in '{dataset}'.")
    return record(workspace, dataset, Stroke(act="undo", undoes=key))


def frames_of(
    workspace: Workspace,
    dataset: str,
    recording: str,
    first: int | None = None,
    last: int | None = None,
) -> list[int]:
    """The ids of a recording's frames with the numbers `first` to `last`, both included."""
    frames = list_items(workspace, get_dataset(workspace, dataset), recording=recording)
    if not frames:
        raise InputError(f"'{dataset}' has no recording named '{recording}'.")
    ends = frames[0].position, frames[-1].position
    first, last = ends[0] if first is None else first, ends[1] if last is None else last
    if found := [frame.id for frame in frames if first <= frame.position <= last]:
        return found
    raise InputError(
        f"'{recording}' has no frame from {first} to {last}: "
        f"its numbers run from {ends[0]} to {ends[1]}."
    )
