"""Siemens S7: two bytes of a data block. The monitor writes the first, and the PLC the second."""

import logging

import snap7

from cellwarden.monitor.addresses import Url
from cellwarden.monitor.plc.signals import TIMEOUT_S, Inputs, Outputs

PORT = 102
# The monitor says once why the link is lost. The library would at every attempt.
logging.getLogger("snap7").setLevel(logging.CRITICAL)


def _place(url: Url) -> tuple[int, int]:
    url.check_options("db", "byte", "rack", "slot")
    return url.number("db", 1, 1, 65535), url.number("byte", 0, 0, 65533)


def _packed(bits: tuple[bool, ...]) -> int:
    return sum(bit << at for at, bit in enumerate(bits))


def _bits(byte: int, count: int) -> list[bool]:
    return [bool(byte >> at & 1) for at in range(count)]


class Client:
    def __init__(self, url: Url) -> None:
        self._db, self._byte = _place(url)
        self._where = url.host, url.number("rack", 0, 0, 7), url.number("slot", 1, 0, 31)
        self._port = url.port or PORT
        self._client = snap7.Client()

    def connect(self) -> None:
        self._client.connect(*self._where, self._port)
        assert self._client.connection and self._client.connection.socket  # noqa: PT018
        self._client.connection.socket.settimeout(TIMEOUT_S)

    def write(self, outputs: Outputs) -> None:
        self._client.db_write(self._db, self._byte, bytearray([_packed(outputs)]))

    def read(self) -> Inputs:
        return Inputs(*_bits(self._client.db_read(self._db, self._byte + 1, 1)[0], 2))

    def close(self) -> None:
        self._client.disconnect()


class Server:
    def __init__(self, url: Url) -> None:
        db, self._byte = _place(url)
        self._block = bytearray(self._byte + 2)
        self._server = snap7.Server(log=False)
        self._server.register_area(snap7.SrvArea.DB, db, self._block)
        self._server.start_to(
            "127.0.0.1" if url.host == "localhost" else url.host, url.port or PORT
        )

    def outputs(self) -> Outputs:
        self._server.clear_events()
        return Outputs(*_bits(self._block[self._byte], len(Outputs._fields)))

    def set_inputs(self, inputs: Inputs) -> None:
        self._block[self._byte + 1] = _packed(inputs)

    def close(self) -> None:
        self._server.stop()
