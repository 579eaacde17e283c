"""Frames from RTSP and USB cameras, as they come. No message here holds a camera's address."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import av
import cv2
import numpy as np

from cellwarden.media.images import Picture, check_size
from cellwarden.media.video import VideoFrame

_OPEN_S, _READ_S = 5.0, 2.0
# Over TCP, since a lost UDP packet smears the picture until the next key frame.
_RTSP = {"rtsp_transport": "tcp", "allowed_media_types": "video", "analyzeduration": "500000"}
_USUAL_FPS = 10


class CameraLost(Exception):
    """Why the camera gives no frames."""


@dataclass(frozen=True)
class CameraFrame:
    stamp: float
    """Seconds by the camera's clock."""
    period: float
    """Between frames, as the camera states it."""
    picture: Callable[[], Picture]
    key: bool = False
    """It was coded anew, and not as a change to the frame before."""


def read_rtsp(url: str) -> Iterator[CameraFrame]:
    try:
        with av.open(url, "r", "rtsp", _RTSP, timeout=(_OPEN_S, _READ_S)) as container:
            if not container.streams.video:
                raise CameraLost("it sends no video")
            stream = container.streams.video[0]
            check_size(stream.cctx.width, stream.cctx.height, "The camera")
            # A thread for each frame would hold one frame back for each thread.
            stream.cctx.thread_type = "SLICE"
            period = 1 / float(stream.average_rate or stream.guessed_rate or _USUAL_FPS)
            for index, frame in enumerate(container.decode(stream)):
                if frame.time is not None and not frame.is_corrupt:
                    picture = VideoFrame(index, frame.time, 0, frame).picture
                    yield CameraFrame(frame.time, period, picture, frame.key_frame)
    except (av.FFmpegError, OSError) as error:
        cause = "it does not answer" if isinstance(error, av.ExitError) else error.strerror
        raise CameraLost(cause or "no connection") from None
    raise CameraLost("it ended the stream")


def read_usb(device: int | str, size: tuple[int, int]) -> Iterator[CameraFrame]:
    """`size` is the width and height to ask it for."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    camera = cv2.VideoCapture(device)
    try:
        if not camera.isOpened():
            raise CameraLost("it is not plugged in, or another program has it")
        # Uncompressed, USB 2 carries only about five 1080p frames a second.
        camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        period = 1 / max(1.0, camera.get(cv2.CAP_PROP_FPS) or _USUAL_FPS)
        while True:
            taken, pixels = camera.read()
            if not taken:
                raise CameraLost("it gives no frames")
            stamp = camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
            yield CameraFrame(
                stamp if stamp > 0 else time.monotonic(), period, partial(_rgb, pixels)
            )
    finally:
        camera.release()


def _rgb(pixels: cv2.typing.MatLike) -> Picture:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), np.uint8)
