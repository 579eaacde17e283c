"""Modbus TCP: coils 0 to 4 from the monitor, and 8 and 9 from the PLC."""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from pymodbus.client import ModbusTcpClient
from pymodbus.pdu import ModbusPdu, PDUexception
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from cellwarden.monitor.addresses import Url
from cellwarden.monitor.plc.signals import TIMEOUT_S, Inputs, Outputs

T = TypeVar("T")

PORT = 502
# In a byte of their own, since some PLCs can only write coils a byte at a time.
_INPUTS_AT = 8
_READ_COILS, _WRITE_COILS = 1, 15
# The monitor says once why the link is lost. The library would at every attempt.
logging.getLogger("pymodbus").setLevel(logging.CRITICAL)


def _place(url: Url) -> tuple[int, int]:
    url.check_options("unit", "coil")
    return url.number("unit", 1, 0, 255), url.number("coil", 0, 0, 65519)


def _checked(response: ModbusPdu) -> ModbusPdu:
    if isinstance(response, PDUexception):
        code = response.exception_code
        raise ConnectionError(f"it refuses the coils, with Modbus exception {code}")
    return response


class Client:
    def __init__(self, url: Url) -> None:
        self._unit, self._coil = _place(url)
        self._client = ModbusTcpClient(
            url.host, port=url.port or PORT, timeout=TIMEOUT_S, retries=0
        )

    def connect(self) -> None:
        if not self._client.connect():
            raise ConnectionError("no connection")

    def write(self, outputs: Outputs) -> None:
        # The library would connect again by itself, and the break would go unseen.
        if not self._client.connected:
            raise ConnectionError("it closed the connection")
        _checked(self._client.write_coils(self._coil, list(outputs), device_id=self._unit))

    def read(self) -> Inputs:
        if not self._client.connected:
            raise ConnectionError("it closed the connection")
        coils = self._client.read_coils(self._coil + _INPUTS_AT, count=2, device_id=self._unit)
        return Inputs(*_checked(coils).bits[:2])

    def close(self) -> None:
        self._client.close()


class Server:
    def __init__(self, url: Url) -> None:
        self._unit, self._coil = _place(url)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._server = self._run(self._listen(url))

    async def _listen(self, url: Url) -> ModbusTcpServer:
        bits = SimData(0, count=self._coil + 32, values=False, datatype=DataType.BITS)
        words = SimData(0, values=0, datatype=DataType.REGISTERS)
        device = SimDevice(self._unit, ([bits], [bits], [words], [words]))
        server = ModbusTcpServer(device, address=(url.host, url.port or PORT))
        await server.serve_forever(background=True)
        return server

    def outputs(self) -> Outputs:
        count = len(Outputs._fields)
        coils = self._server.async_getValues(self._unit, _READ_COILS, self._coil, count)
        return Outputs(*map(bool, self._run(coils)))

    def set_inputs(self, inputs: Inputs) -> None:
        first = self._coil + _INPUTS_AT
        self._run(self._server.async_setValues(self._unit, _WRITE_COILS, first, list(inputs)))

    def close(self) -> None:
        self._run(self._server.shutdown())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()
