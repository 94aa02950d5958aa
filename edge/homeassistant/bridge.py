"""Keeping Home Assistant's entities in step with a node."""

import time

from edge.capture.frame import Frame
from edge.events import encode
from edge.homeassistant import entities
from edge.homeassistant.comings import Comings
from edge.mqtt.broker import Broker
from edge.node.board import Board
from edge.pipeline import Result
from edge.publish.stills import jpeg

TICK_S, ALIVE_S, SNAPSHOT_GAP_S = 0.25, 1.0, 1.0
SNAPSHOT_PX = (640, 640)


class Bridge:
    """With `home_assistant` off, it only clears what it once published."""

    def __init__(self, broker: Broker, board: Board, comings: Comings) -> None:
        self._broker, self._board, self._comings = broker, board, comings
        self._described: tuple[object, object] = None, None
        self._topics: set[str] = set()
        self._shown: object = None
        self._ticked_at = self._alive_at = self._snapped_at = float("-inf")

    def write(self, frame: Frame | None, result: Result) -> None:
        now, board, comings = time.monotonic(), self._board, self._comings
        if not result.events and now - self._ticked_at < TICK_S:
            return
        self._ticked_at, config, prefix = now, board.config, self._broker.prefix
        if self._described[0] is not config or self._described[1] is not board.people:
            self._describe()
        if not config.home_assistant:
            return
        notices = comings.step(result.events, result.presence.count, now, config)
        if (shown := (list(comings.home), comings.occupied)) != self._shown:
            self._shown = shown
            states = {f"people/{id}": id in comings.home for id, _ in board.people or ()}
            states["occupied"] = comings.occupied
            self._broker.retain({prefix + k: b"ON" if on else b"OFF" for k, on in states.items()})
        if frame and config.snapshots and result.events:
            self._snap(frame, result, now)
        for notice in notices:
            self._broker.alert("visits", encode(notice))
        if not board.available and now - self._alive_at >= ALIVE_S:
            self._alive_at = now
            self._broker.send("alive", b"online", supersede=True)

    def _describe(self) -> None:
        config, people = self._described = self._board.config, self._board.people
        prefix, topics, kept = self._broker.prefix, {}, set()
        if config.home_assistant:
            topics = entities.of_node(config, people or [])
            kept = {
                *topics,
                f"{prefix}occupied",
                *(f"{prefix}people/{id}" for id, _ in people or ()),
            }
        self._broker.retain(dict.fromkeys(self._topics - kept, b"") | topics)
        self._topics, self._shown = kept, None
        if people is not None:  # a gallery that cannot be read must not cost anybody their entity
            self._comings.keep_only({id for id, _ in people})
            own = f"{config.discovery_prefix}/+/{entities.device_id(config.node)}/+/config"
            self._broker.own([own, f"{prefix}people/+", f"{prefix}occupied"])

    def _snap(self, frame: Frame, result: Result, now: float) -> None:
        telling = any(event.type in ("identified", "unknown") for event in result.events)
        if telling and now - self._snapped_at >= SNAPSHOT_GAP_S:
            self._snapped_at = now
            self._broker.send("snapshot", jpeg(frame.full, SNAPSHOT_PX), supersede=True)
