"""Stills and videos, read into the media store as frames."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cellwarden.items import Box
from cellwarden.media.folders import Placement
from cellwarden.media.images import check_picture, to_jpeg
from cellwarden.media.sources import VIDEOS, Source
from cellwarden.media.video import VideoFrame, read_video
from cellwarden.parallel import in_threads
from cellwarden.progress import Progress
from cellwarden.workspace.datasets import NewItem
from cellwarden.workspace.store import Intake

# High enough to keep the camera's own noise, which the threshold has to allow for.
FRAME_QUALITY = 95


@dataclass(frozen=True)
class Incoming:
    """A frame that is in the intake, with what its folders or its maker said of it."""

    item: NewItem
    label: str | None
    split: str | None
    boxes: tuple[Box, ...] | None = None


def read_frames(
    files: Sequence[tuple[Source, Placement]],
    intake: Intake,
    progress: Progress,
    fps: float,
    stills_fps: float | None,
) -> list[Incoming]:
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
    frames = list(in_threads(still, progress.track("Reading pictures", stills))) if stills else []
    for source, place in files:
        if source.suffix in VIDEOS:
            frames += _video(source, place, intake, progress, fps)
    return frames


def _video(
    source: Source, place: Placement, intake: Intake, progress: Progress, fps: float
) -> Iterator[Incoming]:
    def decoded() -> Iterator[VideoFrame]:
        for frame in read_video(source.path, source.shown, fps):
            progress.step(
                f"Reading {source.inner.name}", int(frame.time_s), math.ceil(frame.length_s)
            )
            yield frame

    def keep(frame: VideoFrame) -> NewItem:
        picture = frame.picture()
        sha256 = intake.add_bytes(to_jpeg(picture, FRAME_QUALITY))
        height, width = picture.shape[:2]
        name = str(source.inner)
        return NewItem(
            name, place.recording, frame.index, frame.time_s, sha256, width, height, None
        )

    items = list(in_threads(keep, decoded()))
    video = intake.add_file(source.path)
    return (Incoming(item._replace(video=video), place.label, place.split) for item in items)
