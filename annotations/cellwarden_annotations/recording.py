"""Writing strokes into the record: the one way in for the studio, Python and the command line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from cellwarden.errors import InputError
from cellwarden.items import KO, OK, Box, clean_label
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset, get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_history import Word, standing_words, stored_keys, stroke_items
from cellwarden.workspace.label_states import Frame, list_frames
from cellwarden.workspace.labels import INTERPOLATION, PERSON, SUGGESTION, NewLabel, add_labels
from cellwarden_annotations.classes import PERSON_BOX, by_boxes
from cellwarden_annotations.interpolation import between
from cellwarden_annotations.strokes import Stroke, check_point, fitted_box

_REVIEWS = ("accept", "correct", "return")


def record(
    workspace: Workspace, dataset: str, *strokes: Stroke, refused: dict[str, str] | None = None
) -> int:
    """Store strokes in order, as the workspace's user. Returns how many frames they touched.

    One that is stored already is passed over. One that cannot be taken raises, and none is kept;
    with `refused`, its cause goes there under its key instead, and it holds up no other.
    """
    with workspace.write("label") as write:
        batch = _Batch(workspace, write, get_dataset(workspace, dataset), strokes)
        stored = stored_keys(workspace, batch.dataset, [stroke.key for stroke in strokes])
        for stroke in strokes:
            try:
                if stroke.act in _REVIEWS:
                    workspace.allow("review")
                if stroke.key not in stored:
                    batch.add(stroke)
            except InputError as error:
                if refused is None:
                    raise
                refused[stroke.key] = str(error)
        batch.flush()
        write.detail = {"dataset": batch.dataset.name, "frames": len(batch.touched)}
    return len(batch.touched)


class _Batch:
    """Strokes on different frames share one insert. One that builds on another waits for it."""

    def __init__(
        self, workspace: Workspace, write: Write, dataset: Dataset, strokes: Sequence[Stroke]
    ) -> None:
        self._workspace, self._write = workspace, write
        self.dataset = replace(dataset, version=write.entry)
        self.touched: set[int] = set()
        items = list({item for stroke in strokes for item in stroke.items})
        self._frames = list_frames(workspace, dataset, items)
        self._words = standing_words(workspace, self.dataset, items)
        self._waiting: list[tuple[str, NewLabel]] = []
        self._stale: set[int] = set()

    def add(self, stroke: Stroke) -> None:
        if strangers := [item for item in stroke.items if item not in self._frames]:
            raise InputError(f"'{self.dataset.name}' has no frame with the id {strangers[0]}.")
        if stroke.act == "undo" or not self._stale.isdisjoint(stroke.items):
            self.flush()
            self._words |= standing_words(self._workspace, self.dataset, list(self._stale))
            self._stale.clear()
        origin = SUGGESTION if stroke.suggested else PERSON
        if stroke.act == "undo":
            rows = self._undone(stroke)
        elif stroke.act == "interpolate":
            rows, origin = list(self._interpolated(stroke)), INTERPOLATION
        else:
            rows = [self._row(stroke, item) for item in dict.fromkeys(stroke.items)]
        self._waiting += [(origin, row) for row in rows]
        self._stale.update(row.item for row in rows)
        self.touched.update(row.item for row in rows)

    def flush(self) -> None:
        for origin, rows in groupby(self._waiting, lambda waiting: waiting[0]):
            add_labels(self._write, self.dataset, [row for _, row in rows], origin)
        self._waiting.clear()

    def _row(self, stroke: Stroke, item: int) -> NewLabel:
        assert stroke.act != "interpolate"
        comment = (stroke.comment or "").strip() or None
        row = NewLabel(item, None, key=stroke.key, act=stroke.act, run=stroke.run, comment=comment)
        if stroke.act in ("skip", "flag"):
            return row
        if stroke.suggested and not stroke.run:
            raise InputError("A suggestion must name the run that made it.")
        words = self._reviewed(stroke, item) if stroke.act in _REVIEWS else self._own(item)
        for word in words:
            boxes = row.boxes if word.boxes is None else word.boxes
            label, point = word.label or row.label, word.point or row.point
            row = replace(row, label=label, boxes=boxes, point=point)
        row = self._changed(row, stroke, self._frames[item])
        if stroke.act == "accept" and row.label is None and row.boxes is None:
            raise InputError(f"Frame {item} has no label to accept. Give it one.")
        return row

    def _changed(self, row: NewLabel, stroke: Stroke, frame: Frame) -> NewLabel:
        if stroke.label is not None:
            if by_boxes(self.dataset):
                raise InputError(f"'{self.dataset.name}' takes boxes, and no label for a frame.")
            row = _with_label(row, clean_label(stroke.label))
        elif stroke.gives("label") or stroke.act == "unsure":
            row = replace(row, label=None)
        if stroke.gives("boxes"):
            boxes = stroke.boxes and tuple(fitted_box(box, frame) for box in stroke.boxes)
            row = replace(row, boxes=boxes)
        if stroke.gives("point"):
            if stroke.point:
                check_point(stroke.point, frame)
            row = replace(row, point=stroke.point)
        return row

    def _own(self, item: int) -> list[Word]:
        """What a label builds on. Never another person's, or agreement would mean nothing."""
        words = self._words[item]
        own = [word for word in words if word.annotator == self._workspace.user]
        own = [word for word in own if word.act != "return"]
        return own or [word for word in words if word.annotator is None or word.act == "return"]

    def _reviewed(self, stroke: Stroke, item: int) -> list[Word]:
        words = self._words[item]
        others = [word for word in words if word.annotator != self._workspace.user]
        if stroke.seen is not None and any(word.entry > stroke.seen for word in others):
            raise InputError(f"Frame {item} was labelled anew meanwhile. Look at it again.")
        if stroke.act == "return" and not (stroke.comment or "").strip():
            raise InputError("Say in a comment what is to be mended.")
        if stroke.act == "return" and not words:
            raise InputError(f"Frame {item} has no label to return.")
        if stroke.side:
            words = [word for word in words if word.annotator == stroke.side]
            if not words:
                raise InputError(f"'{stroke.side}' has no label on frame {item}.")
        words = [word for word in words if word.act != "return"] or words
        said = [NewLabel(item, word.label, word.boxes) for word in words]
        if stroke.act == "accept" and any(a.differs_from(b) for a in said for b in said):
            raise InputError(f"People disagree on frame {item}. Say whose label holds.")
        return words

    def _undone(self, stroke: Stroke) -> list[NewLabel]:
        made = stroke_items(self._workspace, self.dataset, stroke.undoes or "")
        if others := set(made.values()) - {self._workspace.user}:
            raise InputError(f"Only {others.pop() or 'a new import'} can undo that.")
        return [
            NewLabel(item, None, key=stroke.key, act="undo", undoes=stroke.undoes) for item in made
        ]

    def _interpolated(self, stroke: Stroke) -> Iterator[NewLabel]:
        frames = [self._frames[item] for item in stroke.items]
        places = [frame.position for frame in frames]
        if len({frame.recording for frame in frames}) > 1 or places != sorted(places):
            raise InputError("Interpolation runs forwards within one recording.")
        keys: dict[int, tuple[Box, ...]] = {}
        for at, item in enumerate(stroke.items):
            for word in self._own(item) or self._words[item]:
                if word.boxes is not None and word.origin != INTERPOLATION:
                    keys[at] = word.boxes
        if len(keys) < 2:
            raise InputError("Interpolation needs two key frames. Draw the boxes on both.")
        for first, last in pairwise(keys):
            inner, length = range(first + 1, last), places[last] - places[first] or 1
            shares = [(places[at] - places[first]) / length for at in inner]
            filled = between(keys[first], keys[last], shares) if inner else []
            for at, boxes in zip(inner, filled, strict=True):
                yield self._row(Stroke(key=stroke.key, boxes=boxes), stroke.items[at])


def _with_label(row: NewLabel, label: str) -> NewLabel:
    """The boxes of the old label's class follow the new label, and an Ok frame has no point."""
    boxes = row.boxes
    if boxes is not None and row.label not in (None, label):
        old, new = (PERSON_BOX if name == KO else name or "" for name in (row.label, label))
        renamed = (replace(box, label=new) if box.label == old else box for box in boxes)
        boxes = tuple(box for box in renamed if box.label != OK)
        if not boxes and label != OK:
            boxes = None  # "nothing here" no longer holds
    return replace(row, label=label, boxes=boxes, point=None if label == OK else row.point)
