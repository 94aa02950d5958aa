"""The daemon's figures, for Prometheus. They hold no person's name."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edge.node.board import Board
from edge.status import Status


class _Figures(Collector):
    def __init__(self, board: Board, status: Status, events: Counter[str]) -> None:
        self._board, self._status, self._events = board, status, events

    def collect(self) -> Iterator[Metric]:
        board, health = self._board, self._board.health
        gauges = {
            "camera_up": ("Whether frames come", self._status.watching),
            "privacy": ("Whether the privacy switch is on", bool(board.privacy)),
            "broker_connected": (
                "Whether the broker is connected",
                self._status.broker == "connected",
            ),
            "people_in_view": ("People in view", board.view[1].presence.count),
            "people_enrolled": ("People enrolled", len(board.people or ())),
            "occupancy": (
                "People inside, by the doors",
                board.counts and board.counts["occupancy"],
            ),
            "frames_per_second": ("Frames analysed", health and health.fps),
            "temperature_celsius": ("The processor's temperature", health and health.temperature_c),
            "ease": ("How many times less often it scans", health and health.ease),
            "faults": ("Faults just now", health and len(health.faults)),
        }
        for name, (meaning, value) in gauges.items():
            if isinstance(value, int | float):
                yield GaugeMetricFamily(f"edgeid_{name}", meaning, value)
        stages = GaugeMetricFamily(
            "edgeid_stage_seconds", "A frame's time in a stage", labels=["stage"]
        )
        for stage, ms in health.stage_ms.items() if health else ():
            stages.add_metric([stage], ms / 1000)
        events = CounterMetricFamily("edgeid_events", "Events since the start", labels=["type"])
        for kind, count in self._events.items():
            events.add_metric([kind], count)
        lines = GaugeMetricFamily(
            "edgeid_crossings", "Lifetime crossings", labels=["line", "direction"]
        )
        for line, sums in board.counts["lines"].items() if board.counts else ():
            for way, count in sums["lifetime"].items():
                lines.add_metric([line, way], count)
        zones = GaugeMetricFamily("edgeid_zone_people", "People in a zone", labels=["zone"])
        for zone, count in board.view[1].zones.items():
            zones.add_metric([zone], count)
        yield from (stages, events, lines, zones)


def exposition(board: Board, status: Status, events: Counter[str]) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Figures(board, status, events))
    ProcessCollector(registry=registry)
    return generate_latest(registry)
