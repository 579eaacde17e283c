import math
from contextlib import closing
from queue import SimpleQueue

import pytest
import snap7
from asyncua import sync
from pymodbus.client import ModbusTcpClient

from cellwarden import InputError
from cellwarden.monitor.deciding import Decision
from cellwarden.monitor.plc.link import Edge, Link, LinkState
from cellwarden.monitor.plc.signals import Inputs, Outputs, make_plc, plc_url
from cellwarden.monitor.plc.simulator import Program, SimulatedPlc, free_address
from guarded import until

SAFE = Decision("safe", False, "", None, math.inf)
STOPPED = Decision("safe", True, "Held", None, math.inf)


def as_documented(url):
    """The seven signals, read by the library's own client from where docs/plc.md says they are."""
    if url.scheme == "modbus":
        with ModbusTcpClient(url.host, port=url.port) as client:
            coils = client.read_coils(0, count=10, device_id=1).bits
        return [coils[at] for at in (0, 1, 2, 3, 4, 8, 9)]
    if url.scheme == "s7":
        client = snap7.Client().connect(url.host, 0, 1, url.port)
        block = client.db_read(1, 0, 2)
        client.disconnect()
        places = [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (1, 0), (1, 1)]
        return [snap7.util.get_bool(block, *place) for place in places]
    names = "Permit", "Fault", "Heartbeat", "Answered", "CycleOk", "Trigger", "Reset"
    with sync.Client(url.whole, timeout=30) as client:
        return [client.get_node(f"ns=2;s=Cellwarden.{name}").read_value() for name in names]


@pytest.mark.parametrize("scheme", ["modbus", "s7", "opc.tcp"])
def test_each_protocol_carries_the_documented_map_and_tells_of_a_lost_link(scheme):
    url, told = plc_url(free_address(scheme)), SimpleQueue()
    states = (one for one in iter(lambda: told.get(timeout=60), None) if isinstance(one, LinkState))
    with SimulatedPlc(url.whole, watchdog_s=30, scan_s=0.02) as plc:
        with closing(make_plc(url)) as client:
            client.connect()
            for place in range(7):
                bits = [at == place for at in range(7)]
                client.write(Outputs(*bits[:5]))
                plc.set(trigger=bits[5], reset=bits[6])
                assert as_documented(url) == bits
                assert client.read() == Inputs(*bits[5:])
        plc.set(reset=False)
        link = Link(make_plc(url), told.put, lost_s=30)
        link.start()
        assert next(states) == LinkState("")
        link.publish(SAFE)
        until(lambda: plc.line.running)
    assert next(states).fault.startswith("The PLC link is lost")
    link.close()


class Wire:
    """A PLC and a clock, for a link that is stepped by hand."""

    write_s = 0

    def __init__(self, inputs=None):
        self.now, self.written, self.told, self.inputs = 10.0, [], [], inputs or Inputs()
        self.link = Link(self, self.told.append, 0.2, lambda: self.now)
        self.beats(1)

    def write(self, outputs):
        self.written.append(outputs)
        self.now += self.write_s

    def read(self):
        return self.inputs

    def beats(self, count, decision=None, every=0.0201):
        if decision:
            self.link.publish(decision)
        for _ in range(count):
            self.now += every
            self.link.exchange()
        return self.written[-count:]

    @property
    def resets(self):
        return sum(isinstance(e, Edge) and e.signal == "reset" and e.rising for e in self.told)


def test_the_heartbeat_flips_every_20_ms_and_only_while_decisions_are_fresh():
    wire = Wire()
    assert wire.written == [Outputs(permit=False, fault=True, heartbeat=False)]
    written = wire.beats(14, Decision("safe", False, "", None, wire.now + 0.085), every=0.01005)
    assert "".join(str(int(out.heartbeat)) for out in written) == "11001100000000"
    assert [out.permit for out in written] == [True] * 8 + [False] * 6
    assert written[-1].fault


@pytest.mark.parametrize("while_writing", [False, True])
def test_after_a_pause_the_permit_comes_back_only_by_way_of_a_stop(while_writing):
    wire = Wire()
    assert wire.beats(2, SAFE)[-1].permit
    if while_writing:
        wire.write_s = 5
        wire.beats(1)
        wire.write_s = 0
    else:
        wire.now += 5
    assert not any(out.permit for out in wire.beats(3, SAFE))
    assert LinkState("The PLC's heartbeat was interrupted") in wire.told
    wire.beats(1, STOPPED)
    assert wire.beats(1, SAFE)[-1].permit


def test_a_stuck_reset_button_resets_nothing():
    wire = Wire(Inputs(reset=True))
    wire.beats(5, STOPPED)
    assert wire.resets == 0
    for pressed in (False, True, True, True):
        wire.inputs = Inputs(reset=pressed)
        wire.beats(1)
    assert wire.resets == 1


def test_the_plcs_program_stops_on_a_silent_heartbeat_and_does_not_start_by_itself():
    program, beating = Program(0.1), [Outputs(True, False, bool(n % 2)) for n in range(1, 5)]
    assert [program.scan(out, False, n * 0.02).running for n, out in enumerate(beating)] == [
        True
    ] * 4
    assert program.scan(beating[-1], False, 0.15).running
    assert program.scan(beating[-1], False, 0.17).reason == "The heartbeat has stopped"
    assert not program.scan(beating[0], False, 0.2).running
    assert program.scan(beating[1], True, 0.22).running
    assert program.scan(Outputs(False, False), True, 0.24).reason == "The permit is off"


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("http://127.0.0.1", "A PLC is s7://"),
        ("modbus://", "no host"),
        ("modbus://127.0.0.1:port", "port cannot be read"),
        ("modbus://127.0.0.1?db=1", "Options: unit, coil"),
        ("s7://127.0.0.1?slot=99", "slot is a whole number from 0 to 31"),
        ("opc.tcp://127.0.0.1?nodes=ns=2;s=One", "nodes is a node id"),
    ],
)
def test_a_wrong_address_is_refused(address, said):
    with pytest.raises(InputError, match=said):
        make_plc(plc_url(address))
