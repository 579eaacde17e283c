"""A monitor's status, for Prometheus."""

from collections.abc import Callable, Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from cellwarden.errors import InputError
from cellwarden.monitor.record import Kind
from cellwarden.monitor.status import State, Status

Samples = dict[tuple[str, ...], float | None]


def metrics_of(status: Status) -> Iterator[Metric]:
    def family(name: str, meaning: str, samples: Samples, *labels: str) -> Metric:
        kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
        made = kind(f"cellwarden_{name}", meaning, labels=["monitor", *labels])
        for values, value in samples.items():
            if value is not None:
                made.add_metric([status.name, *values], float(value))
        return made

    def seconds(ms: float | None) -> float | None:
        return None if ms is None else ms / 1000

    states: Samples = {(state,): state == status.state for state in get_args(State)}
    yield family("state", "1 for what is seen now", states, "state")
    yield family("stop", "1 while the stop holds", {(): status.stop})
    yield family("maintenance", "1 in maintenance", {(): status.maintenance})
    yield family("frames_total", "Frames and rows judged", {(): status.frames})
    yield family("watched_seconds_total", "Time with no fault", {(): status.watched_s})
    events: Samples = {(kind,): status.events.get(kind, 0) for kind in get_args(Kind)}
    yield family("events_total", "Stops, faults, resets and the like", events, "kind")
    latency: Samples = {("0.5",): seconds(status.median_ms), ("0.99",): seconds(status.p99_ms)}
    yield family("latency_seconds", "From decoded frame to output", latency, "quantile")
    sources: Samples = {(source.name,): not source.fault for source in status.sources}
    yield family("source_up", "1 while a source has no fault", sources, "source")
    runs = {(run.name, status.sources[run.source].name): run for run in status.runs}
    scores: Samples = {key: run.trace[-1] for key, run in runs.items() if run.trace}
    yield family("score", "The latest score", scores, "run", "source")
    thresholds: Samples = {key: run.threshold for key, run in runs.items()}
    yield family("threshold", "Above this a score is unsafe", thresholds, "run", "source")
    drifts: Samples = {key: run.drift for key, run in runs.items()}
    yield family(
        "drift", "Ok scores: 0 as in training, 1 at the threshold", drifts, "run", "source"
    )
    if plc := status.plc:
        yield family("plc_up", "1 while the link is up", {(): not plc.fault})
        gap: Samples = {(): seconds(plc.longest_gap_ms)}
        yield family("heartbeat_longest_gap_seconds", "Since the start", gap)


def serve_metrics(where: str, status: Callable[[], Status]) -> Callable[[], None]:
    """`where` is `PORT`, on loopback, or `HOST:PORT`. Returns what ends the server."""

    class Live(Collector):
        def collect(self) -> Iterator[Metric]:
            return metrics_of(status())

    registry = CollectorRegistry()
    registry.register(Live())
    host, _, port = where.rpartition(":")
    try:
        server, _ = start_http_server(int(port), host or "127.0.0.1", registry)
    except (OSError, OverflowError) as error:
        raise InputError(f"--metrics {where}: {getattr(error, 'strerror', error)}.") from None

    def close() -> None:
        server.shutdown()
        server.server_close()

    return close
