"""The process that reads one source and judges it. If it hangs or dies, that is a fault."""

import gc
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import cv2
import numpy as np

from cellwarden.errors import InputError
from cellwarden.media.cameras import read_rtsp, read_usb
from cellwarden.monitor import feeds, rows
from cellwarden.monitor.children import Parent
from cellwarden.monitor.following import Following
from cellwarden.monitor.health.baseline import Baseline
from cellwarden.monitor.health.camera import CameraHealth
from cellwarden.monitor.keeping import Keeper
from cellwarden.monitor.messages import (
    Arrived,
    Ended,
    Go,
    Keep,
    Lost,
    Preview,
    Ready,
    Report,
    Show,
    Task,
)
from cellwarden.monitor.pacing import Sample
from cellwarden.monitor.tray import Tray
from cellwarden.monitor.watching import MOST_ROWS_WAITING, Watcher, run_shadows
from cellwarden.scoring import Monitor
from cellwarden.viewing import Viewer
from cellwarden.workspace.folder import Workspace

_WARM_UP_FRAMES = 3


class Worker:
    def __init__(self, task: Task, tell: Callable[[object], None]) -> None:
        """Does all that needs the database, so that nothing does once frames come."""
        self._task, self._tell = task, tell
        workspace = Workspace(task.folder, task.user)
        viewers = {run: Viewer(workspace, run) for run in task.runs}
        self._monitors = [viewer.monitor for viewer in viewers.values()]
        shadows = [(Monitor(workspace, run), beside) for run, beside in task.shadows]
        self._everyone = [*self._monitors, *(monitor for monitor, _ in shadows)]
        by_dataset = {m.run.dataset: m.run for m in self._monitors if not m.channel.tables}
        self._baselines = {r.name: Baseline.of_run(workspace, r) for r in by_dataset.values()}
        self._first = self._open_file() if task.address.is_file else iter(())
        self._warm_up()
        self._shadows = [(_following(monitor), beside) for monitor, beside in shadows]
        self._keeper = Keeper(task, viewers, tell)
        health = [CameraHealth(baseline) for baseline in self._baselines.values()]
        runs = [_following(monitor) for monitor in self._monitors]
        self._watcher = Watcher(runs, health, self._keeper, self._told)
        size = MOST_ROWS_WAITING if task.address.gives_rows else 1
        self._tray: Tray[Sample] = Tray(size)
        self._in_shadow: Tray[tuple[Any, Report]] = Tray(size)
        self._judged = threading.Event()
        self._asked: Show | None = None
        self._error = ""
        gc.freeze()
        notes = [f"{run}: {note}" for run, own in self._baselines.items() for note in own.notes]
        tell(Ready(tuple(notes)))

    def obey(self, order: Any) -> None:
        if isinstance(order, Go):
            _start(self._read, order.at)
            _start(self._judge)
            _start(run_shadows, self._shadows, self._in_shadow, self._tell)
        elif isinstance(order, Keep):
            self._keeper.keep(order)
        elif isinstance(order, Show):
            self._asked = order
        else:
            self._watcher.obey(order)

    def close(self) -> None:
        self._keeper.close()

    def _told(self, verdict: object) -> None:
        self._tell(verdict)
        self._judged.set()

    def _open_file(self) -> Iterator[Sample]:
        address = self._task.address
        if address.gives_rows:
            return rows.table_samples(address, self._everyone)
        return feeds.video_samples(address)

    def _warm_up(self) -> None:
        """On judges that are thrown away. A file that cannot be read is refused here."""
        if first := next(self._first, None):
            self._first, sample = chain([first], self._first), first.load()
        elif self._task.address.is_file:
            raise InputError(f"{self._task.address.target}: there is nothing in it to play.")
        elif self._baselines:
            sample = np.random.default_rng(0).integers(
                256, size=(*self._size[::-1], 3), dtype=np.uint8
            )
        else:
            sample = {}
        for monitor in self._everyone:
            spare = _following(monitor)
            for turn in range(_WARM_UP_FRAMES):
                spare.see(sample, float(turn))
        for baseline in self._baselines.values():
            CameraHealth(baseline).fault(sample, 0.0)

    @property
    def _size(self) -> tuple[int, int]:
        return max(size for baseline in self._baselines.values() for size in baseline.sizes)

    def _feed(self, start: float) -> feeds.Feed:
        task, address = self._task, self._task.address
        if address.is_file:
            again = self._open_file if task.loop else None
            return feeds.play(self._first, start, task.lost_s, task.late_s, again)
        if address.gives_rows:
            sensors, rate = rows.sensors_of(self._monitors[0])
            return rows.follow_rows(
                partial(rows.connect, address, rate), sensors, rate, task.lost_s
            )
        if address.kind == "rtsp":
            return feeds.follow_camera(partial(read_rtsp, address.target), task.lost_s, task.late_s)
        device = int(address.target) if address.target.isdecimal() else address.target
        return feeds.follow_camera(partial(read_usb, device, self._size), task.lost_s, task.late_s)

    def _read(self, start: float) -> None:
        last: Sample | None = None
        try:
            for fed in self._feed(start):
                if isinstance(fed, Lost):
                    self._watcher.interrupted = True
                    self._tell(fed)
                    continue
                sample, expires = fed
                # Where every frame is a key frame, none of them redraws anything.
                self._watcher.keys += bool(sample.key and last and not last.key)
                self._judged.clear()
                self._tell(Arrived(sample.taken, expires))
                self._tray.put(sample)
                if self._task.address.kind == "video" and last:
                    # As with a camera, the next frame is not decoded while this one is judged.
                    due = 2 * sample.taken - last.taken
                    self._judged.wait(0.7 * (due - time.monotonic()))
                last = sample
        except InputError as error:
            self._error = str(error)
        self._tray.close()

    def _judge(self) -> None:
        put_off = False
        while not self._tray.closed or self._tray:
            shown, looks = None, self._watcher.looks
            if sample := self._tray.take(0.1):
                shown, report = self._watcher.judge(sample)
                if self._shadows:
                    self._in_shadow.put((shown, report))
            # The page's picture is drawn between two frames, and not those that a look has used.
            put_off = bool(self._asked) and self._watcher.looks != looks and not put_off
            if (asked := self._asked) and not put_off:
                self._asked = None
                self._tell(Preview(self._keeper.preview(shown, heat=asked.heat)))
        self._watcher.finish()
        self._tell(Ended(self._error))


def _following(monitor: Monitor) -> Following:
    by_cycle = monitor.channel.unit == "cycle"
    return Following(monitor.run.name, monitor.watch(), monitor.rule, by_cycle=by_cycle)


def _start(work: Callable[..., None], *arguments: Any) -> None:
    def or_die() -> None:
        try:
            work(*arguments)
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    threading.Thread(target=or_die, daemon=True).start()


def main() -> None:
    parent = Parent()
    # The model has the cores. A pool of OpenCV's would spin beside it.
    cv2.setNumThreads(1)
    sys.setswitchinterval(0.001)
    try:
        worker = Worker(next(parent.messages), parent.send)
    except (InputError, OSError) as error:
        parent.send(Ended(str(error)))
        return
    for order in parent.messages:
        worker.obey(order)
    worker.close()
    # A thread may be deep in a decoder or a model, where nothing can interrupt it.
    os._exit(0)


if __name__ == "__main__":
    main()
