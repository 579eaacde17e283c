"""Putting pictures and videos before a judge, for the channels that give each frame a verdict."""

import json
import math
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellwarden.errors import InputError
from cellwarden.media.images import Picture, read_picture
from cellwarden.media.sources import VIDEOS, Source, find_sources
from cellwarden.media.video import read_video
from cellwarden.parts import Paths
from cellwarden.progress import Progress
from cellwarden.verdicts import Judge, Verdict


@dataclass(frozen=True)
class ScoredFrame:
    source: str
    index: int
    time_s: float | None
    picture: Picture
    verdict: Verdict

    def fields(self) -> dict[str, Any]:
        """Those of a line of `score --json`."""
        verdict = self.verdict
        where = {"source": self.source, "index": self.index, "time_s": self.time_s}
        said = {"score": verdict.score, "unsafe": verdict.unsafe, "peak": verdict.peak}
        return where | said | {"ms": round(verdict.ms, 3)}

    def as_json(self) -> str:
        return json.dumps(self.fields(), allow_nan=False)

    def as_text(self) -> str:
        place = "" if self.time_s is None else f" frame {self.index}"
        state = "UNSAFE" if self.verdict.unsafe else "safe"
        return f"{state:6} {self.verdict.score:9.4g}  {self.source}{place}"


def judge_files(
    watch: Callable[[], Judge],
    paths: Paths,
    fps: float | None,
    progress: Progress,
    read: Callable[[Path, str], Picture] = read_picture,
) -> Iterator[ScoredFrame]:
    """Each file gets a judge of its own. `read` takes a still's path, and its name to show."""
    with tempfile.TemporaryDirectory() as scratch:
        for source in progress.track("Scoring", find_sources(paths, Path(scratch)).sources):
            judge = watch()
            pictures = (
                _frames(source, fps, progress)
                if source.suffix in VIDEOS
                else [(0, None, read(source.path, source.shown))]
            )
            for index, time_s, picture in pictures:
                try:
                    verdict = judge.see(picture, time_s or 0.0)
                except InputError as error:
                    raise InputError(f"{source.shown}, frame {index}: {error}") from None
                yield ScoredFrame(source.shown, index, time_s, picture, verdict)


def _frames(
    source: Source, fps: float | None, progress: Progress
) -> Iterator[tuple[int, float | None, Picture]]:
    for frame in read_video(source.path, source.shown, fps):
        progress.step(f"Scoring {source.inner.name}", int(frame.time_s), math.ceil(frame.length_s))
        yield frame.index, frame.time_s, frame.picture()
