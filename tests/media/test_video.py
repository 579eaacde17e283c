import numpy as np
import pytest

import scenes
from cellwarden.errors import InputError
from cellwarden.media import video
from cellwarden.media.images import to_jpeg
from cellwarden.media.video import read_video

PICTURES = [scenes.frame(number) for number in range(40)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts"])
def test_frames_keep_their_number_and_time_at_any_rate(tmp_path, suffix):
    path = scenes.write_video(tmp_path / f"a.{suffix}", PICTURES, fps=30)
    frames = list(read_video(path, "a", fps=5))
    assert [frame.index for frame in frames] == [0, 6, 12, 18, 24, 30, 36]
    assert [f.time_s for f in frames] == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 1, 1.2], abs=0.002)
    assert np.abs(frames[2].picture().astype(int) - PICTURES[12]).mean() < 4
    assert len(list(read_video(path, "a", fps=30))) == len(list(read_video(path, "a"))) == 40


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_recorder_s_tags_in_another_code_page_do_no_harm(tmp_path, suffix):
    path = scenes.write_video(tmp_path / f"a.{suffix}", PICTURES[:5])
    data = path.read_bytes()
    assert b"Lavf" in data
    path.write_bytes(data.replace(b"Lavf", "Tür1".encode("latin-1")))
    assert len(list(read_video(path, "a"))) == 5


def test_a_variable_rate_gives_true_times(tmp_path):
    times = [0, 0.1, 0.15, 1.9, 2.0]
    path = scenes.write_video(tmp_path / "a.mkv", PICTURES[:5], times=times)
    assert [frame.time_s for frame in read_video(path, "a")] == pytest.approx(times)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phone_s_rotation_is_undone(tmp_path, turns):
    stored = [np.ascontiguousarray(np.rot90(picture, -turns)) for picture in PICTURES[:3]]
    path = scenes.write_video(tmp_path / "a.mp4", stored, rotation=90 * turns)
    frame = next(read_video(path, "a"))
    assert np.abs(frame.picture().astype(int) - PICTURES[0]).mean() < 4
    assert frame.jpeg(95) == (to_jpeg(frame.picture(), 95), 160, 120)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("b.mp4", {"movflags": "faststart"}), ("c.mkv", {}), ("d.avi", {})],
)
def test_a_cut_off_video_is_named(tmp_path, name, options):
    path = scenes.write_video(tmp_path / name, PICTURES * 2, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=f"^{name}: the video"):
        list(read_video(path, name))


def test_a_stream_cannot_grow_past_the_limit_after_its_header(tmp_path, monkeypatch):
    parts = (PICTURES, [PICTURES[0].repeat(2, 0).repeat(2, 1)] * 9)
    data = [scenes.write_video(tmp_path / "a.h264", part).read_bytes() for part in parts]
    (tmp_path / "a.h264").write_bytes(b"".join(data))
    monkeypatch.setitem(video._DECODING, "max_pixels", "40000")
    with pytest.raises(InputError, match="cannot be read after frame"):
        list(read_video(tmp_path / "a.h264", "a"))


def test_a_playlist_named_as_a_video_opens_no_other_file(tmp_path):
    scenes.write_video(tmp_path / "other.mp4", PICTURES[:3])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(InputError, match="cannot be read"):
        list(read_video(tmp_path / "list.mp4", "list.mp4"))
