"""Small pictures and videos to test with: a textured floor, a moving part, and intruders."""

from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import Image

from cellwarden.items import Item

WIDTH, HEIGHT = 160, 120
_FLOOR = cv2.GaussianBlur(np.random.default_rng(0).uniform(60, 190, (HEIGHT, WIDTH)), (0, 0), 2)


def frame(number, label="ok"):
    """Every number gives other pixels. A person stands near (110, 75), an object near (45, 90)."""
    rng = np.random.default_rng([number, len(label)])
    picture = np.dstack([_FLOOR] * 3) * rng.uniform(0.95, 1.05)
    x = 20 + number * 7 % 110
    cv2.rectangle(picture, (x, 10), (x + 20, 28), (230, 150, 20), -1)
    if label == "ko":
        cv2.ellipse(picture, (110 + number % 5, 75), (22, 13), 20, 0, 360, (200, 20, 30), -1)
        cv2.circle(picture, (110 + number % 5, 72), 8, (30, 20, 10), -1)
    elif label != "ok":
        cv2.rectangle(picture, (35, 80), (57, 100), (10, 20, 200), -1)
        cv2.line(picture, (35, 80), (57, 100), (255, 255, 255), 2)
    return (picture + rng.normal(0, 2, picture.shape)).clip(0, 255).astype(np.uint8)


def save(path, picture, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, **options)
    return path


def write_stills(folder, recording, numbers, label="ok"):
    for number in numbers:
        save(folder / f"{recording}_{number:04d}.jpg", frame(number, label), quality=92)
    return folder


def write_scene(root):
    """90 frames to learn from; a test of 30 Ok frames, a walk-in of 12 and a box of 12."""
    for at, recording in enumerate(("monday", "tuesday", "wednesday")):
        write_stills(root / "train/ok", recording, range(100 * at, 100 * at + 20))
        write_stills(root / "train/ko", recording, range(100 * at + 20, 100 * at + 30), "ko")
    write_stills(root / "test/ok", "friday", [*range(500, 515), *range(527, 542)])
    write_stills(root / "test/ko", "friday", range(515, 527), "ko")
    write_stills(root / "test/box", "friday", range(542, 554), "box")
    return root


def write_video(path, pictures, fps=10, times=None, rotation=0, **container_options):
    """With `times` in seconds, the rate is variable."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=container_options) as container:
        stream = container.add_stream("libx264", rate=fps, options={"crf": "14"})
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.time_base = Fraction(1, fps if times is None else 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, picture in enumerate(pictures):
            encoded = av.VideoFrame.from_ndarray(picture, format="rgb24")
            encoded.pts = number if times is None else round(times[number] * 1000)
            container.mux(stream.encode(encoded))
        container.mux(stream.encode())
    return path


def items(recording, labels, first=0, fps=None, split=None):
    """Items without files, one for each label. Their ids are their positions, from `first`."""
    return [
        Item(at, f"{at}.jpg", recording, at, fps and at / fps, f"{at}", 4, 3, label, split)
        for at, label in enumerate(labels, first)
    ]
