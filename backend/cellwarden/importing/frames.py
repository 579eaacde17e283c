"""Stills and videos, read into the media store as frames."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from cellwarden.items import Box
from cellwarden.media.folders import Placement
from cellwarden.media.images import check_picture
from cellwarden.media.sources import VIDEOS, Source
from cellwarden.media.video import VideoFrame, read_video
from cellwarden.parallel import in_threads
from cellwarden.progress import Progress
from cellwarden.workspace.datasets import NewItem
from cellwarden.workspace.labels import NewLabel
from cellwarden.workspace.store import Intake

# High enough to keep the camera's own noise, which the threshold has to allow for.
FRAME_QUALITY = 95


@dataclass(frozen=True)
class Incoming:
    """A frame that is in the intake, with what its folders, label files or maker said of it."""

    item: NewItem
    label: str | None
    split: str | None
    boxes: tuple[Box, ...] | None = None
    point: tuple[float, float] | None = None
    derived: bool = False
    """No one gave the label: it follows from the boxes."""
    annotations: tuple[NewLabel, ...] = ()
    """What named people said in Label Studio. Their `item` is filled in when it has an id."""


def read_frames(
    files: Sequence[tuple[Source, Placement]],
    intake: Intake,
    progress: Progress,
    fps: float,
    stills_fps: float | None,
    labelled: Mapping[Source, Collection[int]],
) -> dict[Source, list[Incoming]]:
    """Each file's frames. A video gives those at `fps`, and the `labelled` ones between them."""

    def still(file: tuple[Source, Placement]) -> Incoming:
        source, place = file
        size = check_picture(source.path, source.shown)
        time_s = place.number / stills_fps if stills_fps else None
        sha256 = intake.add_file(source.path)
        item = NewItem(
            str(source.inner), place.recording, place.number, time_s, sha256, *size, None
        )
        return Incoming(item, place.label, place.split)

    stills = [file for file in files if file[0].suffix not in VIDEOS]
    read = in_threads(still, progress.track("Reading pictures", stills)) if stills else ()
    frames = {source: [frame] for (source, _), frame in zip(stills, read, strict=True)}
    for source, place in files:
        if source.suffix in VIDEOS:
            frames[source] = _video(source, place, intake, progress, fps, labelled.get(source, ()))
    return frames


def _video(
    source: Source,
    place: Placement,
    intake: Intake,
    progress: Progress,
    fps: float,
    labelled: Collection[int],
) -> list[Incoming]:
    def decoded(rate: float | None) -> Iterator[VideoFrame]:
        for frame in read_video(source.path, source.shown, rate):
            progress.step(
                f"Reading {source.inner.name}", int(frame.time_s), math.ceil(frame.length_s)
            )
            yield frame

    def keep(frame: VideoFrame) -> NewItem:
        jpeg, width, height = frame.jpeg(FRAME_QUALITY)
        sha256 = intake.add_bytes(jpeg)
        name = str(source.inner)
        return NewItem(
            name, place.recording, frame.index, frame.time_s, sha256, width, height, None
        )

    items = list(in_threads(keep, decoded(fps)))
    if between := set(labelled) - {item.position for item in items}:
        items += in_threads(keep, (frame for frame in decoded(None) if frame.index in between))
        items.sort(key=lambda item: item.position)
    video = intake.add_file(source.path)
    return [Incoming(item._replace(video=video), place.label, place.split) for item in items]
