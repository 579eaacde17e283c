"""Bringing footage and labels into a dataset: all of it or none, and nothing twice."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cellwarden.errors import InputError
from cellwarden.formats.ledgers import Records, add_records
from cellwarden.formats.settling import AT_HOME, PEOPLE
from cellwarden.importing.frames import Incoming
from cellwarden.importing.gathering import Request, gather
from cellwarden.importing.greying import Greyed, turn_grey
from cellwarden.importing.imported import Imported
from cellwarden.importing.repeats import name_videos, sort_out
from cellwarden.items import OK, Item, clean_label, clean_name
from cellwarden.media.video import check_rate
from cellwarden.parts import Paths
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import get_channel
from cellwarden.splitting import clean_split, fill_splits
from cellwarden.workspace import datasets, labels
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import DEFAULT_SITE, Workspace
from cellwarden.workspace.label_setups import MAX_TYPES, add_setup, get_setup
from cellwarden.workspace.labels import NewLabel
from cellwarden.workspace.store import Intake

# Work in a cell changes little in a fifth of a second, and an hour is still only 18,000 frames.
DEFAULT_FPS = 5.0
# Every thermal frame needs its boxes drawn.
BOXED_FPS = 1.0
_WITH_BOXES, _NOTHING_HERE = "with boxes", "with nothing in them"


def import_files(
    workspace: Workspace,
    channel: str,
    paths: Paths,
    name: str,
    *,
    label: str | None = None,
    split: str | None = None,
    fps: float | None = None,
    stills_fps: float | None = None,
    classes: Sequence[str] = (),
    skip_missing: bool = False,
    site: str = DEFAULT_SITE,
    options: Mapping[str, Any] | None = None,
    progress: Progress = SILENT,
) -> Imported:
    """Import pictures, videos, label files, tables, folders and zips into the dataset `name`.

    Videos are taken at `fps`: without it at 5, or thermal ones at 1.
    With `stills_fps`, the number that ends a still's name counts
    frames at that rate, which gives the still a time. `label` and `split` apply to every file.
    `classes` names YOLO's class ids, in order. A label whose picture is neither brought nor in
    the dataset is refused, or with `skip_missing` left out. `options` are the channel's own.
    """
    by_boxes = get_channel(channel).labelled_by_boxes
    name = clean_name(name, "dataset")
    if by_boxes and label is not None:
        raise InputError(f"{channel} frames are labelled with boxes, and take no label.")
    label = None if label is None else clean_label(label)
    split = None if split is None else clean_split(split)
    check_rate(fps)
    check_rate(stills_fps)
    if get_channel(channel).tables:
        return get_channel(channel).exchange.import_tables(
            workspace,
            paths,
            name,
            label=label,
            split=split,
            site=site,
            options=options or {},
            progress=progress,
        )
    if options and not by_boxes:
        raise InputError(f"A {channel} import has no option named '{next(iter(options))}'.")

    fps = fps or (BOXED_FPS if by_boxes else DEFAULT_FPS)
    request = Request(name, by_boxes, label, split, fps, stills_fps, classes, skip_missing)
    with workspace.scratch() as scratch:
        intake = Intake(workspace.media, scratch)
        brought = gather(workspace, paths, request, scratch, intake, progress)
        greyed = Greyed(brought.frames)
        if by_boxes:
            greyed = turn_grey(workspace, name, brought.frames, intake, options or {}, progress)
        progress.step("Saving")
        imported = add_frames(
            workspace,
            channel,
            name,
            greyed.frames,
            intake,
            greyed=greyed,
            site=site,
            synthetic=brought.synthetic,
            mask=brought.mask,
            records=brought.records,
            classes=brought.classes,
        )
    return replace(
        imported,
        passed_over=tuple(source.shown for source in brought.passed_over),
        missing=tuple(mark.place for mark in brought.missing),
    )


def add_frames(
    workspace: Workspace,
    channel: str,
    name: str,
    frames: Sequence[Incoming],
    intake: Intake,
    *,
    site: str = DEFAULT_SITE,
    origin: str = labels.IMPORT,
    synthetic: bool = False,
    mask: str | None = None,
    records: Records | None = None,
    greyed: Greyed | None = None,
    classes: Sequence[str] = (),
) -> Imported:
    """Record frames that are already in `intake`, in one write. A dataset keeps its own mask."""
    by_boxes = get_channel(channel).labelled_by_boxes
    with workspace.write("import") as write:
        dataset = datasets.open_dataset(
            workspace, write, name, channel, site, synthetic=synthetic or origin == labels.SIMULATOR
        )
        if synthetic and not dataset.synthetic:
            raise InputError(f"This footage is synthetic, and '{name}' is not. Give a new name.")
        there = datasets.list_items(workspace, dataset)
        came_from = datasets.provenance(workspace, dataset)
        new, matched = sort_out(frames, there, came_from)
        new = name_videos(new, there, came_from)

        ids = datasets.add_items(write, dataset, (frame.item for frame in new))
        added = list(zip(ids, new, strict=True))
        # An import corrects an earlier import, never a person.
        open_ = [pair for pair in matched if came_from[pair[0].id].label_origin in (None, origin)]
        corrections = list(_corrections(workspace, dataset, open_))
        first = [NewLabel(i, f.label, f.boxes, f.point) for i, f in added]
        first = [new for new in first if new.label or new.point or new.boxes is not None]
        labels.add_labels(write, dataset, first + corrections, origin)
        everyone = added + [(item.id, frame) for item, frame in matched]
        signed = (replace(said, item=i) for i, frame in everyone for said in frame.annotations)
        annotations = labels.add_labels(write, dataset, signed, labels.LABEL_STUDIO)

        # A frame that is there already stays in its split: a run may have learned from it.
        datasets.add_splits(write, dataset, {i: f.split for i, f in added if f.split}, brought=True)
        if records and {f.item.recording for f in frames}.isdisjoint(i.recording for i in there):
            add_records(write, dataset, records)
        fill_splits(workspace, write, dataset)
        if mask and not datasets.mask_sha256(workspace, dataset):
            datasets.add_mask(write, dataset, mask)
        if greyed:
            greyed.record(workspace, write, dataset)
        _keep_classes(workspace, write, dataset, classes)
        write.detail = {"dataset": name, "added": len(new), "relabelled": len(corrections)}
        intake.commit()
        version = datasets.get_dataset(workspace, name).version
    last = [frame.annotations[-1] if frame.annotations else frame for frame in new]
    return Imported(
        name,
        version,
        len(new),
        len(frames) - len(new),
        len(corrections),
        dict(Counter(_kind(said, by_boxes=by_boxes) for said in last)),
        dict(Counter(box.label for said in last for box in said.boxes or ())),
        sum(frame.derived for frame in new),
        len(annotations),
        channel=channel,
    )


def _keep_classes(
    workspace: Workspace, write: Write, dataset: Dataset, classes: Sequence[str]
) -> None:
    """In their order, so that an export gives them the ids that they came with."""
    setup = get_setup(workspace, dataset)
    if not get_channel(dataset.channel).labelled_by_boxes:  # a cell's types are unsafe things
        classes = [name for name in classes if name not in PEOPLE | AT_HOME]
    types = tuple(dict.fromkeys([*setup.types, *classes]))[:MAX_TYPES]
    if types != setup.types:
        add_setup(write, dataset, setup.model_copy(update={"types": types}))


def _kind(said: Incoming | NewLabel, *, by_boxes: bool) -> str:
    if by_boxes and said.boxes is not None:
        return _WITH_BOXES if said.boxes else _NOTHING_HERE
    return said.label or ""


def _corrections(
    workspace: Workspace, dataset: Dataset, matched: Sequence[tuple[Item, Incoming]]
) -> Iterator[NewLabel]:
    """The labels that differ from what is stored. What an import does not mention stays."""
    boxes = labels.list_boxes(workspace, dataset) if matched else {}
    points = labels.list_points(workspace, dataset) if matched else {}
    for item, frame in matched:
        old = NewLabel(item.id, item.label, boxes.get(item.id), points.get(item.id))
        # A file with no box of a person does not say that the drill has gone.
        weaker = frame.derived and frame.label == OK
        label = item.label or frame.label if weaker else frame.label or item.label
        kept = old if item.label in (None, label) else NewLabel(item.id, label)
        drawn = kept.boxes if frame.boxes is None else frame.boxes
        if (new := NewLabel(item.id, label, drawn, frame.point or kept.point)) != old:
            yield new
