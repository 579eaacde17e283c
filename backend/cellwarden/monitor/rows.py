"""Sensor rows from a serial port, a socket or a file."""

import json
import math
import re
import socket
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

import serial

from cellwarden.errors import InputError
from cellwarden.media.headers import NUMBER
from cellwarden.monitor.addresses import Address
from cellwarden.monitor.feeds import RECONNECT_S, Feed
from cellwarden.monitor.messages import Lost
from cellwarden.monitor.pacing import Cadence, Sample
from cellwarden.scoring import Monitor

MAX_LINE = 65_536
# As Arduino's plotter takes them: grip:1.2,wrist:3
_PAIR = re.compile(r"([^,;\t:=]{1,100})[:=] ?([^,;\s]*)[,;\s]*")
_READ_S = 5.0
# For a table with no clock, of a run that knows no rate either.
_USUAL_RATE = 100.0


def sensors_of(monitor: Monitor) -> tuple[Sequence[str], float | None]:
    """Their names in order, and their rate."""
    from cellwarden.signals.scoring import setup_of

    setup = setup_of(monitor)
    return setup.sensors, setup.rate


def table_samples(address: Address, monitors: Sequence[Monitor]) -> Iterator[Sample]:
    """Read as `score` reads it. Several sheets or repetitions play one after another."""
    from cellwarden.signals.scoring import read_rows

    rate = sensors_of(monitors[0])[1] or _USUAL_RATE
    numbers, time_s = count(), -1 / rate
    for readings in zip(*(read_rows(m, Path(address.target)) for m in monitors), strict=True):
        start, times = time_s + 1 / rate, readings[0].times
        for row in range(len(readings[0].values)):
            stated = start + (row / rate if times is None else float(times[row]))
            time_s = stated if stated > time_s else time_s + 1e-6
            values = {
                name: value
                for reading in readings
                for name, value in zip(reading.sensors, reading.values[row].tolist(), strict=True)
            }
            yield Sample(next(numbers), time_s, values.copy)


class Lines:
    """One row a line: a JSON object, NAME:VALUE pairs, or numbers in the order of a header
    or else of training."""

    def __init__(self, sensors: Sequence[str]) -> None:
        self._sensors = sensors
        self._header: Sequence[str] | None = None
        self.begun = False
        """Until a connection's first row, a line without numbers is a device's greeting."""

    def read(self, line: str) -> dict[str, float] | None:
        """None for a line that is no row. What cannot be read is NaN, and so a fault."""
        row = self._row(line.strip().removeprefix("\ufeff"))
        self.begun |= row is not None
        return row

    def _row(self, line: str) -> dict[str, float] | None:
        if not line or line.startswith("#"):
            return None
        if line.startswith("{"):
            try:
                return {name: _number(str(value)) for name, value in json.loads(line).items()}
            except (ValueError, RecursionError):
                return {}
        if ":" in line or "=" in line:
            pairs = {name.strip(): _number(value) for name, value in _PAIR.findall(line)}
            if self._names_all(pairs):
                return pairs
        separator = next((mark for mark in ";\t," if mark in line), None)
        cells = [cell.strip().strip('"') for cell in line.split(separator)]
        if self._names_all(cells):
            self._header = cells
            return None
        if not self.begun and not any(NUMBER.fullmatch(c) or c.lower() == "nan" for c in cells):
            return None
        names = self._header or self._sensors
        if len(cells) == len(names) + 1 and not cells[-1]:
            cells.pop()
        if len(cells) != len(names):
            raise InputError(f"A row has {len(cells)} values, and {len(names)} were expected")
        return dict(zip(names, map(_number, cells), strict=True))

    def _names_all(self, names: Iterable[str]) -> bool:
        return {name.casefold() for name in self._sensors} <= {name.casefold() for name in names}


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def connect(address: Address, rate: float | None) -> Iterator[bytes]:
    """Whatever has come, as soon as it has."""
    wait_s = max(_READ_S, 4 / (rate or 0.1))
    if address.kind == "socket":
        with socket.create_connection((address.target, address.number), wait_s) as link:
            yield from iter(partial(link.recv, MAX_LINE), b"")
    else:
        with serial.Serial(address.target, address.number, timeout=wait_s, exclusive=True) as port:
            # A port is opened in the middle of a line.
            port.read_until(b"\n", MAX_LINE)
            yield from iter(lambda: port.read(port.in_waiting or 1), b"")


def follow_rows(
    connect: Callable[[], Iterable[bytes]],
    sensors: Sequence[str],
    rate: float | None,
    lost_s: float,
    sleep: Callable[[float], None] = time.sleep,
    clock: Callable[[], float] = time.monotonic,
) -> Feed:
    numbers, lines, start = count(), Lines(sensors), clock()
    while True:
        cadence, rest, cause = Cadence(lost_s, in_bursts=True), b"", "it has fallen silent"
        time_s: float | None = None
        lines.begun = False
        try:
            for chunk in connect():
                *whole, rest = re.split(b"[\r\n]", rest + chunk)
                if len(rest) > MAX_LINE:
                    raise OSError(f"a line is over {MAX_LINE:,} bytes long")
                now = clock()
                for line in whole:
                    try:
                        values = lines.read(line.decode(errors="replace"))
                    except InputError as error:
                        yield Lost(str(error))
                        continue
                    if values is None:
                        continue
                    cadence.note(now)
                    # Rows come in bursts, so they are counted out at the sensor's own rate. A real
                    # gap is a fault of the source.
                    time_s = time_s + 1 / rate if rate and time_s is not None else now - start
                    patience = cadence.patience(1 / rate if rate else None)
                    if math.isfinite(patience):
                        yield (
                            Sample(next(numbers), time_s, values.copy, False, now, now),
                            now + patience,
                        )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
        yield Lost(f"The sensors are lost: {cause}")
        sleep(RECONNECT_S)
