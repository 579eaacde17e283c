import math
import os
import socket
import threading
from itertools import islice

import pytest

from cellwarden import InputError
from cellwarden.media.cameras import CameraFrame, CameraLost, read_usb
from cellwarden.monitor import rows
from cellwarden.monitor.addresses import Address
from cellwarden.monitor.feeds import FROZEN_CLOCK, follow_camera, play
from cellwarden.monitor.messages import Lost
from cellwarden.monitor.pacing import Sample
from cellwarden.monitor.tray import Tray


class Clock:
    def __init__(self):
        self.now = 100.0

    def __call__(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def played(times, laps=None):
    clock, samples = Clock(), [Sample(at, time_s, dict) for at, time_s in enumerate(times)]
    feed = play(samples, 100.0, 0.2, 0.5, laps and (lambda: samples), clock.sleep, clock)
    return [
        ("lost" if isinstance(fed, Lost) else fed[0].index, round(clock.now - 100, 3))
        for fed in islice(feed, laps and laps * len(times))
    ]


def test_a_file_plays_at_its_own_rate_and_can_loop():
    assert played([0, 0.1, 0.2]) == [(0, 0), (1, 0.1), (2, 0.2)]
    assert played([0, 0.1], laps=2) == [(0, 0), (1, 0.1), (0, 0.2), (1, 0.3)]


@pytest.mark.parametrize(("period", "limit"), [(0.02, 0.2), (0.1, 0.3), (1.0, 3.0)])
def test_a_gap_is_a_loss_within_three_periods_or_200_ms(period, limit):
    steady = [period * n for n in range(5)]
    assert "lost" not in dict(played([*steady, steady[-1] + 0.85 * limit]))
    assert dict(played([*steady, steady[-1] + limit + 0.3]))["lost"] < steady[-1] + limit


def watched(*connections):
    """Each connection is a list of (timestamp, seconds since the frame before)."""
    clock, left = Clock(), list(connections)

    def connect():
        for stamp, wait in left.pop(0):
            clock.sleep(wait)
            yield CameraFrame(stamp, 0.1, dict)
        raise CameraLost("unplugged")

    fed = []
    for one in follow_camera(connect, 0.2, 0.5, clock.sleep, clock):
        fed.append(
            one.reason if isinstance(one, Lost) else (one[0].index, one[0].decoded - one[0].taken)
        )
        if not left and "is lost" in str(fed[-1]):
            return fed
    return None


def test_a_camera_comes_back_by_itself_and_frames_of_unknown_age_are_passed_over():
    steady = [(0, 0), (0.1, 0.001), (0.2, 0.001), (0.3, 0.1), (0.4, 0.1)]
    fed = watched(steady, steady)
    lost = "The camera is lost: unplugged"
    assert [one if one == lost else one[0] for one in fed] == [0, 1, lost, 2, 3, lost]


def test_timestamps_that_stand_still_are_a_freeze():
    fed = watched([(0, 0), (0.1, 0.1), *[(0.1, 0.15)] * 20])
    assert fed[1] == FROZEN_CLOCK
    assert "timestamps stand still" in fed[-1]


def test_a_frame_that_was_held_up_on_the_way_counts_as_that_much_older():
    fed = watched([(0, 0), (0.1, 0.1), (0.2, 0.8), (0.3, 0.01)])
    assert [lag for _, lag in fed[:-1]] == pytest.approx([0, 0.7, 0.61], abs=0.002)


def test_a_stream_that_stays_late_is_connected_again():
    fed = watched([(0, 0), (0.1, 0.1), (0.2, 0.8), *[(0.3 + n / 10, 0.1) for n in range(30)]])
    assert fed[-1] == "The camera is lost: its frames stay too far behind"


def test_only_the_newest_frame_waits():
    tray = Tray(1)
    for frame in range(5):
        tray.put(frame)
    assert (tray.take(0), tray.take(0)) == (4, None)


def test_a_usb_camera_that_is_not_there_is_lost(tmp_path):
    with pytest.raises(CameraLost, match="not plugged in"):
        next(read_usb(str(tmp_path / "video9"), (640, 480)))


@pytest.mark.parametrize(
    "lines",
    [
        ["1.5,2"],
        ["1,5; 2;"],
        ["1.5 \t2"],
        ["# a band", "", "\ufeffTime,B,a", "0.01,2,1.5"],
        ['{"b": 2, "a": "1.5"}'],
    ],
)
def test_a_row_is_read_however_it_is_written(lines):
    *before, row = map(rows.Lines(["a", "b"]).read, lines)
    values = {name.lower(): value for name, value in row.items()}
    assert (values["a"], values["b"], any(before)) == (1.5, 2, False)


def test_a_spoiled_row_is_never_made_to_look_whole():
    lines = rows.Lines(["a", "b"])
    assert math.isnan(lines.read("1,oops")["b"])
    assert lines.read('{"a": 1') == {}
    with pytest.raises(InputError, match="3 values, and 2 were expected"):
        lines.read("1,2,3")


def first_rows(source, count):
    address = Address.parse(source, None)
    feed = rows.follow_rows(lambda: rows.connect(address, 100), ["a", "b"], 100, 0.2)
    return [fed if isinstance(fed, Lost) else fed[0].load()["a"] for fed in islice(feed, count)]


def test_rows_come_from_a_socket_and_it_is_connected_again():
    with socket.create_server(("127.0.0.1", 0)) as server:

        def serve():
            for pieces in ([b"b,a\r\n0,1\r\n0,", b"2\r\n0,torn"], [b"0,3\n"]):
                with server.accept()[0] as link:
                    for piece in pieces:
                        link.sendall(piece)

        threading.Thread(target=serve, daemon=True).start()
        fed = first_rows(f"tcp://127.0.0.1:{server.getsockname()[1]}", 4)
    assert fed == [1, 2, Lost("The sensors are lost: it has fallen silent"), 3]


def test_rows_come_from_a_serial_port():
    band, port = os.openpty()
    done = threading.Event()

    def send():
        while not done.wait(0.01):
            os.write(band, b"17,4\n")

    sender = threading.Thread(target=send)
    sender.start()
    try:
        assert first_rows(f"serial://{os.ttyname(port)}?baud=9600", 3) == [17] * 3
    finally:
        done.set()
        sender.join()
        os.close(band), os.close(port)


def test_an_endless_line_is_refused():
    feed = rows.follow_rows(lambda: iter(lambda: b"1" * 9999, None), ["a"], 100, 0.2)
    assert "over 65,536 bytes" in next(feed).reason
