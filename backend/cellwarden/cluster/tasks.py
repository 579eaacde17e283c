"""Pieces of work as Ray tasks, with their progress and their cancelling."""

import logging
import os
import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cellwarden.errors import InputError
from cellwarden.progress import Progress
from cellwarden.workspace.store import MediaStore

CPUS = "CELLWARDEN_CLUSTER_CPUS"
_BUNDLE_BYTES = 64 * 2**20
_POLL_S, _CONNECT_S = 0.25, 5
_TRIES = 3


def on_ray(
    address: str,
    work: Callable[[Any, Progress], Any],
    units: Sequence[Any],
    stage: str,
    progress: Progress,
    media: MediaStore,
) -> list[Any]:
    """A task whose worker dies starts again on another."""
    progress.step("Sending the work to the cluster")
    ray = _connect(address)
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    from cellwarden.cluster.parcels import pack, unpack

    shared, own = pack(work, media), [pack(unit, media) for unit in units]
    named = shared.media.union(*(parcel.media for parcel in own))
    bundles = [ray.put(bundle) for bundle in _bundles(sorted(named), media)]
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    inbox = ray.remote(_Inbox).options(num_cpus=0, scheduling_strategy=here).remote()
    task = ray.remote(_run).options(**_resources(ray), max_retries=_TRIES)
    given = version("cellwarden"), ray.put(shared), bundles, inbox if len(units) == 1 else None
    waiting = tasks = [task.remote(parcel, *given) for parcel in own]
    try:
        progress.step("Waiting for a worker")
        while waiting:
            done, waiting = ray.wait(waiting, timeout=_POLL_S)
            ray.get(done)  # so that a failure ends the others at once
            if len(units) > 1:
                progress.step(stage, len(tasks) - len(waiting), len(tasks))
            for method, arguments in ray.get(inbox.take.remote()):
                getattr(progress, method)(*arguments)
        with tempfile.TemporaryDirectory() as scratch:
            return [unpack(ray.get(finished), media, Path(scratch)) for finished in tasks]
    except ray.exceptions.RayTaskError as error:
        raise error.cause if isinstance(error.cause, InputError) else error from None
    except ray.exceptions.RayError as error:
        raise InputError(
            f"{address}: the cluster lost the work ({type(error).__name__})."
        ) from None
    finally:
        for unfinished in waiting:
            ray.cancel(unfinished, force=True)


def _connect(address: str) -> Any:
    try:
        parts = urlsplit(f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError
        # Ray itself would go on trying for minutes.
        socket.create_connection((parts.hostname, parts.port), _CONNECT_S).close()
    except ValueError:
        raise InputError(f"A cluster's address is HOST:PORT, not '{address}'.") from None
    except OSError as error:
        raise InputError(
            f"{address}: no Ray cluster answers ({error.strerror or error})."
        ) from None
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError("A cluster takes the ray extra: pip install 'cellwarden[ray]'.") from None
    if not ray.is_initialized():
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, RuntimeError) as error:
            raise InputError(
                f"{address}: {error} Also check that this machine is a node of the cluster: "
                f"ray start --address={address} --num-cpus=0"
            ) from None
    return ray


def _resources(ray: Any) -> dict[str, int]:
    """A GPU where the cluster has any, and never more cores than a node that suits has."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    with_gpu = [node for node in nodes if node.get("GPU")]
    most, asked = (
        max(int(node.get("CPU", 0)) for node in with_gpu or nodes),
        os.environ.get(CPUS, "2"),
    )
    if not asked.isdecimal() or not int(asked):
        raise InputError(f"{CPUS} is a number of cores, not '{asked}'.")
    return {"num_cpus": max(1, min(int(asked), most)), "num_gpus": int(bool(with_gpu))}


def _bundles(named: Sequence[str], media: MediaStore) -> Iterator[dict[str, bytes]]:
    bundle, size = dict[str, bytes](), 0
    for sha256 in named:
        bundle[sha256] = media.path(sha256).read_bytes()
        if (size := size + len(bundle[sha256])) > _BUNDLE_BYTES:
            yield bundle
            bundle, size = {}, 0
    yield bundle


def _run(own: Any, release: str, shared: Any, bundles: list[Any], inbox: Any) -> Any:
    """On a worker."""
    import ray

    from cellwarden.cluster.parcels import pack, unpack
    from cellwarden.cluster.spreading import ADDRESS

    if version("cellwarden") != release:
        raise InputError(f"A worker has Cellwarden {version('cellwarden')}, and not {release}.")
    os.environ[ADDRESS] = ""
    with tempfile.TemporaryDirectory() as scratch:
        media = MediaStore(Path(scratch, "media"))
        for bundle in bundles:
            for sha256, data in ray.get(bundle).items():
                media.path(sha256).parent.mkdir(parents=True, exist_ok=True)
                media.path(sha256).write_bytes(data)
        work, unit = (unpack(parcel, media, Path(scratch)) for parcel in (shared, own))
        return pack(work(unit, _Relay(inbox) if inbox else Progress()), media)


class _Inbox:
    """Holds a worker's reports until they are taken."""

    def __init__(self) -> None:
        self._reports: list[tuple[str, tuple[Any, ...]]] = []

    def put(self, method: str, *arguments: Any) -> None:
        self._reports.append((method, arguments))

    def take(self) -> list[tuple[str, tuple[Any, ...]]]:
        taken, self._reports = self._reports, []
        return taken


class _Relay(Progress):
    def __init__(self, inbox: Any) -> None:
        self._inbox = inbox
        self._stage, self._sent = "", 0.0

    def step(self, stage: str, done: int = 0, total: int = 0) -> None:
        if stage != self._stage or time.monotonic() - self._sent > _POLL_S:
            self._stage, self._sent = stage, time.monotonic()
            self._inbox.put.remote("step", stage, done, total)

    def curve(self, name: str, x: float, y: float) -> None:
        import ray

        # Waits, since curves go into the run's record and none may arrive after the result.
        ray.get(self._inbox.put.remote("curve", name, x, y))
