"""Decoding on other cores while this one works."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_THREADS = min(8, os.cpu_count() or 1)


def in_threads(function: Callable[[T], R], units: Iterable[T]) -> Iterator[R]:
    """`map` in order. Unlike `Executor.map` it takes few units ahead, so memory stays flat."""
    waiting: deque[Future[R]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for unit in units:
            waiting.append(pool.submit(function, unit))
            if len(waiting) > 2 * _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
