"""The seven signals, and what a protocol has to offer to carry them."""

from pkgutil import resolve_name
from typing import NamedTuple, Protocol

from cellwarden.errors import InputError
from cellwarden.monitor.addresses import Url

SIMULATED = "simulated"
# The fault comes much sooner. This is when a request is given up, and the link made anew.
TIMEOUT_S = 3.0
# A protocol is one module, with a `Client` that is a `Plc` and a `Server` that is a `Rack`.
PROTOCOLS = {"s7": "s7", "modbus": "modbus", "opc.tcp": "opcua"}


class Outputs(NamedTuple):
    """From the monitor, in the order of the signal map. As given here, they stop the line."""

    permit: bool = False
    fault: bool = True
    heartbeat: bool = False
    answered: bool = False
    cycle_ok: bool = False


class Inputs(NamedTuple):
    """From the PLC."""

    trigger: bool = False
    reset: bool = False


class Plc(Protocol):
    """Any method but `close` may raise anything: the link is then lost."""

    def __init__(self, url: Url) -> None:
        """Checks the address's options, and does not connect."""

    def connect(self) -> None: ...

    def write(self, outputs: Outputs) -> None:
        """All in one request."""

    def read(self) -> Inputs: ...

    def close(self) -> None: ...


class Rack(Protocol):
    """The PLC's side: a real server of the protocol, with the signal map in it."""

    def __init__(self, url: Url) -> None:
        """Listens from here on."""

    def outputs(self) -> Outputs: ...

    def set_inputs(self, inputs: Inputs) -> None: ...

    def close(self) -> None: ...


def plc_url(address: str) -> Url:
    url = Url.parse(address) if "://" in address else None
    if not url or url.scheme not in PROTOCOLS:
        raise InputError(
            f"A PLC is s7://HOST, modbus://HOST, opc.tcp://HOST or '{SIMULATED}'"
            + (f", not {url.shown}." if url else ".")
        )
    return url


def make_plc(url: Url) -> Plc:
    return resolve_name(f"cellwarden.monitor.plc.{PROTOCOLS[url.scheme]}:Client")(url)


def make_rack(url: Url) -> Rack:
    return resolve_name(f"cellwarden.monitor.plc.{PROTOCOLS[url.scheme]}:Server")(url)
