"""OPC UA: seven Boolean variables, such as `ns=2;s=Cellwarden.Permit`."""

import logging
from contextlib import suppress

from asyncua import sync, ua
from asyncua.ua.uaerrors import UaError

from cellwarden.errors import InputError
from cellwarden.monitor.addresses import Url
from cellwarden.monitor.plc.signals import TIMEOUT_S, Inputs, Outputs

PORT = 4840
NODES = "ns=2;s=Cellwarden.{}"
# The monitor says once why the link is lost. The library would at every attempt.
logging.getLogger("asyncua").setLevel(logging.CRITICAL)


def _nodes(url: Url, signals: tuple[str, ...]) -> list[ua.NodeId]:
    url.check_options("nodes", "security")
    pattern = url.options.get("nodes", NODES)
    with suppress(UaError):
        if "{}" in pattern:
            names = (signal.title().replace("_", "") for signal in signals)
            return [ua.NodeId.from_string(pattern.replace("{}", name)) for name in names]
    raise InputError(f"{url.shown}: nodes is a node id with {{}} for the signal, such as {NODES}.")


def _endpoint(url: Url) -> str:
    host = f"[{url.host}]" if ":" in url.host else url.host
    return f"opc.tcp://{host}:{url.port or PORT}{url.path}"


def _value(bit: bool) -> ua.DataValue:
    # With no timestamp, which Siemens's servers refuse in a write.
    return ua.DataValue(ua.Variant(bit, ua.VariantType.Boolean), SourceTimestamp=None)


def _loop() -> sync.ThreadLoop:
    loop = sync.ThreadLoop()
    loop.daemon = True
    loop.start()
    return loop


class Client:
    def __init__(self, url: Url) -> None:
        self._url = url
        self._ids = _nodes(url, Outputs._fields), _nodes(url, Inputs._fields)
        self._loop: sync.ThreadLoop | None = None

    def connect(self) -> None:
        self._loop = self._loop or _loop()
        client = self._client = sync.Client(_endpoint(self._url), TIMEOUT_S, tloop=self._loop)
        if self._url.user:
            client.set_user(self._url.user)
            client.set_password(self._url.password)
        if security := self._url.options.get("security"):
            client.set_security_string(security)
        client.connect()
        self._outputs, self._inputs = ([client.get_node(i) for i in ids] for ids in self._ids)

    def write(self, outputs: Outputs) -> None:
        self._client.write_values(self._outputs, [_value(bit) for bit in outputs])

    def read(self) -> Inputs:
        values = self._client.read_values(self._inputs)
        if not all(isinstance(value, bool) for value in values):
            raise ConnectionError("Trigger and Reset are missing, or are not Boolean")
        return Inputs(*values)

    def close(self) -> None:
        self._client.disconnect()


class Server:
    def __init__(self, url: Url) -> None:
        self._loop = _loop()
        server = self._server = sync.Server(tloop=self._loop)
        server.set_endpoint(_endpoint(url))
        server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
        server.register_namespace("urn:cellwarden")
        self._outputs, self._inputs = (
            [
                server.nodes.objects.add_variable(node, str(node.Identifier), False)
                for node in _nodes(url, signals)
            ]
            for signals in (Outputs._fields, Inputs._fields)
        )
        for node in self._outputs + self._inputs:
            node.set_writable()
        server.start()

    def outputs(self) -> Outputs:
        read = self._server.aio_obj.read_attribute_value
        return Outputs(*(read(node.nodeid).Value.Value for node in self._outputs))

    def set_inputs(self, inputs: Inputs) -> None:
        for node, bit in zip(self._inputs, inputs, strict=True):
            node.write_value(bit)

    def close(self) -> None:
        self._server.stop()
        self._loop.stop()
