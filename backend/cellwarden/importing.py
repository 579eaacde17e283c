"""Bringing footage into a dataset: all of it or none, and nothing twice."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from cellwarden.cell.reader import Incoming, read_frames
from cellwarden.errors import InputError
from cellwarden.items import OK, SUPPLEMENTARY, Item, clean_label, clean_name
from cellwarden.media.folders import place
from cellwarden.media.sources import find_sources
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted, label_name
from cellwarden.registry import get_channel
from cellwarden.splitting import clean_split, fill_splits
from cellwarden.workspace import datasets, labels
from cellwarden.workspace.datasets import Provenance
from cellwarden.workspace.folder import DEFAULT_SITE, Workspace
from cellwarden.workspace.store import Intake

# Work in a cell changes little in a fifth of a second, and an hour is still only 18,000 frames.
DEFAULT_FPS = 5.0


@dataclass(frozen=True)
class Imported:
    dataset: str
    version: int
    added: int
    already_there: int
    relabelled: int
    """Frames that were there already, and took the label that came with this import."""
    labels: dict[str, int]
    """Of the frames added; those with no label count under ''."""
    passed_over: tuple[str, ...] = ()
    """Files of other kinds."""

    @property
    def summary(self) -> str:
        kinds = ", ".join(f"{n:,} {label_name(label or None)}" for label, n in self.labels.items())
        said = [f"Added {counted(self.added, 'frame')} to '{self.dataset}'{kinds and ': '}{kinds}."]
        if self.already_there:
            relabelled = f", and {self.relabelled:,} took a new label" if self.relabelled else ""
            said.append(f"{self.already_there:,} were there already{relabelled}.")
        if self.passed_over:
            others = counted(len(self.passed_over), "other file")
            said.append(f"Passed over {others}, such as {self.passed_over[0]}.")
        return " ".join(said)


def import_files(
    workspace: Workspace,
    channel: str,
    paths: str | Path | Iterable[str | Path],
    name: str,
    *,
    label: str | None = None,
    split: str | None = None,
    fps: float = DEFAULT_FPS,
    stills_fps: float | None = None,
    site: str = DEFAULT_SITE,
    progress: Progress = SILENT,
) -> Imported:
    """Import pictures, videos, folders and zips into the dataset `name`, making it if need be.

    Videos are taken at `fps`. With `stills_fps`, the number that ends a still's name counts
    frames at that rate, which gives the still a time. `label` and `split` apply to every file.
    """
    get_channel(channel)
    name = clean_name(name, "dataset")
    label = None if label is None else clean_label(label)
    split = None if split is None else clean_split(split)
    for rate in (fps, stills_fps):
        if rate is not None and not 0 < rate < math.inf:
            raise InputError(f"A frame rate must be above 0, not {rate:g}.")

    with workspace.scratch() as scratch:
        progress.step("Finding files")
        found = find_sources(paths, scratch)
        files = []
        for source, where in zip(found.sources, place(found.sources, label), strict=True):
            if split and where.split not in (None, split):
                raise InputError(f"{source.shown}: its folder says {where.split}, not {split}.")
            where = replace(where, split=split or where.split)
            if where.split == SUPPLEMENTARY and where.label not in (OK, None):
                raise InputError(f"{source.shown}: the supplementary split takes Ok frames only.")
            files.append((source, where))
        intake = Intake(workspace.media, scratch)
        frames = read_frames(files, intake, progress, fps, stills_fps)
        progress.step("Saving")
        imported = add_frames(workspace, channel, name, frames, intake, site=site)
    return replace(imported, passed_over=tuple(source.shown for source in found.passed_over))


def add_frames(
    workspace: Workspace,
    channel: str,
    name: str,
    frames: Sequence[Incoming],
    intake: Intake,
    *,
    site: str = DEFAULT_SITE,
    origin: str = labels.IMPORT,
) -> Imported:
    """Record frames that are already in `intake`, in one write."""
    with workspace.write("import") as write:
        dataset = datasets.find_dataset(workspace, name) or datasets.create_dataset(
            write, name, channel, site, synthetic=origin == labels.SIMULATOR
        )
        if dataset.channel != channel:
            raise InputError(f"'{name}' is a {dataset.channel} dataset, not a {channel} one.")
        there = datasets.list_items(workspace, dataset)
        came_from = datasets.provenance(workspace, dataset)
        new, matched = _sort_out(frames, there, came_from)
        new = _name_videos(new, there, came_from)

        ids = datasets.add_items(write, dataset, (frame.item for frame in new))
        relabelled = [
            (item.id, frame)
            for item, frame in matched
            # An import corrects an earlier import, never a person.
            if frame.label not in (None, item.label)
            and came_from[item.id].label_origin in (None, origin)
        ]
        added = list(zip(ids, new, strict=True))
        labels.add_labels(
            write,
            dataset,
            (labels.NewLabel(i, f.label, f.boxes) for i, f in added + relabelled if f.label),
            origin,
        )
        # A frame that is there already stays in its split: a run may have learned from it.
        datasets.add_splits(write, dataset, {i: f.split for i, f in added if f.split}, brought=True)
        fill_splits(workspace, write, dataset)
        write.detail = {"dataset": name, "added": len(new), "relabelled": len(relabelled)}
        intake.commit()
        version = datasets.get_dataset(workspace, name).version
    kinds = Counter(frame.label or "" for frame in new)
    return Imported(name, version, len(new), len(frames) - len(new), len(relabelled), dict(kinds))


def _sort_out(
    frames: Sequence[Incoming], there: Sequence[Item], came_from: dict[int, Provenance]
) -> tuple[list[Incoming], list[tuple[Item, Incoming]]]:
    """The frames that are new, and those that are there already as exactly one item.

    A still is known by its bytes, and a video's frame by the video's bytes and its number.
    """
    known: dict[object, list[Item]] = defaultdict(list)
    for item in there:
        video = came_from[item.id].video
        known[(video, item.position) if video else item.sha256].append(item)
    brought: dict[object, dict[object, Incoming]] = defaultdict(dict)
    for frame in frames:
        new = frame.item
        # Within one import, a still scene may repeat its bytes under the next frame number.
        seat = (frame.label, frame.split, None if new.video else (new.recording, new.position))
        brought[(new.video, new.position) if new.video else new.sha256].setdefault(seat, frame)

    fresh: list[Incoming] = []
    matched = []
    for content, copies in brought.items():
        if content not in known:
            fresh += copies.values()
        elif len(known[content]) == len(copies) == 1:
            matched.append((known[content][0], next(iter(copies.values()))))
    return fresh, matched


def _name_videos(
    frames: list[Incoming], there: Sequence[Item], came_from: dict[int, Provenance]
) -> list[Incoming]:
    """Each video is a recording of its own, also when another file had its name."""
    names = {came_from[item.id].video: item.recording for item in there}
    taken = {item.recording for item in there}
    taken |= {frame.item.recording for frame in frames if not frame.item.video}
    named = []
    for frame in frames:
        video, wanted = frame.item.video, frame.item.recording
        if video and video not in names:
            choices = (wanted if n == 1 else f"{wanted} ({n})" for n in count(1))
            names[video] = next(choice for choice in choices if choice not in taken)
            taken.add(names[video])
        recording = names[video] if video else wanted
        named.append(replace(frame, item=frame.item._replace(recording=recording)))
    return named
