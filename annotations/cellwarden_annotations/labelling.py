"""Giving frames their labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cellwarden.errors import InputError
from cellwarden.items import KO, OK, TEST, Box, clean_label
from cellwarden.prose import counted, label_name
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import Dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_states import Held, list_held
from cellwarden.workspace.labels import PERSON, NewLabel, add_labels

PERSON_BOX = "person"


@dataclass(frozen=True)
class Relabelled:
    label: str
    frames: int
    flagged: int
    """Test frames that were labelled in sight of a run's results, and wait for a review."""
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
) -> Relabelled:
    """Give frames one label, as the workspace's user.

    Name `seen_run` when a run's results were in view. Test labels that follow a model flatter it,
    so each test frame that this changes is flagged for review.
    """
    label = clean_label(label)
    with workspace.write("label") as write:
        found = get_dataset(workspace, dataset)
        if get_channel(found.channel).labelled_by_boxes:
            raise InputError(f"'{found.name}' is labelled with boxes: its frames take no label.")
        frames = held_frames(workspace, found, items).values()
        new = [replace(with_label(frame, label), run=seen_run) for frame in frames]
        why = f"Changed in sight of the results of '{seen_run}'."
        flags = [
            NewLabel(frame.item, None, act="flag", run=seen_run, comment=why)
            for frame in frames
            if seen_run and frame.split == TEST and frame.label != label
        ]
        add_labels(write, found, new + flags, PERSON)
        write.detail = {"dataset": found.name, "label": label, "frames": len(new)}
        after = list_held(workspace, replace(found, version=write.entry), items).values()
    return Relabelled(label, len(new), len(flags), sum(bool(frame.doubt) for frame in after))


def held_frames(workspace: Workspace, dataset: Dataset, items: Sequence[int]) -> dict[int, Held]:
    held = list_held(workspace, dataset, items)
    if strangers := [item for item in items if item not in held]:
        raise InputError(f"'{dataset.name}' has no frame with the id {strangers[0]}.")
    return held


def with_label(frame: Held, label: str) -> NewLabel:
    """The frame under a new label. Its point and the boxes of the old label's class follow."""
    boxes: tuple[Box, ...] | None = frame.boxes
    if boxes is not None and frame.label not in (None, label):
        old, new = (PERSON_BOX if name == KO else name for name in (frame.label, label))
        renamed = (replace(box, label=new or "") if box.label == old else box for box in boxes)
        boxes = tuple(box for box in renamed if box.label != OK)
        if not boxes and label != OK:
            boxes = None  # "nothing here" no longer holds
    return NewLabel(frame.item, label, boxes, None if label == OK else frame.point)
