"""Whether a host is this machine."""

import ipaddress

LOOPBACK = ("127.0.0.1", "localhost", "::1")
"""Its usual names."""


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
