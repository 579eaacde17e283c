"""Sources as streams of samples: files at their own rate, and live ones that come back."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from cellwarden.errors import InputError
from cellwarden.media.cameras import CameraFrame, CameraLost
from cellwarden.media.video import read_video
from cellwarden.monitor.addresses import Address
from cellwarden.monitor.inputs import STOPPED
from cellwarden.monitor.messages import Lost
from cellwarden.monitor.pacing import Cadence, Lag, Sample

Feed = Iterator[tuple[Sample, float] | Lost]
"""Each sample comes with the time at which the source is lost unless another follows."""


FROZEN_CLOCK = "The picture is frozen: its timestamps stand still"
RECONNECT_S = 0.5
# A stream that is late for this long, or at one timestamp, mends sooner by starting again.
_START_AGAIN_S = 2.0
# After a file's first sample, whose successor's time is not known yet.
_LONGEST_STEP_S = 60.0


def video_samples(address: Address) -> Iterator[Sample]:
    for frame in read_video(Path(address.target), address.target):
        yield Sample(frame.index, frame.time_s, frame.picture, frame.decoded.key_frame)


def play(
    samples: Iterable[Sample],
    start: float,
    lost_s: float,
    late_s: float,
    again: Callable[[], Iterable[Sample]] | None = None,
    sleep: Callable[[float], None] = time.sleep,
    clock: Callable[[], float] = time.monotonic,
) -> Feed:
    """A file, as if it were live from `start` on. With `again` it has no end.

    A gap in the file's times is a lost source. A reader that falls behind them is late instead.
    """
    cadence, last, offset = Cadence(lost_s), 0.0, 0.0
    for lap in chain([samples], iter(again, None) if again else ()):
        for sample in lap:
            time_s, patience = offset + sample.time_s, cadence.patience()
            if time_s - last > patience + 1e-3:
                for second in range(math.ceil(time_s - last - patience)):
                    sleep(max(0.0, start + last + patience + second - clock()))
                    yield Lost(STOPPED)
            sleep(max(0.0, start + time_s - clock()))
            cadence.note(last := time_s)
            timed = replace(sample, time_s=time_s, taken=start + time_s, decoded=clock())
            period = cadence.period() or _LONGEST_STEP_S
            yield timed, timed.taken + max(cadence.patience(period) + 0.1, period + late_s)
        offset = last + (cadence.period() or 0.1)


def follow_camera(
    connect: Callable[[], Iterable[CameraFrame]],
    lost_s: float,
    late_s: float,
    sleep: Callable[[float], None] = time.sleep,
    clock: Callable[[], float] = time.monotonic,
) -> Feed:
    numbers, start = count(), clock()
    while True:
        try:
            for frame, taken, patience in _fresh(connect(), lost_s, late_s, clock):
                if frame is None:
                    yield Lost(FROZEN_CLOCK)
                else:
                    now = clock()
                    sample = Sample(
                        next(numbers), taken - start, frame.picture, frame.key, taken, now
                    )
                    yield sample, now + patience
        except (CameraLost, InputError) as error:
            yield Lost(f"The camera is lost: {str(error).rstrip('.')}")
        sleep(RECONNECT_S)


def _fresh(
    frames: Iterable[CameraFrame], lost_s: float, late_s: float, clock: Callable[[], float]
) -> Iterator[tuple[CameraFrame | None, float, float]]:
    """New frames, with when each was taken and the patience for the next. None: they repeat."""
    cadence, lag = Cadence(lost_s), Lag()
    stamp, arrived, taken, queued = None, clock(), 0.0, True
    in_time = arrived
    for frame in frames:
        now = clock()
        if stamp is not None and frame.stamp <= stamp:
            if now - arrived > _START_AGAIN_S or frame.stamp < stamp - _START_AGAIN_S:
                raise CameraLost("its timestamps stand still or have jumped back")
            if now - arrived > 2 * (cadence.period(frame.period) or 0):
                yield None, 0.0, 0.0
            continue
        # What piled up while the stream was opened comes in a burst, and is of unknown age.
        queued = queued and (stamp is None or now - arrived < (frame.stamp - stamp) / 2)
        stamp, arrived = frame.stamp, now
        cadence.note(stamp)
        if (behind := lag.of(stamp, now)) < 0.8 * late_s:
            in_time = now
        elif now - in_time > _START_AGAIN_S:
            raise CameraLost("its frames stay too far behind")
        if not queued:
            taken = max(now - behind, taken + 1e-6)
            yield frame, taken, cadence.patience(frame.period)
    raise CameraLost("it ended the stream")
