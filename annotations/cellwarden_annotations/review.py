"""A second look at labels. A review sets aside all that was said about the frame before it."""

from collections.abc import Sequence

from cellwarden.prose import counted
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_states import Standing, count_states
from cellwarden_annotations.classes import by_boxes
from cellwarden_annotations.recording import record
from cellwarden_annotations.strokes import Stroke


def accept(
    workspace: Workspace, dataset: str, items: Sequence[int], side: str | None = None
) -> int:
    """Confirm the frames' labels. Where people disagree, `side` names whose label holds."""
    return record(workspace, dataset, Stroke.of(act="accept", items=items, side=side))


def correct(workspace: Workspace, dataset: str, items: Sequence[int], **changes: object) -> int:
    """Settle the frames with another `label`, `boxes` or `point`."""
    return record(workspace, dataset, Stroke.of(act="correct", items=items, **changes))


def send_back(workspace: Workspace, dataset: str, items: Sequence[int], comment: str) -> int:
    """Return the frames to the head of their annotators' queues. Until then they have no label."""
    return record(workspace, dataset, Stroke.of(act="return", items=items, comment=comment))


def progress(workspace: Workspace, dataset: str) -> Standing:
    with workspace.read():
        found = get_dataset(workspace, dataset)
        return count_states(workspace, found, by_boxes=by_boxes(found))


def progress_sentence(standing: Standing) -> str:
    said = f"{standing.labelled:,} of {counted(standing.frames, 'frame')} labelled"
    open_questions = [
        f"{count:,} {what}"
        for count, what in (
            (standing.clashing, "clashing"),
            (standing.unsure, "unsure"),
            (standing.flagged, "flagged"),
            (standing.returned, "returned"),
        )
        if count
    ]
    return (
        f"{said}, {standing.reviewed:,} reviewed; {', '.join(open_questions) or 'none in doubt'}."
    )
