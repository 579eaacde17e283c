"""All that an import brings: its pictures and videos, with what label files say of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cellwarden.errors import InputError
from cellwarden.formats.layouts import place_all
from cellwarden.formats.ledgers import Records
from cellwarden.formats.marks import Mark
from cellwarden.formats.pairing import Paired, Pictures, without_sent_copies
from cellwarden.formats.reading import SUFFIXES, Described, read_label_files
from cellwarden.formats.settling import settle
from cellwarden.importing.frames import Incoming, read_frames
from cellwarden.items import OK, SUPPLEMENTARY, Item
from cellwarden.media.folders import Placement
from cellwarden.media.images import read_mask, to_png
from cellwarden.media.sources import IMAGES, VIDEOS, Source, find_sources
from cellwarden.progress import Progress
from cellwarden.workspace.datasets import NewItem, find_dataset, list_items, provenance
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.store import Intake

_MEDIA = IMAGES | VIDEOS


@dataclass(frozen=True)
class Request:
    dataset: str
    by_boxes: bool
    label: str | None
    split: str | None
    fps: float
    stills_fps: float | None
    classes: Sequence[str]
    skip_missing: bool


@dataclass(frozen=True)
class Gathered:
    frames: list[Incoming]
    classes: list[str]
    synthetic: bool
    mask: str | None
    """Its SHA-256."""
    records: Records
    passed_over: list[Source]
    missing: list[Mark]


def gather(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path],
    request: Request,
    scratch: Path,
    intake: Intake,
    progress: Progress,
) -> Gathered:
    progress.step("Finding files")
    found = find_sources(paths, scratch, _MEDIA | SUFFIXES)
    media = [source for source in found.sources if source.suffix in _MEDIA]
    files = [source for source in found.sources if source.suffix not in _MEDIA]
    dataset = find_dataset(workspace, request.dataset) if files else None
    there = list_items(workspace, dataset) if dataset else []
    media = without_sent_copies(media, there)
    pictures = Pictures(media, there)
    described = read_label_files(files, media, pictures.has_stem, request.classes, progress)
    paired = pictures.pair(described.marks)
    if not media and not paired.stored and not paired.missing:
        raise InputError(
            f"{(described.unread or files)[0].shown}: no labels in a format that is read here, "
            "and no pictures or videos. Formats: YOLO, COCO, VOC, Label Studio's JSON, and CSV "
            "with the columns file and label."
        )
    _check_missing(paired.missing, request, found_some=bool(media or paired.stored))

    # An export's videos are there for the record: the frames that were taken from them come too.
    videos = {record.video for record in described.records.values() if record.video}
    kept = {video: intake.add_file(video.path) for video in videos}
    placed = _place([s for s in media if s not in videos], described, paired, request)
    numbers = {
        source: {mark.position for mark in marks if mark.position is not None and not mark.listed}
        for source, marks in paired.brought.items()
        if source.suffix in VIDEOS
    }
    read = read_frames(placed, intake, progress, request.fps, request.stills_fps, numbers)

    frames, missing = [], list(paired.missing)
    for source, own in read.items():
        record = described.records.get(source)
        by_frame: dict[int | None, list[Mark]] = defaultdict(list)
        for mark in paired.brought.get(source, ()):
            by_frame[mark.position if source in numbers else None].append(mark)
        for frame in own:
            marks = by_frame[None] + by_frame.pop(frame.item.position, [])
            if marks or record:
                frame = settle(frame, marks, record, source.path, by_boxes=request.by_boxes)
            if record and record.video:
                frame = replace(frame, item=frame.item._replace(video=kept[record.video]))
            frames.append(_in_split(frame, source, request.split, as_exported=bool(record)))
        missing += (m for n, ms in by_frame.items() if n is not None for m in ms if not m.listed)
    _check_missing(missing, request, found_some=True)

    if dataset and paired.stored:
        came_from = provenance(workspace, dataset)
        frames += (
            _relabelled(workspace, item, came_from[item.id].video, marks, request)
            for item, marks in paired.stored.items()
        )
    return Gathered(
        frames,
        list(dict.fromkeys(described.classes)),
        any(manifest.synthetic for manifest in described.manifests),
        _mask(described, scratch, intake),
        next((manifest.records for manifest in described.manifests), {}),
        found.passed_over + described.unread,
        missing,
    )


def _place(
    media: Sequence[Source], described: Described, paired: Paired, request: Request
) -> list[tuple[Source, Placement]]:
    loose = [source for source in media if source not in described.records]
    roots = {s.root for s, marks in paired.brought.items() if any(not m.listed for m in marks)}
    places = place_all(loose, request.label, roots, by_boxes=request.by_boxes)
    placed = dict(zip(loose, places, strict=True))
    for source, where in placed.items() if described.split_folders else ():
        placed[source] = replace(where, split=where.split or described.split_of(source))
    recorded = Placement(None, request.label, "", 0)
    return [(source, placed.get(source, recorded)) for source in media]


def _in_split(frame: Incoming, source: Source, split: str | None, *, as_exported: bool) -> Incoming:
    if split and frame.split not in (None, split):
        raise InputError(f"{source.shown}: its folder or list says {frame.split}, not {split}.")
    frame = replace(frame, split=split) if split else frame
    if frame.split == SUPPLEMENTARY and frame.label not in (OK, None) and not as_exported:
        raise InputError(f"{source.shown}: the supplementary split takes Ok frames only.")
    return frame


def _relabelled(
    workspace: Workspace, item: Item, video: str | None, marks: Sequence[Mark], request: Request
) -> Incoming:
    stored = NewItem(*item[1:-2], video)
    picture = workspace.media.path(item.sha256)
    frame = Incoming(stored, request.label, item.split)
    frame = settle(frame, marks, None, picture, by_boxes=request.by_boxes)
    return replace(frame, item=stored)


def _check_missing(missing: Sequence[Mark], request: Request, *, found_some: bool) -> None:
    if missing and not (request.skip_missing and found_some):
        mark = missing[0]
        frame = "" if mark.position is None else f", frame {mark.position},"
        others = f" So it is with {len(missing) - 1:,} more." if missing[1:] else ""
        raise InputError(
            f"{mark.place}: the picture for {mark.names[0][:200]!r}{frame} is not among the files "
            f"named, nor in '{request.dataset}'.{others} Name the pictures' folder too"
            + (", or skip such labels with --skip-missing." if found_some else ".")
        )


def _mask(described: Described, scratch: Path, intake: Intake) -> str | None:
    for manifest in described.manifests:
        if manifest.mask:
            (scratch / "mask").write_bytes(manifest.mask)
            mask = read_mask(scratch / "mask", "cellwarden.json, mask")
            return intake.add_bytes(to_png(mask))
    return None
