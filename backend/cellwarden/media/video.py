"""Video files to frames, each with its true number and time, and frames to a file."""

import errno
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from cellwarden.errors import InputError
from cellwarden.media.images import MAX_PIXELS, Picture, bgr_to_jpeg, check_size

# Only containers that hold their own frames: a playlist could make FFmpeg open other files or URLs.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,gif,h264,hevc,m4v,mjpeg,dhav"
_OPTIONS = {"format_whitelist": _CONTAINERS}
# A stream can change its size after its header.
_DECODING = {"max_pixels": str(MAX_PIXELS)}
# A stream may end this much before its stated length without having been cut off.
_SLACK_S = 0.5
_SLACK_FRAMES = 3


@dataclass(frozen=True)
class VideoFrame:
    index: int
    """Counted from 0 over every frame of the file, whatever the rate of reading."""
    time_s: float
    length_s: float
    """Of the whole video; 0 where the file does not say."""
    decoded: av.VideoFrame

    def picture(self) -> Picture:
        return self._upright("rgb24")

    def jpeg(self, quality: int) -> tuple[bytes, int, int]:
        """With its width and height. As `to_jpeg` of the picture, in three quarters of the time."""
        pixels = self._upright("bgr24")
        return bgr_to_jpeg(pixels, quality), pixels.shape[1], pixels.shape[0]

    def _upright(self, colours: str) -> Picture:
        pixels = self.decoded.to_ndarray(format=colours)
        return np.ascontiguousarray(np.rot90(pixels, round(self.decoded.rotation / 90)), np.uint8)


def read_video(path: Path, name: str, fps: float | None = None) -> Iterator[VideoFrame]:
    """Every frame or, with `fps`, the first of each 1/fps seconds."""
    index, time_s, slot = -1, 0.0, -1
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options=_OPTIONS | _DECODING) as container,
        ):
            # Not the first, which may be a cover picture or a recorder's small preview.
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.cctx is None:
                raise InputError(f"{name}: the file holds no video that can be decoded.")
            check_size(stream.cctx.width, stream.cctx.height, name)
            stream.cctx.thread_type = "AUTO"
            stream.cctx.options = dict(_DECODING)
            period = 1 / float(stream.guessed_rate or stream.average_rate or 25)
            length_s = _stated_length(container, stream)
            # An AVI stores no display times, so FFmpeg's are shuffled where frames are reordered.
            in_decoding_order = container.format.name == "avi"
            start = None
            for index, frame in enumerate(container.decode(stream)):
                ticks = frame.dts if in_decoding_order else frame.pts
                stamp = None if ticks is None else float(ticks * (stream.time_base or 0))
                if start is None:
                    start = stamp or 0.0
                elif stamp is None or stamp - start <= time_s:
                    time_s += period
                else:
                    time_s = stamp - start
                now = index if fps is None else slot_of(time_s, fps)
                if now != slot:
                    slot = now
                    yield VideoFrame(index, time_s, length_s, frame)
            if start is None:
                raise InputError(f"{name}: the video has no frames.")
            shown_s = max(period, float((frame.duration or 0) * (frame.time_base or 0)))
            if start + time_s + shown_s < length_s - max(_SLACK_S, _SLACK_FRAMES * period):
                raise InputError(
                    f"{name}: the video is cut off at {time_s:.1f} s of {length_s:.1f} s."
                )
    except (av.FFmpegError, OSError) as error:
        place = f" after frame {index} ({time_s:.1f} s)" if index >= 0 else ""
        cause = error.strerror
        if error.errno == errno.EINVAL:
            cause = f"damaged, or a frame is over the limit of {MAX_PIXELS // 10**6} megapixels"
        raise InputError(f"{name}: the video cannot be read{place} ({cause}).") from None


def slot_of(time_s: float, fps: float) -> int:
    """The number of the 1/fps seconds that hold this time."""
    # Containers round times to a millisecond, which must not drop a frame.
    return math.floor((time_s + 0.001) * fps)


def write_video(path: Path, pictures: Iterable[Picture], fps: int, crf: int = 23) -> None:
    """As H.264. The pictures' sides must be even; a higher `crf` compresses harder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        # On one thread, since the bytes would otherwise depend on the machine's cores.
        options = {"crf": str(crf), "preset": "veryfast", "threads": "1"}
        stream = container.add_stream("libx264", rate=fps, options=options)
        for number, picture in enumerate(pictures):
            if not number:
                stream.cctx.height, stream.cctx.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())


def _stated_length(container: av.container.InputContainer, stream: av.VideoStream) -> float:
    if container.format.name == "avi" and stream.frames and stream.average_rate:
        # FFmpeg shortens an AVI's duration to fit what is left of the file; the count stays.
        return float(stream.frames / stream.average_rate)
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    # The container's length may be its sound's.
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0


def check_rate(fps: float | None) -> None:
    if fps is not None and not 0 < fps < float("inf"):
        raise InputError(f"A frame rate must be above 0, not {fps:g}.")
