"""A worker's last few seconds, from which each stop's clip and the Live picture are made."""

import csv
import io
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta

from cellwarden.importing.frames import FRAME_QUALITY
from cellwarden.media.images import Picture, resize_by_halves, to_jpeg
from cellwarden.monitor import clips
from cellwarden.monitor.messages import Keep, Note, Task
from cellwarden.monitor.pacing import Sample
from cellwarden.monitor.record import now
from cellwarden.verdicts import Verdict
from cellwarden.viewing import Viewer

BEFORE_S, AFTER_S = 3.0, 2.0
# Slow sensors need their past to be judged again, so rows are kept by number too.
_FEWEST_ROWS = 400
# Frames are kept at the rate of an import, and wherever a verdict turns.
_EVERY_S, _TURN_S = 0.19, 0.06
# A stop is announced this soon after its frame, on a busy machine too.
_SLACK_S = 1.0
_PREVIEW_WIDTH = 720


@dataclass(frozen=True)
class Seen:
    sample: Sample
    verdicts: Mapping[str, Verdict]
    state: object
    """Differs from one sample to the next where something that can stop the line has turned."""


class Keeper:
    """Holds frames as they were decoded: nothing is encoded until a stop or a page asks."""

    def __init__(
        self, task: Task, viewers: Mapping[str, Viewer], tell: Callable[[object], None]
    ) -> None:
        self._task, self._viewers, self._tell = task, viewers, tell
        self._rows = task.address.gives_rows
        self._ring: deque[Seen] = deque()
        self._latest: Seen | None = None
        self._turn = threading.Lock()
        self._closing = threading.Event()
        self._savers = ThreadPoolExecutor(4)

    def add(self, seen: Seen) -> None:
        with self._turn:
            ring, self._latest = self._ring, seen
            waited = seen.sample.time_s - ring[-1].sample.time_s if ring else _EVERY_S
            turned = ring and seen.state != ring[-1].state
            crowded = len(ring) > (BEFORE_S + AFTER_S + _SLACK_S) / _TURN_S
            if self._rows or waited >= _EVERY_S or (turned and not crowded):
                ring.append(seen)
            oldest = seen.sample.taken - BEFORE_S - AFTER_S - _SLACK_S
            while ring[0].sample.taken < oldest and len(ring) > self._rows * _FEWEST_ROWS:
                ring.popleft()

    def preview(self, picture: Picture | None, *, heat: bool) -> bytes:
        """`picture` is the latest frame, where it is at hand already."""
        if self._rows or not (seen := self._latest):
            return b""
        picture = seen.sample.load() if picture is None else picture
        height, width = picture.shape[:2]
        # Boxes are in the pixels of the frame itself.
        if width > _PREVIEW_WIDTH and not any(v.boxes for v in seen.verdicts.values()):
            picture = resize_by_halves(picture, _PREVIEW_WIDTH, height * _PREVIEW_WIDTH // width)
        return to_jpeg(self._drawn(seen, picture, None, _PREVIEW_WIDTH, heat), 75)

    def keep(self, order: Keep) -> None:
        if self._task.keep_days and self._task.disk_cap_mb:
            with self._turn:
                before = list(self._ring)
            self._savers.submit(self._save, order, before)

    def close(self) -> None:
        """Saves what is still wanted, with the frames that there are."""
        self._closing.set()
        self._savers.shutdown()

    def _save(self, order: Keep, before: list[Seen]) -> None:
        self._closing.wait(order.at + AFTER_S - time.monotonic())
        with self._turn:
            later = list(self._ring)
        seen = list({id(one): one for one in before + later}.values())
        if not seen:
            return
        stop = max(0, sum(one.sample.taken <= order.at for one in seen) - 1)
        since = seen[stop].sample.taken - BEFORE_S
        first = 0 if self._rows else sum(one.sample.taken < since for one in seen)
        seen, stop = seen[first:], stop - first
        named = order.run if order.run and order.run in self._viewers else self._task.runs[0]
        run = self._viewers[named].monitor.run
        clip = clips.Clip(
            source=self._task.number,
            run=run.name,
            run_sha256=run.sha256,
            threshold=run.record.rule.threshold,
            rows=self._rows,
            frames=[
                clips.ClipFrame(
                    index=s.sample.index, time_s=s.sample.time_s, score=s.verdicts[run.name].score
                )
                for s in seen
            ],
            stop=stop,
            expires=now() + timedelta(days=self._task.keep_days),
        )
        try:
            clips.save_clip(self._task.folder, order.event, clip, self._files(clip, seen))
            clips.prune(self._task.folder, self._task.disk_cap_mb * 2**20)
            note = ""
        except OSError as error:
            note = f"The frames of the last stop were not kept: {error.strerror or error}."
        self._tell(Note(note))

    def _files(self, clip: clips.Clip, seen: list[Seen]) -> Iterator[tuple[str, bytes]]:
        if self._rows:
            text = io.StringIO()
            rows = [one.sample.load() | {"time": one.sample.time_s} for one in seen]
            names = dict.fromkeys(["time", *rows[0], *rows[clip.stop]])
            writer = csv.DictWriter(text, list(names), extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
            yield clips.ROWS, text.getvalue().encode()
            return
        for place, one in enumerate(seen):
            yield clips.frame_file(place), to_jpeg(one.sample.load(), FRAME_QUALITY)
            # Between frames the judge has the processor to itself.
            self._closing.wait(0.05)
        stop = seen[clip.stop]
        yield clips.HEAT, to_jpeg(self._drawn(stop, stop.sample.load(), clip.run, 1280, True))

    def _drawn(
        self, seen: Seen, picture: Picture, run: str | None, width: int, heat: bool
    ) -> Picture:
        run = run or max(seen.verdicts, key=lambda name: seen.verdicts[name].unsafe)
        verdict = seen.verdicts[run]
        if not heat or (verdict.heatmap is not None and verdict.heatmap.ndim != 2):
            verdict = replace(verdict, heatmap=None, boxes=verdict.boxes if heat else ())
        return self._viewers[run].draw(picture, verdict, width)
