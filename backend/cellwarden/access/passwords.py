"""Checking a password, no faster than a person could mistype one."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from argon2.exceptions import VerificationError

from cellwarden.access.accounts import HASHER, LONGEST_PASSWORD, Access, Account
from cellwarden.errors import InputError
from cellwarden.prose import duration

WINDOW_S = 300.0
TRIES_A_NAME = 5
# More, since a whole shift may share one address.
TRIES_AN_ADDRESS = 30


class Throttled(InputError):
    """Too many wrong passwords."""


class Doorkeeper:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._tries: deque[tuple[float, str, str]] = deque()
        self._counting = threading.Lock()
        # Each check takes 64 MB and a core.
        self._hashing = threading.Semaphore(2)

    def admit(self, access: Access, name: str, password: str, address: str) -> Account:
        """An unknown name is refused in the same words and time as a wrong password."""
        account = access.account(name)
        attempt = self._count((account.name if account else name[:100]).casefold(), address)
        known = account and account.password_hash
        with self._hashing, suppress(VerificationError):
            HASHER.verify(known or _decoy(), password[: LONGEST_PASSWORD + 1])
            if account and known:
                with self._counting, suppress(ValueError):
                    self._tries.remove(attempt)
                return account
        raise InputError("The name or the password is wrong.")

    def _count(self, name: str, address: str) -> tuple[float, str, str]:
        """A try counts before it is checked, so that many at once gain nothing."""
        with self._counting:
            now = self._clock()
            while self._tries and self._tries[0][0] <= now - WINDOW_S:
                self._tries.popleft()
            for at, own, most in ((1, name, TRIES_A_NAME), (2, address, TRIES_AN_ADDRESS)):
                times = [attempt[0] for attempt in self._tries if attempt[at] == own]
                if len(times) >= most:
                    wait = duration(math.ceil(times[0] + WINDOW_S - now))
                    raise Throttled(f"Too many wrong tries. Try again in {wait}.")
            self._tries.append((now, name, address))
            return self._tries[-1]


@cache
def _decoy() -> str:
    return HASHER.hash("")
